"""What an OpenAIResponder learns of its server, and says while it waits."""

import asyncio

import pytest

from steadychat import OpenAIResponder
from steadychat.replies.openai import waiting
from steadychat.replies.openai.limits import STATED_LENGTH
from steadychat.replies.openai.server import OVERFLOW
from steadychat.replies.responder import Turn
from tests.replies.mock_model import HANG, MockModel, delta, refuses, says, streams
from tests.replies.test_openai import STOP, ask, run
from tests.replies.test_openai_prompt import IMAGE

DIGITS = "12345," * 1000


@pytest.mark.parametrize(
    ("content", "ratio"), [(DIGITS, 2), ([{"type": "text", "text": DIGITS}, IMAGE], 1)], ids="ti"
)
def test_usage_corrects_the_estimate_of_that_conversations_text(content, ratio):
    usage = {"choices": [], "usage": {"prompt_tokens": 4000}}
    with MockModel(streams(delta("Hi"), STOP, usage)) as model:
        responder = OpenAIResponder("m", model.url)
        run(responder, Turn([{"role": "user", "content": content}], "u", "dense"))
    assert [responder.limits.allowance(name, None)[1] for name in ("dense", "other")] == [ratio, 1]


def lm_studio(*lengths):
    instances = [{"config": {"context_length": length}} for length in lengths]
    return {"models": [{"key": "m", "max_context_length": 131_072, "loaded_instances": instances}]}


def ollama(name):
    return {"models": [{"name": name, "context_length": 16_384}]}


@pytest.mark.parametrize(
    ("route", "unloaded", "loaded"),
    [
        ("/api/v1/models", lm_studio(), lm_studio(16_384)),
        ("/api/ps", ollama("another:latest"), ollama("m:latest")),
    ],
    ids=["LM Studio", "Ollama"],
)
def test_a_model_has_the_default_length_until_it_is_loaded(route, unloaded, loaded):
    with MockModel() as model:
        limits = OpenAIResponder("m", model.url).limits
        for page, length in ((unloaded, 4096), (loaded, 16_384), (unloaded, 16_384)):
            model.pages = {route: page}
            asyncio.run(limits.refresh())
            assert limits.context_length == length


@pytest.mark.parametrize(
    "said", ["System role not supported", "Developer instruction is not enabled for models/gemma-3"]
)
def test_gemma_gets_the_system_prompt_at_the_top_of_the_first_question(said):
    chunks, _, requests = ask(refuses(400, said), says("A"))
    assert chunks == ["A"]
    assert requests[1].body["messages"] == [{"role": "user", "content": "Be kind.\n\nHi"}]


def test_a_silent_server_gets_a_status_until_the_timeout(monkeypatch):
    monkeypatch.setattr(waiting, "STATUS_SECONDS", 0.125)
    chunks, error, _ = ask(streams(HANG), timeout=0.375)
    waited = "Waiting for the model server: 0 s of at most 0.375 s."
    assert ([chunk.text for chunk in chunks], "--timeout" in str(error)) == ([waited] * 2, True)


@pytest.mark.parametrize(
    ("said", "length"),
    [
        ("`inputs` tokens + `max_new_tokens` must be <= 4096. Given: 5000 `inputs`", ["4096"]),
        ("`inputs` must have less than 1024 tokens. Given: 5000", ["1024"]),
        ("Please reduce the length of the messages or completion.", []),
    ],
)
def test_an_overflow_is_known_in_the_words_of_tgi_and_groq(said, length):
    assert OVERFLOW.search(said)
    assert STATED_LENGTH.findall(said) == length
