"""An agent that asks with a form, which form_widget.py draws.

uvicorn examples.form_app:chat
"""

from pathlib import Path

from steadychat import Chat, Widget

FIELDS = [
    {"label": "Name"},
    {"label": "Port", "choices": ["Candlewick Quay", "Saltmarsh", "Gull Haven"]},
]


async def respond(turn):
    question = turn.messages[-1]["content"]
    if question.startswith("Name: "):
        yield "Booked. " + question.replace("\n", ", ")
    else:
        yield "Who is sailing, and where to?"
        yield Widget("form", {"fields": FIELDS})


chat = Chat(respond, db="chat.db", extension=Path(__file__).with_name("form_widget.py"))
