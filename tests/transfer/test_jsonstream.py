import io
import json
from collections.abc import Mapping
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from steadychat.model import ChatError, TooLarge
from steadychat.transfer import jsonstream
from steadychat.transfer.fields import ARRAYS

TEXT = st.text('a "\\\n\0é雪😀\ud83d\ude00', max_size=60)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers(-(2**70), 2**70) | st.floats(allow_nan=False) | TEXT,
    lambda inner: st.lists(inner) | st.dictionaries(TEXT, inner),
    max_leaves=12,
)


def whole(value):
    if isinstance(value, Mapping):
        return {key: whole(item) for key, item in value.items()}
    return [whole(item) for item in value] if isinstance(value, ARRAYS) else value


def parse(data, window=32):
    with patch.object(jsonstream, "WINDOW", window):
        return whole(jsonstream.JsonStream(io.BytesIO(data), io.BytesIO()).values())


@given(st.lists(JSON, max_size=3), st.integers(32, 50), st.booleans(), st.sampled_from([None, 40]))
def test_any_window_reads_what_the_standard_decoder_does(values, window, escaped, indent):
    lines = [json.dumps(value, ensure_ascii=escaped, indent=indent) for value in values]
    data = "\n".join(lines).encode(errors="surrogatepass")
    assert parse(data, window) == [json.loads(line) for line in lines]


@pytest.mark.parametrize("padding", range(12))
def test_an_emoji_survives_the_edge_of_the_window(padding):
    text = "x" * padding + "😀" * 30
    assert parse(json.dumps(text).encode()) == [text]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
def test_unicode_encodings_are_recognised(encoding):
    assert parse('["雪"]\r\n'.encode(encoding)) == [["雪"]]


@pytest.mark.parametrize("window", [32, 2**20])
@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b'[{"a": 1},\n' + b" " * 99 + b'{"a": oops}]', "line 2, column 106: expected a value"),
        (b'{"a": 1}\n{"a": 1 "b": 2}', "line 2, column 9: expected ','"),
        (b"[1,]", "column 4: expected a value"),
        (b'["unfinish', "cut short"),
        (b'[{"a": 1}', "cut short"),
        (b'["caf\xe9"]', "UTF-8"),
    ],
)
def test_a_fault_is_named_with_its_place(data, cause, window):
    with pytest.raises(ChatError, match=cause):
        parse(data, window)


def test_a_string_or_list_past_its_limit_is_refused(monkeypatch):
    monkeypatch.setattr(jsonstream, "MAX_STRING_CHARACTERS", 100)
    monkeypatch.setattr(jsonstream, "MAX_ENTRIES", 100)
    assert parse(json.dumps({"a": ["x" * 100] * 100}).encode())
    for value in ("x" * 101, [0] * 101):
        with pytest.raises(TooLarge, match="100"):
            parse(json.dumps({"a": value}).encode())
