"""Chainlit reopens a thread only with a login and a data layer, so this sends the one event
that reopening sends. It has no setting that bounds the rendered messages."""

import chainlit as cl

from benchmarks.workload import conversation

STEPS = [
    {"id": f"m{i}", "name": m["role"], "type": f"{m['role']}_message", "output": m["content"]}
    for i, m in enumerate(conversation())
]


@cl.on_chat_start
async def reopen():
    thread = {"id": cl.context.session.thread_id, "steps": STEPS, "elements": [], "metadata": {}}
    await cl.context.emitter.resume_thread(thread)


@cl.on_message
async def reply(message):
    await cl.Message(message.content).send()
