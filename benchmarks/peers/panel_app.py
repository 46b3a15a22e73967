"""Panel renders 10 messages on each side of the visible ones (50 by default). Icons are off."""

import os

import panel as pn

from benchmarks.workload import conversation

PORT = int(os.environ["PORT"])
STORED = conversation()
PLAIN = dict.fromkeys(
    ["show_reaction_icons", "show_copy_icon", "show_edit_icon", "show_timestamp"], False
)

pn.extension()


def page():
    messages = [pn.chat.ChatMessage(m["content"], user=m["role"].title(), **PLAIN) for m in STORED]
    return pn.chat.ChatInterface(*messages, load_buffer=10, sizing_mode="stretch_both")


pn.serve(page, address="127.0.0.1", port=PORT, websocket_origin=f"127.0.0.1:{PORT}", show=False)
