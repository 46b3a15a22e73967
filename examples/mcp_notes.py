"""The MCP server that mcp_agent.py starts. It keeps notes in notes.txt."""

from pathlib import Path

from mcp.server.mcpserver import MCPServer

NOTES = Path("notes.txt")
server = MCPServer("notes")


@server.tool()
def read_notes() -> str:
    """Every note, one to a line."""
    return NOTES.read_text("utf-8") if NOTES.exists() else "There are no notes."


@server.tool()
def add_note(text: str) -> str:
    """Adds a note."""
    with NOTES.open("a", encoding="utf-8") as notes:
        print(text, file=notes)
    return "Added."


if __name__ == "__main__":
    server.run()
