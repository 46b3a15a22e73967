import subprocess
import sys

import pytest

from steadychat.testing import conversation, find_chromium


def test_loading_the_plugin_imports_neither_playwright_nor_the_server():
    code = "import sys, steadychat.testing.plugin; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "steadychat.testing.watching" in loaded
    assert not {"playwright", "uvicorn", "fastapi", "sqlalchemy"} & set(loaded)


def test_the_setting_chooses_the_browser(monkeypatch):
    monkeypatch.setenv("STEADYCHAT_CHROMIUM", sys.executable)
    assert find_chromium() == sys.executable
    monkeypatch.setenv("STEADYCHAT_CHROMIUM", "/no/such/browser")
    with pytest.raises(FileNotFoundError, match="STEADYCHAT_CHROMIUM names '/no/such/browser'"):
        find_chromium()


def test_playwrights_own_browser_is_the_last_resort(monkeypatch, tmp_path):
    monkeypatch.delenv("STEADYCHAT_CHROMIUM", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert find_chromium() is None


def test_the_conversation_is_numbered_uneven_and_always_the_same():
    messages = conversation()
    assert [message["role"] for message in messages] == ["user", "assistant"] * 1000
    questions, answers = ([m["content"] for m in messages[start::2]] for start in (0, 1))
    assert all(text.startswith(f"Q{n}: ") for n, text in enumerate(questions, 1))
    assert all(text.endswith(f"\nEND-A{n}") for n, text in enumerate(answers, 1))
    long = [n for n, text in enumerate(answers, 1) if len(text) >= 30_000]
    assert long == list(range(10, 1000, 25))
    assert min(map(len, answers)) < 100
    assert conversation(20) == messages[:40] != conversation(20, seed=1)
