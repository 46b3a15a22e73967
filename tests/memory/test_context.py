"""What the model is sent, and the summary that stands for the rest."""

import asyncio
import os
import re
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from steadychat import Reasoning, ReplyError
from steadychat.memory.budget import Budget
from steadychat.memory.context import build
from steadychat.memory.prompt import BYTES_PER_TOKEN
from steadychat.replies import turns
from steadychat.replies.responder import Refused
from steadychat.replies.summariser import Summariser
from steadychat.store import Store, cuts, history
from steadychat.store.open_conversation import size_of
from tests.store.helpers import seed, write


class Scribe:
    """Summarises by listing every mark that it is shown, such as `#12;`."""

    def __init__(self, store, tokens=1000, system="", padding=""):
        self.store, self.padding, self.prompts = store, padding, []
        self.meanwhile = lambda: None
        self.budget = Budget(tokens, system, True, True)
        self.summariser = Summariser(store, self.budget, self.summarise)

    async def summarise(self, turn):
        self.prompts.append(turn.messages)
        self.meanwhile()
        yield Reasoning("#0;")
        yield "Seen: " + "".join(f"#{n};" for n in sorted(marks(turn.messages))) + self.padding

    def context(self, session):
        with self.store.reading("ann", session) as conversation:
            return build(conversation, self.budget)

    def keep_up(self, session):
        asyncio.run(self.summariser.keep_up("ann", session, self.budget))

    def catch_up(self, session):
        while asyncio.run(self.summariser.advance("ann", session, self.budget)):
            pass


def marks(messages):
    return {int(n) for message in messages for n in re.findall(r"#(\d+);", message["content"])}


def marked(count, size=300):
    return [f"#{n};".ljust(size, ".") for n in range(1, count + 1)]


def cut(store, session, position):
    with store.writing("ann", session) as conversation:
        return cuts.truncate(conversation, history.page(conversation, 200).items[position - 1].id)


@pytest.fixture(scope="module")
def sqlite(tmp_path_factory):
    with closing(Store(tmp_path_factory.mktemp("context") / "chat.db")) as store:
        yield store


TEXTS = st.builds(
    str.__mul__, st.sampled_from("a雪😀 "), st.sampled_from([0, 1, 40, 250, 600, 2000])
)


@settings(max_examples=60)
@given(
    said=st.lists(st.tuples(TEXTS, st.sampled_from(["user", "assistant"])), max_size=8),
    question=TEXTS,
    tokens=st.integers(380, 1500),
    system=st.sampled_from(["", "Be brief. " * 12]),
    padding=TEXTS,
)
def test_no_call_exceeds_the_budget(sqlite, said, question, tokens, system, padding):
    session, scribe = seed(sqlite, 0), Scribe(sqlite, tokens, system, padding)
    for text, role in said:
        write(sqlite, session, text, role)
    scribe.keep_up(session)
    write(sqlite, session, f"#1;{question}#2;", "user")
    messages = scribe.context(session).messages()
    for prompt in [messages, *scribe.prompts]:
        assert sum(size_of(message["content"]) for message in prompt) <= tokens * BYTES_PER_TOKEN
    assert re.fullmatch("s?(ua)*u", "".join(message["role"][0] for message in messages))
    assert marks(messages[-1:]) == {1, 2}


def test_in_steady_state_every_message_is_summarised_or_sent(store):
    session, scribe = seed(store, 0), Scribe(store)
    for n in range(1, 40, 2):
        write(store, session, f"#{n};".ljust(n * 37 % 400, "."), "user")
        context = scribe.context(session)
        assert (marks(context.messages()), context.uncovered) == (set(range(1, n + 1)), range(0))
        write(store, session, "雪" * (n * 613 % 1300) + f"#{n + 1};")
        scribe.keep_up(session)
    assert scribe.prompts


def test_a_word_is_not_lost_between_two_batches(sqlite):
    session = seed(sqlite, ["".join(f"#{n};" for n in range(1, 1500)), "A"])
    scribe = Scribe(sqlite)
    scribe.catch_up(session)
    news = [{"content": prompt[1]["content"].partition("New part")[2]} for prompt in scribe.prompts]
    assert marks(news) == set(range(1, 1500))


