from dataclasses import replace

import pytest
from pydantic import BaseModel
from pydantic_ai import Agent, RunContext, ToolReturn, UsageLimits
from pydantic_ai.capabilities import Hooks
from pydantic_ai.models.test import TestModel

from steadychat import File, Reasoning, ToolCall, Widget
from steadychat.agents import from_pydantic_ai
from tests.agents.scripted import png, pydantic_agent
from tests.agents.talk import of_type


async def signed_in(turn):
    return turn.user


@pytest.mark.parametrize("deps", ["ada", lambda turn: turn.user, signed_in])
def test_dependencies_are_fixed_or_made_for_each_turn(talk_to, deps):
    def whoami(context: RunContext[str]):
        return context.deps

    respond = from_pydantic_ai(Agent(TestModel(), deps_type=str, tools=[whoami]), deps=deps)
    reply = talk_to(respond, identify=lambda connection: "ada").ask("Who am I?")
    assert of_type(reply, "tool")[0]["output"] == "ada"


def test_a_structured_output_is_the_answer_and_no_step(talk_to):
    class Port(BaseModel):
        depth: int

    agent = Agent(TestModel(custom_output_args={"depth": 9}), output_type=Port)
    reply = talk_to(from_pydantic_ai(agent)).ask("How deep?")
    assert [part["type"] for part in reply["parts"]] == ["text"]
    assert '"depth": 9' in reply["content"]


def test_an_agent_with_an_output_validator_answers(talk_to):
    agent = Agent(TestModel(custom_output_text="Calm."))
    agent.output_validator(lambda text: text)
    assert talk_to(from_pydantic_ai(agent)).ask("Sea?")["content"] == "Calm."


def test_a_resumed_run_keeps_signatures_and_shows_no_file_twice(talk_to, script):
    agent = pydantic_agent(script)

    @agent.tool_plain
    def report():
        return ToolReturn("Made.", metadata=[File("chart.png", png()), Widget("table", [1])])

    calls = [ToolCall("r", "report", {}), ToolCall("s", "send", {"to": "Lin"})]
    script.says([Reasoning("Both."), *calls], "Done.")
    talk = talk_to(from_pydantic_ai(agent))
    talk.api.say(talk.session, "Report")
    talk.answer(True)
    reply = talk.reply()
    assert "signed-by-the-provider" in script.prompts[-1]
    assert [part["name"] for part in of_type(reply, "file") + of_type(reply, "widget")] == [
        "chart.png",
        "table",
    ]


def test_a_usage_limit_is_the_replys_reason(talk_to, script):
    script.says(ToolCall("s", "search", {"query": "tide"}))
    respond = from_pydantic_ai(pydantic_agent(script), usage_limits=UsageLimits(request_limit=1))
    assert talk_to(respond).ask("When?")["reason"] == "The agent reached its usage limit."


def test_a_models_length_limit_offers_continue(talk_to):
    def cut_short(context, *, request_context, response):
        return replace(response, finish_reason="length")

    agent = Agent(TestModel(), capabilities=[Hooks(after_model_request=cut_short)])
    assert talk_to(from_pydantic_ai(agent)).ask("Go")["cut_off"]


def test_a_result_that_is_not_json_is_converted_and_a_file_is_only_named(talk_to):
    def stats():
        return {"mean": float("nan"), "range": (float("-inf"), 1.5), "seen": {1}}

    def plot():
        return File("a.csv", b"x,y")

    reply = talk_to(from_pydantic_ai(Agent(TestModel(), tools=[stats, plot]))).ask("Go.")
    assert (reply["status"], len(of_type(reply, "file"))) == ("complete", 1)
    assert [step["output"] for step in of_type(reply, "tool")] == [
        {"mean": "NaN", "range": ["-Infinity", 1.5], "seen": [1]},
        {"name": "a.csv", "size": 3},
    ]
