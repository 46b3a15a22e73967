"""A place in a conversation as it is written in the address, down to the line being read."""


def to_query(message_id: str, path: str, pixels: float) -> str:
    """`path` leads from the bubble through child nodes to a character `pixels` below the top."""
    return f"m={message_id}&at={path}_{round(pixels)}"


def parse(query: str) -> "dict[str, str]":
    """The parameters of a query string, still percent-encoded."""
    pairs = [pair.split("=", 1) for pair in query.lstrip("?").split("&")]
    return {pair[0]: pair[1] for pair in pairs if len(pair) == 2}
