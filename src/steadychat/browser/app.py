"""Builds the page's parts, and says what each control does."""

from steadychat.browser import phone
from steadychat.browser.bubble_actions import Copier, show_image
from steadychat.browser.channel import Channel
from steadychat.browser.composer import Composer
from steadychat.browser.controls import Controls
from steadychat.browser.dom import document, find, focus, notify, state, t
from steadychat.browser.editing import Editing
from steadychat.browser.live import Live
from steadychat.browser.navigator import Marker, Navigator
from steadychat.browser.thread import Thread
from steadychat.browser.travel import Travel
from steadychat.core.items import NEWER, OLDER

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from steadychat.browser.extension import BeforeSend

    Actions = dict[str, Callable[[Any], object]]


def start(module: "Any") -> None:
    """`module` is the team's extension, if there is one."""
    thread, channel, copier = Thread(), Channel(), Copier()
    navigator = None if state["embedded"] else Navigator()
    controls = Controls(thread.scroller)
    before_send: BeforeSend = lambda text, send: send(text)  # noqa: E731
    if module:
        from steadychat.browser.extension import Extension

        extension = Extension(module, thread)
        extension.attach()
        before_send, controls.actions["extension"] = extension.before_send, extension.act
    composer = Composer(thread, channel, before_send)
    editing = Editing(thread, composer, before_send)
    thread.listeners.append(editing)

    def retry(button: "Any") -> None:
        edge = button.closest("[data-edge]")
        pane = navigator if navigator and navigator.panel.contains(button) else thread
        if edge:
            pane.retry(edge.getAttribute("data-edge"))
        else:
            editing.regenerate(button)

    def dismiss(button: "Any") -> None:
        focus(thread.scroller.viewport)
        button.parentElement.hidden = True

    controls.actions.update(
        {
            "send": lambda _: composer.submit(controls.early_text or composer.text),
            "stop": lambda _: composer.stop(),
            "retry": retry,
            "edit": editing.edit,
            "regenerate": editing.regenerate,
            "resend": editing.submit,
            "cancel-edit": editing.cancel,
            "undo": lambda _: editing.undo(),
            "version": editing.switch_version,
            "copy": copier.message,
            "copy-link": copier.link,
            "copy-code": copier.code,
            "show-image": show_image,
            "dismiss": dismiss,
        }
    )
    if navigator:
        thread.listeners.append(Marker(thread, navigator))
        controls.actions.update(_travel_actions(Travel(thread, navigator.window), navigator))
        controls.more_actions = _dialog_actions
    else:
        controls.actions["latest"] = lambda _: thread.latest()
        controls.actions["reply-start"] = lambda _: thread.jump_to_reply()

    phone.adapt()
    channel.open(Live(thread, navigator, composer, editing))
    if state["missed"]:
        notify(t("message_gone"))
    elif state["opens_at"] and document.activeElement.matches("body"):
        focus(thread.row(state["opens_at"]))
    controls.start()
    thread.scroller.viewport.setAttribute("data-ready", state["runtime"])


def _travel_actions(travel: Travel, navigator: Navigator) -> "Actions":
    return {
        "turn": lambda link: travel.to_message(link.getAttribute("data-turn-id")),
        "start": lambda _: travel.to_question(0),
        "latest": lambda _: travel.to_latest(),
        "reply-start": lambda _: travel.to_reply(),
        "first-question": lambda _: travel.to_question(1),
        "previous-question": lambda _: travel.to_previous(),
        "next-question": lambda _: travel.to_next(),
        "go-to": lambda form: travel.to_question(int(find("input", form).valueAsNumber)),
        "earlier-turns": lambda _: navigator.reached(OLDER),
        "later-turns": lambda _: navigator.reached(NEWER),
    }


def _dialog_actions() -> "Actions":
    # Imported at the first use of one, which keeps compiling them out of the start.
    from steadychat.browser.context import Context
    from steadychat.browser.importing import Importing
    from steadychat.browser.search import Search
    from steadychat.browser.sidebar import Sidebar

    sidebar, search, context = Sidebar(), Search(), Context()
    importing = Importing(sidebar.load)
    return {
        "sidebar": lambda _: sidebar.toggle(),
        "new": lambda _: sidebar.new(),
        "more-conversations": sidebar.load,
        "manage": sidebar.manage,
        "rename": sidebar.rename,
        "delete": lambda _: sidebar.delete(),
        "open-search": lambda _: search.show(),
        "search": lambda _: search.ask(open_first=True),
        "more-hits": search.ask,
        "open-import": lambda _: importing.show(),
        "open-context": lambda _: context.show(),
        "catch-up": lambda _: context.toggle(),
        "close": lambda button: button.closest("dialog").close(),
    }
