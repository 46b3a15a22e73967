import json
import subprocess
import sys

import docx
import pytest
from click.testing import CliRunner

from steadychat.cli import main
from steadychat.cli.transfer import export_command, import_command
from tests.transfer.helpers import encoded, gpt_chat, turns


@pytest.fixture
def run(tmp_path):
    def run(command, *arguments, **options):
        arguments = [*map(str, arguments), "--db", str(tmp_path / "chat.db")]
        return CliRunner().invoke(command, arguments, catch_exceptions=False, **options)

    return run


def test_import_prints_one_line_a_conversation_and_the_rest_on_standard_error(run):
    data = [gpt_chat("Q", "A", title="雪\tand\x1bice"), gpt_chat(" ", id="two", title="Blank")]
    result = run(import_command, "-", input=encoded(data))
    session_id, *rest = result.stdout.split("\t")
    assert (result.exit_code, rest) == (0, ["2", "雪 and ice\n"])
    assert "skipped conversation 2 “Blank”: it has no text" in result.stderr
    exported = json.loads(run(export_command, session_id).stdout)
    assert [message["content"] for message in exported["messages"]] == ["Q", "A"]
    assert run(export_command, session_id, "--format", "markdown").stdout.startswith("# 雪")
    refused = run(export_command, session_id, "--user", "other")
    assert (refused.exit_code, refused.stdout) == (1, "")
    assert "no such conversation" in refused.stderr


def test_a_broken_file_fails_the_command_but_not_the_next_file(run, tmp_path):
    (tmp_path / "bad.json").write_text("[{")
    (tmp_path / "good.json").write_bytes(encoded(turns("Q")))
    result = run(import_command, tmp_path / "bad.json", tmp_path / "good.json")
    assert result.exit_code == 1
    assert "bad.json: The file cannot be read" in result.stderr.splitlines()[-1]
    assert result.stdout.endswith("\t1\tQ\n")


def test_a_file_that_gives_nothing_fails_the_command(run):
    result = run(import_command, "-", input=encoded(gpt_chat(" ")))
    assert (result.exit_code, result.stdout) == (1, "")
    assert "Nothing could be imported" in result.stderr


def test_help_does_not_wait_for_the_database_libraries():
    code = "import sys, steadychat.cli.transfer; print({'sqlalchemy', 'rich'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_titles_are_printed_in_utf_8_whatever_the_locale(tmp_path):
    arguments = ["import", "-", "--db", str(tmp_path / "chat.db")]
    result = CliRunner("cp1252").invoke(main, arguments, input=encoded(turns("雪")))
    assert result.stdout_bytes.decode().rstrip().endswith("\t雪")


def test_an_export_that_is_refused_leaves_its_output_file_alone(run, tmp_path):
    session_id = run(import_command, "-", input=encoded(turns("Q", "A"))).stdout.split("\t")[0]
    book = tmp_path / "book.docx"
    assert run(export_command, session_id, "--format", "word", "--output", book).stdout == ""
    assert run(export_command, "unknown", "--output", book).exit_code == 1
    assert [paragraph.text for paragraph in docx.Document(str(book)).paragraphs] == ["A"]
