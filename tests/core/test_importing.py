import pytest

from steadychat.core.importing import IDLE, Imports, last_report

DONE = {"name": "", "progress": 1, "conversations": 2, "added": 5, "set_aside": 0, "skipped": 0}
DONE |= {"session_id": "s", "error": None, "done": True}


def started(*names):
    imports = Imports(lambda name, *values: " ".join(map(str, [name, *values])))
    imports.start(list(names))
    return imports


def test_leaving_is_safe_once_the_last_file_has_arrived():
    imports = started("a", "b")
    imports.arrived()
    assert imports.leaving_loses_files
    imports.ended(200, DONE)
    assert imports.leaving_loses_files
    imports.arrived()
    assert not imports.leaving_loses_files


def test_a_failed_file_is_not_hidden_by_a_later_success():
    imports = started("a", "b")
    imports.arrived()
    imports.ended(400, {"detail": "Broken."})
    imports.ended(200, {**DONE, "skipped": 422, "reasons": ["422 messages: tools"]})
    assert (imports.phase, imports.headline, imports.problems) == (
        IDLE,
        "import_failed",
        ["a: Broken."],
    )
    assert imports.results == ["b: imported 2 5\nskipped 422\n422 messages: tools"]


@pytest.mark.parametrize(
    ("arrived", "status", "said"),
    [(False, 0, "unreachable"), (True, 0, "import_lost"), (True, 413, "import_too_large")],
)
def test_an_answer_without_a_cause_is_explained(arrived, status, said):
    imports = started("a")
    if arrived:
        imports.arrived()
    imports.ended(status, last_report("<html>"))
    assert imports.problems == [f"a: {said}"]


def test_a_line_that_is_still_arriving_is_passed_over():
    assert last_report('{"progress": 0.1}\n{"progress": 0.2}\n{"prog') == {"progress": 0.2}
