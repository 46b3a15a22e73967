import operator
from typing import Annotated

import pytest
from langchain.agents import create_agent
from langchain_core.documents import Document
from langchain_core.messages import AIMessage
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import interrupt

from steadychat import ToolCall
from steadychat.agents import from_langgraph
from tests.agents.scripted import langchain_model, langgraph_agent
from tests.agents.talk import of_type, steps

SEND = ToolCall("s", "send", {"to": "Mara"})


class Log(MessagesState):
    heard: Annotated[list[str], operator.add]


def chain(*nodes, **options):
    named = [(f"node{number}", node) for number, node in enumerate(nodes)]
    return StateGraph(Log).add_sequence(named).add_edge(START, "node0").compile(**options)


def test_an_interrupt_in_a_subgraph_resumes_elsewhere_with_no_checkpointer(talk_to):
    ran = []

    def prepare(state):
        ran.append("prepare")
        return {"messages": [("assistant", "Ready.")], "heard": ["kept"]}

    def confirm(state):
        answers = interrupt({"delete": "log"}), interrupt("Really?")
        return {"messages": [("assistant", f"{answers} {state['heard']}")]}

    def build():
        return from_langgraph(chain(chain(prepare, confirm)))

    talk = talk_to(build())
    talk.api.say(talk.session, "Tidy up")
    talk_to(build(), talk.session).answer(True)
    talk_to(build(), talk.session).answer(False)
    reply = talk.reply()
    assert (reply["content"], ran) == ("Ready.\n\n(True, False) ['kept']", ["prepare"])
    asked = [(step["input"], step["state"]) for step in of_type(reply, "tool")]
    assert asked == [({"delete": "log"}, "done"), ("Really?", "denied")]


def test_answer_chooses_what_an_interrupt_returns(talk_to):
    graph = chain(lambda state: {"messages": [("assistant", interrupt("Go"))]})
    talk = talk_to(from_langgraph(graph, answer=lambda value, yes: f"{value}: {yes}"))
    talk.api.say(talk.session)
    talk.answer(True)
    assert talk.reply()["content"] == "Go: True"


@pytest.mark.parametrize("approved", [True, False])
@pytest.mark.parametrize("pause", ["breakpoint", "per_call"])
def test_other_pauses_before_a_tool_are_approvals_too(talk_to, script, pause, approved):
    if pause == "breakpoint":
        graph = create_agent(langchain_model(script), [script.send], interrupt_before=["tools"])
    else:
        graph = langgraph_agent(script, pause)
    script.says(SEND, "Over.")
    talk = talk_to(from_langgraph(graph))
    talk.api.say(talk.session)
    talk.answer(approved)
    reply = talk.reply()
    assert (steps(reply), reply["content"]) == (
        [("send", "done" if approved else "denied")],
        "Over.",
    )
    assert script.sent == ["Mara"] * approved


def test_a_checkpointers_other_state_lasts_and_follows_an_edit(talk_to):
    def listen(state):
        answer = " ".join([*state["heard"], str(len(state["messages"]))])
        return {"heard": [state["messages"][-1].content], "messages": [("assistant", answer)]}

    talk = talk_to(from_langgraph(chain(listen, checkpointer=InMemorySaver())))
    assert [talk.ask(word)["content"] for word in "abc"] == ["1", "a 3", "a b 5"]
    cut = talk.do("/truncate", message_id=talk.api.items(talk.session)[2]["id"])
    assert [talk.ask(word)["content"] for word in "xy"] == ["a 3", "a x 5"]
    talk.do("/restore", cut_id=cut["cut_id"])
    assert talk.ask("d")["content"] == "a b c 7"


def test_config_and_input_are_made_for_each_turn(talk_to):
    def greet(state, config):
        return {"messages": [("assistant", f"{config['configurable']['name']} {state['heard']}")]}

    respond = from_langgraph(
        chain(greet),
        config=lambda turn: {"configurable": {"name": turn.user}},
        input={"heard": ["bell"]},
    )
    assert talk_to(respond, identify=lambda _: "ada").ask("Hi")["content"] == "ada ['bell']"


def test_a_tools_own_agent_stays_out_of_the_answer_and_its_documents_are_sources(talk_to, script):
    model = langchain_model(script)

    @tool(response_format="content_and_artifact")
    async def research():
        """Asks another agent."""
        await create_agent(model).ainvoke({"messages": "Look"})
        return "Found.", [Document("…", metadata={"source": "https://example.org/a"})]

    script.says(ToolCall("r", "research", {}), "Private notes.", "Public answer.")
    reply = talk_to(from_langgraph(create_agent(model, [research]))).ask("Go")
    assert reply["content"] == "Public answer."
    assert of_type(reply, "source")[0]["url"] == "https://example.org/a"


def test_a_graph_that_is_not_compiled_is_refused():
    with pytest.raises(TypeError, match="compile"):
        from_langgraph(StateGraph(Log))


def test_a_models_length_limit_offers_continue(talk_to):
    half = AIMessage("Half", response_metadata={"stop_reason": "max_tokens"})
    assert talk_to(from_langgraph(chain(lambda state: {"messages": [half]}))).ask("Go")["cut_off"]


@pytest.mark.parametrize(("approved", "answers"), [(True, ["Ran."]), (False, [])])
def test_a_breakpoint_before_any_node_is_an_approval(talk_to, approved, answers):
    graph = chain(lambda state: {"messages": [("assistant", "Ran.")]}, interrupt_before=["node0"])
    talk = talk_to(from_langgraph(graph))
    talk.api.say(talk.session)
    talk.answer(approved)
    reply = talk.reply()
    assert reply["status"] == "complete"
    assert [part["text"] for part in of_type(reply, "text")] == answers
