"""The rules that hold whichever framework runs the agent."""

import ast
import sys
from pathlib import Path

import pytest
from ag_ui.core import CustomEvent

import steadychat
from steadychat import Reasoning, ToolCall, agents
from steadychat.agents.turns import GO_ON
from steadychat.testing import serve
from steadychat.testing.waiting import TIMEOUT
from tests.agents import scripted
from tests.agents.scripted import FOREVER, OWN_PROMPT, TIDES, png
from tests.agents.talk import of_type, steps
from tests.server.clients import eventually

SEARCH = ToolCall("s", "search", {"query": "tide"})


def send(to, call_id=None):
    return ToolCall(call_id or to, "send", {"to": to})


@pytest.fixture(params=["pydantic-ai", "langgraph", "ag-ui"])
def build(request, script, stack):
    """Makes a responder that shares nothing in memory with those made before."""

    def build():
        if request.param == "pydantic-ai":
            return agents.from_pydantic_ai(scripted.pydantic_agent(script))
        if request.param == "langgraph":
            return agents.from_langgraph(scripted.langgraph_agent(script))
        source = CustomEvent(name="source", value={"url": TIDES.url, "title": TIDES.title})
        app = scripted.ag_ui_app(scripted.pydantic_agent(script, source))
        return agents.from_ag_ui(stack.enter_context(serve(app)))

    return build


@pytest.fixture
def talk(talk_to, build):
    return talk_to(build())


def test_a_run_becomes_parts_in_order_and_later_the_models_history(talk, script):
    script.says(
        [Reasoning("Tables first."), "Let me ", "search.", SEARCH],
        ToolCall("b", "broken", {}),
        ToolCall("d", "draw", {}),
        ["Found ", "it."],
        "Yes.",
    )
    reply = talk.ask("When is high tide?")
    assert (reply["status"], reply["content"]) == ("complete", "Let me search.\n\nFound it.")
    assert [part["type"] for part in reply["parts"]][:3] == ["reasoning", "text", "tool"]
    assert steps(reply) == [("search", "done"), ("broken", "failed"), ("draw", "done")]
    search, broken, _ = of_type(reply, "tool")
    assert (search["input"], search["output"]) == ({"query": "tide"}, {"high": "06:10"})
    assert "The archive is shut." in broken["error"]
    assert [talk.download(file) for file in of_type(reply, "file")] == [png()]
    assert [source["url"] for source in of_type(reply, "source")] == [TIDES.url]

    assert talk.ask("Sure?")["content"] == "Yes."
    for said in OWN_PROMPT, "When is high tide?", "06:10", "Found it.", "Sure?":
        assert script.prompts[-1].count(said) == 1, said


def test_approvals_are_answered_on_workers_that_never_saw_the_run(talk, talk_to, build, script):
    script.says(["Sending.", SEARCH, send("Mara"), send("Lin")], send("Odo"), "Two went.")
    talk.api.say(talk.session, "Write to the crew")
    assert [call.input for call in talk.waiting(2)] == [{"to": "Mara"}, {"to": "Lin"}]
    assert not script.sent
    talk_to(build(), talk.session).answer(True, False)
    talk.waiting()
    assert script.sent == ["Mara"]
    talk_to(build(), talk.session).answer(True)
    reply = talk.reply()
    assert (reply["status"], reply["content"]) == ("complete", "Sending.\n\nTwo went.")
    assert [state for _, state in steps(reply)] == ["done", "done", "denied", "done"]
    assert (script.sent, script.searches) == (["Mara", "Odo"], 1)
    for said in OWN_PROMPT, "Write to the crew", "06:10", "posted to Mara", "posted to Odo":
        assert script.prompts[-1].count(said) == 1, said


def test_a_call_id_that_a_model_repeats_is_a_new_step_and_needs_its_own_approval(talk, script):
    script.says(send("Mara", "call_0"), send("Lin", "call_0"), "One went.")
    talk.api.say(talk.session, "Write twice")
    talk.answer(True)
    talk.answer(False)
    assert steps(talk.reply()) == [("send", "done"), ("send", "denied")]
    assert script.sent == ["Mara"]


