import random
from contextlib import closing

import pytest

from steadychat.model import ChatError, Conflict
from steadychat.parts import TextPart
from steadychat.render import sections
from steadychat.store import Store, cuts, history, outline
from tests.store.helpers import seed, write
from tests.store.test_migrations import host, released  # noqa: F401


def listed(conversation, **position):
    return [(e.title, e.level, e.words) for e in outline.page(conversation, 100, **position).items]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("She didn’t go—he *did*.\n\n- one\n- two\n\n---", 7),
        ("她把钥匙藏好，“走吧”。OK 2024", 10),
        ("Он спрятал ключ — и ушёл. 그는 떠났다", 7),
        ("| a | b |\n|---|---|\n| c | d |", 4),
        ("![a cat](data:image/png;base64,AAAA) [two words](https://a.example)", 4),
    ],
)
def test_words_are_counted_alike_with_and_without_a_heading(text, words):
    assert sections(text) == [(None, words)]
    assert [count for _, count in sections(f"# Title\n\n{text}")] == [0, words + 1]


def test_a_chapter_runs_over_later_replies_and_holds_its_scenes(store):
    texts = ["# Not a reply", "Lead in.\n\n# One\n\na b", "Go on.", "c\n\n## Scene\n\nd e"]
    session = seed(store, [*texts, "Go on.", "```\n# code\n```\n\n# Two\n\nf"])
    with store.reading("ann", session) as conversation:
        assert listed(conversation) == [("One", 1, 8), ("Scene", 2, 4), ("Two", 1, 2)]


def expected(texts):
    flat = [each for text in texts for each in sections(text)]
    entries = []
    for index, (heading, words) in enumerate(flat):
        if heading:
            for later, more in flat[index + 1 :]:
                if later and later.level <= heading.level:
                    break
                words += more
            entries.append((heading.title, heading.level, words))
    return entries


def test_pages_agree_with_the_text_through_cuts_undo_and_corrections(store):
    chance, session, texts, made = random.Random(8), seed(store, 0), {}, []

    def text():
        blocks = ["w " * chance.randrange(1, 9), "#" * chance.randrange(1, 4) + f" H{len(texts)}"]
        return "\n\n".join(chance.choices(blocks, k=chance.randrange(1, 5)))

    for _ in range(60):
        new = text()
        texts[write(store, session, new)] = new
        with store.writing("ann", session) as conversation:
            some = chance.choice(history.page(conversation, 100).items[-5:]).id
            match chance.randrange(8):
                case 0:
                    made.append(cuts.truncate(conversation, some))
                case 1 if made:
                    cuts.restore(conversation, chance.choice(made))
                case 2 | 3:
                    texts[some] = text()
                    conversation.rewrite(conversation.find(some), [TextPart(texts[some])])
            live = [message.id for message in history.page(conversation, 100).items]
            first = outline.page(conversation, 3, around=chance.choice(live) if live else None)
            entries, older, newer = first.items, first.older_cursor, first.newer_cursor
            while older:
                page = outline.page(conversation, 3, before=older)
                entries, older = page.items + entries, page.older_cursor
            while newer:
                page = outline.page(conversation, 3, after=newer)
                entries, newer = entries + page.items, page.newer_cursor
        assert [(e.title, e.level, e.words) for e in entries] == expected(map(texts.get, live))
    assert len(entries) > 9


def test_a_cursor_into_a_cut_or_of_another_conversation_is_refused(store):
    session, other = seed(store, ["Q", "# A", "Q", "# B"]), seed(store, 2)
    with store.writing("ann", session) as conversation:
        last = outline.page(conversation, 1).items[0]
        cuts.truncate(conversation, last.message_id)
        with pytest.raises(Conflict):
            outline.page(conversation, 1, before=last.cursor)
    with store.reading("ann", other) as conversation, pytest.raises(ChatError, match="another"):
        outline.page(conversation, 1, after=last.cursor)


def test_the_work_does_not_grow_with_plain_or_set_aside_messages(tmp_path):
    def steps(count):
        session = seed(store, ["Q", "# A", *["Q", "plain"] * count, *["Q", "# Cut"] * count])
        with store.writing("ann", session) as conversation:
            cuts.truncate(
                conversation, history.page(conversation, 1, question=count + 2).items[0].id
            )
        write(store, session, "## B")
        with store.reading("ann", session) as conversation:
            taken, raw = [], conversation.connection.connection.driver_connection
            raw.set_progress_handler(lambda: taken.append(1), 10)
            assert listed(conversation) == [("A", 1, count + 2), ("B", 2, 1)]
            raw.set_progress_handler(None, 0)
        return len(taken)

    with closing(Store(str(tmp_path / "chat.db"))) as store:
        assert steps(1000) < 1.5 * steps(3)


def test_a_released_database_gets_its_outline(released):  # noqa: F811
    with host(released) as connection:
        connection.exec_driver_sql(
            "UPDATE bodies SET content = '# ' || content WHERE content <> 'Half a reply'"
        )
    with closing(Store(released)) as store, store.writing("ann", "a1") as conversation:
        assert listed(conversation) == [("I don't know. 北京大学", 1, 7)]
        cuts.restore(conversation, history.page(conversation, 1).items[0].versions[0])
        assert ("Under the mat", 1, 3) in listed(conversation)
