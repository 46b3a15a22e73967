"""An agent that answers with a table, which table_widget.py draws.

uvicorn examples.table_app:chat
"""

from pathlib import Path

from steadychat import Chat, Widget

ROWS = [["Saltmarsh", 61], ["Candlewick Quay", 184], ["North Light", 9], ["Gull Haven", 47]]


async def respond(turn):
    yield "Here is this year's mail."
    yield Widget("table", {"columns": ["Port", "Letters"], "rows": ROWS})


chat = Chat(respond, db="chat.db", extension=Path(__file__).with_name("table_widget.py"))
