"""The smallest app. Run `uvicorn examples.smallest:chat` and open the address that it prints."""

from steadychat import Chat


async def respond(turn):
    yield "You said: "
    yield turn.messages[-1]["content"]


chat = Chat(respond, db="chat.db")
