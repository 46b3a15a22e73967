import json
import re

import pytest
from click.testing import CliRunner
from starlette.responses import PlainTextResponse

from steadychat.cli import check, main
from steadychat.testing import serve


def run(*arguments):
    return CliRunner().invoke(main, ["check", *map(str, arguments)])


def test_a_bad_page_exits_with_1_and_its_text_stays_text_in_the_report(pages, tmp_path, prompt):
    report = tmp_path / "report.html"
    url = f"{pages}/stranger.html?jumps&grows&flashes&token=secret"
    result = run(url, "--screen", "desktop", "--max-bubbles", 40, "--report", report)
    assert result.exit_code == 1
    failed = re.findall(r"^  (.+?) +failed", result.output, re.M)
    assert failed == ["No jumps", "No blank frames", "Bounded DOM"]
    html = report.read_text("utf-8")
    assert "&lt;b&gt;Message" in html
    assert "<b>" not in html
    assert "secret" not in html
    assert "<polyline" in html
    assert set(re.findall(r'(?:src|href)="([^,]*)', html)) == {"data:image/jpeg;base64"}


def test_the_storage_state_signs_in_and_a_refusal_is_no_verdict(tmp_path):
    cookies = []

    async def refuse(scope, receive, send):
        if scope["type"] == "http":
            cookies.append(dict(scope["headers"]).get(b"cookie"))
            await PlainTextResponse("No.", 401)(scope, receive, send)

    state = tmp_path / "state.json"
    with serve(refuse) as address:
        state.write_text(json.dumps({"cookies": [{"name": "who", "value": "me", "url": address}]}))
        result = run(address, "--storage-state", state, "--report", tmp_path / "report.html")
    assert cookies[0] == b"who=me"
    assert result.exit_code == 2
    assert result.output.count("answered 401. Sign in with --storage-state") == 1


@pytest.mark.parametrize("content", [b"", b"[]", b"{}", b"\xff"])
def test_a_file_that_is_no_storage_state_is_refused(tmp_path, content):
    (tmp_path / "state.json").write_bytes(content)
    result = run("127.0.0.1", "--storage-state", tmp_path / "state.json")
    assert result.exit_code == 2
    assert "not Playwright's storage state" in result.output


def test_without_playwright_it_says_what_to_install(monkeypatch):
    monkeypatch.setattr(check, "find_spec", lambda name: None)
    result = run("127.0.0.1")
    assert result.exit_code == 2
    assert "pip install playwright" in result.output
