import zipfile
from textwrap import dedent

import pytest
from playwright.sync_api import expect

from steadychat import Chat, ChatError
from tests.e2e.tab import FOLLOWING, rounds

both_runtimes = pytest.mark.parametrize("runtime", ["micropython", "pyodide"])
PYTHON_ERROR = "raise ValueError('no good')", "ValueError: no good"
JAVASCRIPT_ERROR = "__import__('js').document.querySelector('!')", "not a valid selector"
either_error = pytest.mark.parametrize(
    ("runtime", "statement", "cause"),
    [
        pytest.param("micropython", *PYTHON_ERROR, id="micropython-python"),
        pytest.param("micropython", *JAVASCRIPT_ERROR, id="micropython-javascript"),
        pytest.param("pyodide", *JAVASCRIPT_ERROR, id="pyodide-javascript"),
    ],
)


@pytest.fixture
def extended(new_tab, tmp_path):
    """Opens a conversation of 200 short rounds with this source as its extension."""

    def open_tab(source, **settings):
        path = tmp_path / "extension.py"
        path.write_text(dedent(source))
        return new_tab(rounds(200), extension=path, **settings).open()

    return open_tab


def page_up_until_recycled(tab, view):
    newest = tab.ids()[-1]
    view.reader.wheel_until(lambda: newest not in tab.ids(), -400)
    tab.assert_contiguous()


def expect_report(tab, where, cause):
    expect(tab.page.locator("#notice")).to_contain_text(f"The page extension failed: {where}: ")
    expect(tab.page.locator("#notice")).to_contain_text(cause)
    assert tab.errors
    tab.errors[:] = [error for error in tab.errors if "The page extension failed" not in error]


def wheel(folder, name, source, requires="", tag="py3-none-any"):
    path = folder / f"{name}-1.0-{tag}.whl"
    metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(f"{name}.py", source)
        info = f"{name}-1.0.dist-info"
        archive.writestr(f"{info}/METADATA", metadata + (requires and f"Requires-Dist: {requires}"))
        archive.writestr(f"{info}/WHEEL", f"Wheel-Version: 1.0\nTag: {tag}\n")
        archive.writestr(f"{info}/RECORD", "")
    return path


@pytest.fixture
def local_index(tmp_path, monkeypatch):
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    return tmp_path


@both_runtimes
def test_hooks_know_every_bubble_and_their_notes_move_nothing(extended):
    tab = extended("""
        import js
        present = set()

        def bubble_entered(bubble):
            assert bubble.id not in present
            present.add(bubble.id)
            bubble.note(f"{bubble.role} <b>{bubble.text}</b>\\n\\ntall")
            js.present = " ".join(present)

        def bubble_left(bubble):
            present.remove(bubble.id)
            js.present = " ".join(present)
    """)
    expect(tab.bubbles.last.locator(".note")).to_contain_text("assistant <b>Answer 200.</b>")
    with tab.watch() as view:
        page_up_until_recycled(tab, view)
        view.assert_still(everywhere=True)
    tab.action("latest").click()
    tab.expect_flags(live=True, following=True)
    tab.send("Hello")
    tab.say("Streamed.")
    tab.finish()
    expect(tab.bubbles.last.locator(".note")).to_contain_text("assistant <b>Streamed.</b>")
    tab.page.wait_for_function("""() => present.split(" ").sort().join() ===
        [...document.querySelectorAll("[data-message-id]")]
          .map(bubble => bubble.dataset.messageId).sort().join()""")


@both_runtimes
def test_actions_run_on_their_bubble_and_on_pyodide_may_be_async(extended, runtime):
    tab = extended("""
        from pyscript import fetch

        async def ask(bubble):
            response = await fetch("../health")
            bubble.note((await response.json())["status"])

        async def fail(bubble):
            await fetch("../health")
            raise ValueError("too late")

        ACTIONS = [
            ("Shout", lambda bubble: bubble.note(bubble.text.upper())),
            ("Ask", ask),
            ("Hush", lambda bubble: bubble.note("")),
            ("Fail", fail),
        ]
    """)
    bubble = tab.bubbles.last
    for label, notes in ("Shout", ["ANSWER 200."]), ("Hush", []):
        bubble.get_by_role("button", name=label).click()
        expect(tab.page.locator(".note")).to_have_text(notes)
    bubble.get_by_role("button", name="Ask").click()
    if runtime == "micropython":
        expect_report(tab, "Ask", "an async hook needs the pyodide runtime")
    else:
        expect(tab.page.locator(".note")).to_have_text("ok")
        bubble.get_by_role("button", name="Fail").click()
        expect_report(tab, "Fail", "ValueError: too late")


