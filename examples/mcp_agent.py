"""An agent with an MCP server's tools. All but the one that only reads wait for an approval.

pip install 'pydantic-ai-slim[mcp]'
uvicorn examples.mcp_agent:chat
"""

from pathlib import Path

from pydantic_ai import Agent
from pydantic_ai.mcp import MCPToolset

from steadychat import Chat
from steadychat.agents import from_pydantic_ai

SAFE = {"read_notes"}

server = MCPToolset(Path(__file__).with_name("mcp_notes.py"))  # Or a server's address.
tools = server.approval_required(lambda context, tool, arguments: tool.name not in SAFE)
agent = Agent("openai:gpt-5", instructions="You keep the user's notes.", toolsets=[tools])

chat = Chat(from_pydantic_ai(agent), db="chat.db")
