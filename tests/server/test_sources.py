import re

from steadychat import Source


def test_a_repeated_address_is_listed_once_and_every_number_holds(launch):
    a, b = Source("https://a.example", "A"), Source("https://b.example", "B")
    chat, api = launch(lambda turn: [a, a, b, "See [2] and [3]."])
    session = chat.create().id
    api.say(session)
    api.reply(session)
    page = api.get(f"{api.address}/c/{session}").text
    listed = re.findall(r'<li value="(\d)"><a [^>]*>(\w)</a>(.*?)</li>', page)
    assert listed == [("1", "A", " [2]"), ("3", "B", "")]
    assert re.findall(r'data-cite="(\d)" href="(.*?)"', page) == [("2", a.url), ("3", b.url)]
