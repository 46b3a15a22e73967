"""steadychat, served as `steadychat serve` does, with a model that says what it is told to.

A question is a JSON object with any of `size`, `shape`, `speed` and `every`.
"""

import asyncio
import gc
import json
import os
from functools import cache

import uvicorn

from benchmarks import workload
from steadychat import Chat

reply = cache(workload.reply)


async def respond(turn):
    order = json.loads(turn.messages[-1]["content"])
    text = await asyncio.to_thread(reply, order.pop("size", 30_000), order.pop("shape", "prose"))
    async for chunk in workload.paced(text, **order):
        yield chunk


chat = Chat(respond, **json.loads(os.environ["SETTINGS"]))
gc.freeze()
port = int(os.environ["PORT"])
uvicorn.run(chat, host="127.0.0.1", port=port, log_level="warning", ws_per_message_deflate=False)
