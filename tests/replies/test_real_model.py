"""Runs only against a model server that you name; docs/models.md says how."""

import asyncio
import os

import pytest

from steadychat.replies.openai import OpenAIResponder
from steadychat.replies.responder import ReplyError, Turn

BASE_URL = os.environ.get("STEADYCHAT_TEST_BASE_URL")
MODEL = os.environ.get("STEADYCHAT_TEST_MODEL")

pytestmark = pytest.mark.skipif(
    not (BASE_URL and MODEL), reason="set STEADYCHAT_TEST_BASE_URL and STEADYCHAT_TEST_MODEL"
)


def ask(chunks, *contents, **options):
    roles = ["system", "user", "assistant", "user"]
    messages = [
        {"role": role, "content": content}
        for role, content in zip(roles, ["Answer briefly.", *contents], strict=False)
    ]

    async def read():
        responder = OpenAIResponder(MODEL, base_url=BASE_URL, temperature=0, **options)
        async for chunk in responder(Turn(messages, "user", "session")):
            chunks.append(chunk)

    asyncio.run(read())


def test_a_real_model_streams_an_answer_from_the_context():
    chunks = []
    ask(chunks, "My cat is called Biscuit.", "Noted.", "What is my cat called?")
    assert len(chunks) > 1
    assert "Biscuit" in "".join(chunk for chunk in chunks if isinstance(chunk, str))
    assert "dropped" not in str(chunks)


def test_a_real_cut_off_keeps_its_text():
    chunks = []
    with pytest.raises(ReplyError, match="length limit"):
        ask(chunks, "Tell a long story about the sea.", max_tokens=5)
    assert chunks
