"""NiceGUI has no setting that bounds the rendered messages, and needs help to stay at the end."""

import os

from nicegui import ui

from benchmarks.workload import conversation

STORED = conversation()
FOLLOW = """
const box = document.querySelector('.q-scrollarea__container');
new ResizeObserver(() => (box.scrollTop = box.scrollHeight)).observe(box.firstElementChild);
"""


@ui.page("/", response_timeout=120, reconnect_timeout=60)
def page():
    with ui.scroll_area().classes("w-full h-[calc(100vh-110px)]"):
        for message in STORED:
            with ui.chat_message(sent=message["role"] == "user").classes("w-full"):
                ui.markdown(message["content"])
    ui.input(placeholder="Message").classes("w-full")
    ui.run_javascript(FOLLOW)


ui.run(host="127.0.0.1", port=int(os.environ["PORT"]), show=False, reload=False)