def test_stop_denies_a_waiting_call_and_the_conversation_goes_on(talk, script):
    script.says(send("Mara"), "Fine.")
    talk.api.say(talk.session, "Write")
    talk.waiting()
    talk.do("/stop")
    assert steps(talk.reply()) == [("send", "denied")]
    assert (talk.ask("Never mind")["content"], script.sent) == ("Fine.", [])


def test_stop_reaches_the_model_and_continue_goes_on_in_the_same_reply(talk, script):
    script.says(SEARCH, ["High water is ", FOREVER], ["at six.", send("Mara")], "Told her.")
    socket = talk.api.socket(talk.session)
    talk.api.say(talk.session, "When?")
    while "High water is" not in socket.recv(TIMEOUT):
        pass
    talk.do("/stop")
    eventually(lambda: script.cancelled)
    stopped = talk.reply()
    talk.do("/continue")
    talk.answer(True)
    reply = talk.reply()
    assert (reply["id"], reply["content"]) == (stopped["id"], "High water is at six.\n\nTold her.")
    for said in "When?", "06:10", "High water is", GO_ON:
        assert script.prompts[-1].count(said) == 1, said
    assert script.searches == 1


def test_the_model_sees_an_edit_and_an_undo(talk, script):
    script.says("Noted oak.", "Noted elm.", "Oak.")
    talk.ask("The mast is oak")
    cut = talk.do("/truncate", message_id=talk.api.items(talk.session)[0]["id"])
    talk.ask("The mast is elm")
    assert "oak" not in script.prompts[-1]
    talk.do("/restore", cut_id=cut["cut_id"])
    talk.ask("Which wood?")
    assert "Noted oak." in script.prompts[-1]
    assert "elm" not in script.prompts[-1]


@pytest.mark.filterwarnings("ignore:System prompts in the client-submitted messages were lowered")
def test_our_prompt_notes_and_attachments_reach_the_model(talk_to, build, script):
    talk = talk_to(build(), system_prompt="Answer in verse.")
    talk.api.patch(f"/sessions/{talk.session}", json={"notes": "Mara is 31."}).raise_for_status()
    files = {"chart.png": png(), "log.csv": b"port\nSaltmarsh", "bell.mp3": b"ID3" + bytes(40)}
    files["scan.tiff"] = b"II*" + bytes(40)
    script.says("Seen.")
    reply = talk.ask("Look", files=[talk.attach(*file) for file in files.items()])
    assert reply["content"] == "Seen."
    for said in OWN_PROMPT, "Answer in verse.", "Mara is 31.", "Saltmarsh":
        assert script.prompts[-1].count(said) == 1, said
    for kind in "image/png", "audio/mpeg", "image/tiff":
        assert kind in script.prompts[-1]


@pytest.mark.parametrize("name", ["pydantic_ai", "langgraph", "ag_ui"])
def test_a_missing_extra_is_named(monkeypatch, name):
    for module in list(sys.modules):
        if module.partition(".")[0] == name:
            monkeypatch.setitem(sys.modules, module, None)
        elif module.startswith(f"steadychat.agents.{name}"):
            monkeypatch.delitem(sys.modules, module)
    with pytest.raises(ImportError, match=rf'pip install "steadychat\[{name.replace("_", "-")}\]"'):
        getattr(agents, f"from_{name}")(None)


def test_adapters_import_only_public_names():
    used = {
        f"{node.module}.{alias.name}"
        for file in Path(agents.__file__).parent.rglob("*.py")
        for node in ast.walk(ast.parse(file.read_text("utf-8")))
        if isinstance(node, ast.ImportFrom) and node.module.startswith("steadychat")
        for alias in node.names
    }
    outside = {name for name in used if not name.startswith("steadychat.agents")}
    assert outside
    assert outside <= {f"steadychat.{name}" for name in steadychat.__all__}
