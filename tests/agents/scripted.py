"""The same small agent in each framework, on that framework's test model."""

import asyncio
import json
from base64 import b64encode
from dataclasses import dataclass, field
from io import BytesIO

from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.messages import AIMessageChunk
from langchain_core.outputs import ChatGenerationChunk
from langchain_core.tools import ToolException, tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.config import get_stream_writer
from PIL import Image
from pydantic_ai import Agent, BinaryContent, DeferredToolRequests, ToolFailed, ToolReturn
from pydantic_ai.models.function import DeltaThinkingPart, DeltaToolCall, FunctionModel
from pydantic_ai.ui.ag_ui import AGUIAdapter
from starlette.applications import Starlette
from starlette.routing import Route

from steadychat import Reasoning, Source, ToolCall

OWN_PROMPT = "You are the harbour master."
FOREVER = object()
TIDES = Source("https://example.org/tides", "Tides")


def png():
    Image.new("RGB", (4, 3), "teal").save(picture := BytesIO(), "PNG")
    return picture.getvalue()


@dataclass
class Script:
    """What the model will say, a list of pieces for each request, and what has happened."""

    responses: list = field(default_factory=list)
    prompts: list = field(default_factory=list)
    sent: list = field(default_factory=list)
    searches: int = 0
    cancelled: bool = False

    def says(self, *responses):
        self.responses += [each if isinstance(each, list) else [each] for each in responses]

    async def pieces(self, prompt):
        self.prompts.append(prompt)
        for piece in self.responses.pop(0):
            if piece is FOREVER:
                try:
                    await asyncio.Event().wait()
                finally:
                    self.cancelled = True
            yield piece

    def search(self, query: str):
        """Finds the tide."""
        self.searches += 1
        return {"high": "06:10"}

    def send(self, to: str):
        """Sends a letter."""
        self.sent.append(to)
        return f"posted to {to}"


def pydantic_model(script):
    async def stream(messages, info):
        index = 0
        async for piece in script.pieces(
            f"{info.instructions} {[each.parts for each in messages]}"
        ):
            index += 1
            if isinstance(piece, Reasoning):
                yield {
                    index: DeltaThinkingPart(content=piece.text, signature="signed-by-the-provider")
                }
            elif isinstance(piece, ToolCall):
                yield {
                    index: DeltaToolCall(piece.name, json.dumps(piece.input), tool_call_id=piece.id)
                }
            else:
                yield piece

    return FunctionModel(stream_function=stream)


def pydantic_agent(script, source=TIDES):
    agent = Agent(pydantic_model(script), system_prompt=OWN_PROMPT)
    agent.tool_plain(script.search)
    agent.tool_plain(script.send, requires_approval=True)

    @agent.tool_plain
    def broken():
        raise ToolFailed("The archive is shut.")

    @agent.tool_plain
    def draw():
        return ToolReturn(BinaryContent(png(), media_type="image/png"), metadata=[source])

    return agent


def ag_ui_app(agent, **options):
    async def run(request):
        return await AGUIAdapter.dispatch_request(
            request,
            agent=agent,
            output_type=[str, DeferredToolRequests],
            **options,
        )

    return Starlette(routes=[Route("/", run, methods=["POST"])])


def langchain_model(script):
    class Model(GenericFakeChatModel):
        def bind_tools(self, tools, **options):
            return self

        async def _astream(self, messages, *args, **options):
            async for piece in script.pieces(str(messages)):
                if isinstance(piece, Reasoning):
                    chunk = AIMessageChunk([{"type": "reasoning", "reasoning": piece.text}])
                elif isinstance(piece, ToolCall):
                    call = {"id": piece.id, "name": piece.name, "args": json.dumps(piece.input)}
                    chunk = AIMessageChunk("", tool_call_chunks=[call])
                else:
                    chunk = AIMessageChunk([{"type": "text", "text": piece}])
                yield ChatGenerationChunk(message=chunk)

    return Model(messages=iter(()))


def langgraph_agent(script, mode="batched"):
    @tool
    def broken():
        """Fails."""
        raise ToolException("The archive is shut.")

    @tool
    def draw():
        """Draws a chart."""
        get_stream_writer()(TIDES)
        return [{"type": "image", "base64": b64encode(png()).decode(), "mime_type": "image/png"}]

    broken.handle_tool_error = True
    return create_agent(
        langchain_model(script),
        [script.search, script.send, broken, draw],
        system_prompt=OWN_PROMPT,
        middleware=[HumanInTheLoopMiddleware({"send": True}, interrupt_mode=mode)],
        checkpointer=InMemorySaver(),
    )
