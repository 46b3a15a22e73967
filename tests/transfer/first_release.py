"""Exports that the first release read otherwise. `first_release.sql` is what it stored for them."""

from tests.transfer.helpers import gpt_chat, gpt_message

CUT_OFF = gpt_message("assistant", "```\nx", metadata={"finish_details": {"type": "max_tokens"}})
THINKING = gpt_message("tool", "Hmm.", metadata={"finished_text": "Thought for 3 seconds"})
WIDGET = {"widget_state": {"report_message": gpt_message("assistant", "Report")}}
REPORT = gpt_message("tool", "", metadata={"chatgpt_sdk": WIDGET})
BLOCKS = [
    {"type": "text", "text": "Calm.", "citations": [{"url": "https://example.com"}]},
    {"type": "tool_use", "name": "str_replace", "input": {"old_str": "x", "new_str": "y"}},
]


def exports(*more):
    """`more` is the questions that were asked in each since."""
    asked = [gpt_message("user", text) for text in more]
    claude = [{"sender": "human", "text": "Q"}, {"sender": "assistant", "content": BLOCKS}]
    picture = {"role": "user", "content": "Q", "files": [{"type": "image"}]}
    return [
        gpt_chat("Q", CUT_OFF, gpt_message("assistant", " = 1\n```"), *asked, id="joined"),
        gpt_chat("Q", THINKING, gpt_message("assistant", ":::writing{}\nA\n:::"), *asked, id="old"),
        gpt_chat("Q", REPORT, "Q2", "A2", *asked, id="report"),
        {"uuid": "one", "chat_messages": claude + [{"sender": "human", "text": t} for t in more]},
        {"id": "", "chat": {"messages": [picture, {"role": "assistant", "content": "No id"}]}},
    ]