def test_cut_text_never_reaches_the_model_again_until_it_is_restored(store):
    session, scribe = seed(store, marked(40)), Scribe(store)
    scribe.catch_up(session)
    cut_id = cut(store, session, 21)
    scribe.prompts.clear()
    for _ in range(12):
        write(store, session, "." * 300)
        scribe.keep_up(session)
        assert marks(scribe.context(session).messages()) == set(range(1, 21))
    assert max(max(marks(prompt)) for prompt in scribe.prompts) == 20
    with store.writing("ann", session) as conversation:
        cuts.restore(conversation, cut_id)
    assert marks(scribe.context(session).messages()) == set(range(1, 41))


def test_a_summary_of_text_that_is_cut_during_the_call_is_not_used(store):
    session, scribe = seed(store, marked(40)), Scribe(store)
    scribe.meanwhile = lambda: cut(store, session, 3)
    scribe.keep_up(session)
    for _ in range(12):
        write(store, session, "." * 300)
    assert max(marks(scribe.prompts[0])) > 3
    assert scribe.context(session).summary.text == ""


def test_a_message_over_the_budget_is_excerpted_openly_and_then_summarised_whole(sqlite):
    session, scribe = seed(sqlite, ["".join(marked(20))]), Scribe(sqlite)
    context = scribe.context(session)
    assert context.recent[0].omitted
    assert re.search(r"#1;.*characters left out.*#20;", context.messages()[-1]["content"], re.S)
    assert 10 not in marks(context.messages())
    write(sqlite, session, "A")
    scribe.keep_up(session)
    assert marks(scribe.context(session).messages()) == set(range(1, 21))


def test_a_refused_batch_does_not_stop_the_summary(sqlite):
    def refuse_one():
        if len(scribe.prompts) == 2:
            raise Refused("No.")

    session, scribe = seed(sqlite, marked(40)), Scribe(sqlite)
    scribe.meanwhile = refuse_one
    scribe.catch_up(session)
    assert set(range(1, 41)) - marks(scribe.context(session).messages()) == {6, 7, 8, 9, 10}


@pytest.mark.parametrize("caught_up", [True, False])
def test_most_of_a_prompt_repeats_the_start_of_the_last(sqlite, caught_up):
    async def ask(question_id):
        with sqlite.writing("ann", session) as opened:
            prepared = turns.prepare(sqlite, opened, scribe.budget, question_id, None, (), {})
        return (await turns.complete(sqlite, prepared, question_id, None)).messages

    texts = [f"#{n}; topic{n % 30} ".ljust(400, ".") for n in range(160 if caught_up else 9000)]
    session, scribe, prompts = seed(sqlite, texts), Scribe(sqlite, 16_000), []
    if caught_up:
        scribe.catch_up(session)
    for n in range(30):
        messages = asyncio.run(ask(write(sqlite, session, f"What of topic{n}?", "user")))
        assert len(messages[-2]["content"]) > 5000  # Recalled text.
        prompts.append("".join(message["content"] for message in messages))
        write(sqlite, session, f"{n:04}" * 500)
        scribe.keep_up(session)
    assert bool(scribe.context(session).uncovered) != caught_up
    repeated = sum(len(os.path.commonprefix(prompts[n : n + 2])) for n in range(29))  # noqa: RUF071
    assert repeated / sum(map(len, prompts[1:])) > 0.6


def test_a_failed_call_leaves_the_summary_where_it_was(sqlite, caplog):
    def fail():
        raise ReplyError("Out of credit.")

    session, scribe = seed(sqlite, marked(60)), Scribe(sqlite)
    scribe.keep_up(session)
    before, scribe.meanwhile = scribe.context(session), fail
    scribe.keep_up(session)
    assert (scribe.context(session), len(scribe.prompts)) == (before, 5)
    assert "Out of credit." in caplog.text


def test_a_reply_that_ends_during_a_summary_gets_its_own_calls(sqlite):
    async def two_replies():
        await asyncio.gather(
            *(scribe.summariser.keep_up("ann", session, scribe.budget) for _ in range(2))
        )

    session, scribe = seed(sqlite, marked(60)), Scribe(sqlite)
    asyncio.run(two_replies())
    assert len(scribe.prompts) == 5