def test_a_bubble_that_a_hook_grows_above_the_reader_moves_nothing(extended):
    tab = extended("""
        seen = []
        bubble_entered = seen.append

        def grow(last):
            for bubble in seen:
                if bubble.element.getBoundingClientRect().bottom < 0:
                    bubble.note("one\\ntwo\\nthree")

        ACTIONS = [("Grow", grow)]
    """)
    with tab.watch(may_move=FOLLOWING) as view:
        view.reader.wheel(-240)
        # By its place on screen, since older pages may still be arriving and would shift an index.
        boxes = tab.page.get_by_role("button", name="Grow").evaluate_all(
            "buttons => buttons.map(button => button.getBoundingClientRect().toJSON())"
        )
        box = [box for box in boxes if box["y"] < 400][-1]
        tab.page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        expect(tab.page.locator(".note").first).to_be_attached()
        view.assert_still(everywhere=True)


@both_runtimes
def test_before_send_rewrites_or_keeps_a_draft_and_an_edit(extended):
    tab = extended("""
        from steadychat.browser.extension import notify

        def before_send(text):
            if text == "secret":
                return notify("Not that.")
            return 7 if text == "number" else text.upper()
    """)
    tab.composer.fill("secret")
    tab.composer.press("Enter")
    expect(tab.page.locator("#notice")).to_contain_text("Not that.")
    expect(tab.composer).to_have_value("secret")
    tab.composer.fill("number")
    tab.composer.press("Enter")
    expect_report(tab, "before_send", "must return a str or None, not int")
    tab.send("quiet")
    tab.finish()
    expect(tab.composer).to_have_value("")
    tab.action("edit").last.click()
    tab.page.locator("[data-editor]").fill("edited")
    tab.page.keyboard.press("Enter")
    expect(tab.streaming).to_be_visible()
    tab.responder.wait()
    asked = [turn.messages[-1]["content"] for turn in tab.responder.turns]
    assert asked == ["QUIET", "EDITED"]


@either_error
def test_failing_hooks_are_reported_and_scrolling_goes_on(extended, statement, cause):
    tab = extended(f"""
        def fail(_):
            {statement}

        bubble_entered = bubble_left = before_send = fail
        ACTIONS = [("Fail", fail), ("Work", lambda bubble: bubble.note("fine"))]
    """)
    expect_report(tab, "bubble_entered", cause)
    with tab.watch() as view:
        for _ in range(4):  # Enough failures to use up MicroPython's stack, if each leaked some.
            page_up_until_recycled(tab, view)
    tab.action("latest").click()
    tab.expect_flags(live=True, following=True)
    bubble = tab.bubbles.last
    bubble.get_by_role("button", name="Work").click()
    expect(bubble.locator(".note")).to_have_text("fine")
    tab.composer.fill("Unredacted")
    tab.composer.press("Enter")
    expect_report(tab, "before_send", cause)
    expect(tab.composer).to_have_value("Unredacted")
    assert not tab.asked("/messages")


@pytest.mark.parametrize(
    ("runtime", "statement", "cause"),
    [
        ("micropython", *JAVASCRIPT_ERROR),
        ("micropython", "def broken(:", "SyntaxError"),
        ("micropython", "ACTIONS = [print]", "ACTIONS is a list of (label, function)"),
        ("pyodide", "import absent", "No module named 'absent'"),
    ],
    ids=["javascript", "syntax", "actions", "absent"],
)
def test_a_module_that_cannot_be_imported_leaves_a_readable_page_and_holds_questions(
    extended, statement, cause
):
    tab = extended(statement)
    expect_report(tab, "import", cause)
    with tab.watch() as view:
        page_up_until_recycled(tab, view)
    stored = len(tab.stored())
    tab.composer.fill("My card is 4111 1111")
    tab.composer.press("Enter")
    expect(tab.page.locator("#send-error")).to_contain_text("The page extension did not load")
    expect(tab.composer).to_have_value("My card is 4111 1111")
    assert (tab.asked("/messages"), len(tab.stored())) == ([], stored)


@pytest.mark.parametrize("runtime", [None])
def test_packages_and_what_they_need_come_only_from_our_server(extended, local_index):
    wheel(local_index, "inner", "WORD = 'deep'")
    outer = wheel(local_index, "outer", "from inner import WORD", requires="inner")
    source = "import outer\ndef bubble_entered(bubble): bubble.note(outer.WORD)"
    tab = extended(source, packages=[outer])
    expect(tab.viewport).to_have_attribute("data-ready", "pyodide")
    expect(tab.bubbles.last.locator(".note")).to_have_text("deep")
    assert len(tab.asked(".whl")) == 3
    assert tab.asked(tab.served.address) == tab.requests


def test_a_package_that_the_page_cannot_use_is_refused_at_the_start(local_index):
    wheel(local_index, "compiled", "", tag="cp314-cp314-manylinux_2_17_x86_64")
    for package, cause in ("compiled", "pure-Python.*compiled"), ("a.whl", "no wheel at a.whl"):
        with pytest.raises(ChatError, match=cause):
            Chat(iter, local_index / "chat.db", packages=[package])
