"""What the page knows of the files that it imports, one after another.

| Phase | Means | Leaving the page |
| --- | --- | --- |
| IDLE | nothing is under way | is safe |
| UPLOADING | the first file is being sent | loses it, and those that wait |
| IMPORTING | the server has it, and goes on by itself | loses only those that wait |
"""

import json
from collections.abc import Callable
from typing import Any

IDLE, UPLOADING, IMPORTING = "idle", "uploading", "importing"


def last_report(answer: str) -> dict[str, Any]:
    """The last whole line of an answer, which may still be arriving."""
    for line in reversed(answer.split("\n")[-2:]):
        try:
            report = json.loads(line)
        except ValueError:
            continue
        return report if isinstance(report, dict) else {}
    return {}


class Imports:
    """`t` gives the interface's words."""

    def __init__(self, t: Callable[..., str]) -> None:
        self._t = t
        self.start([])

    def start(self, names: list[str]) -> None:
        self.names = names
        """The file that is under way, and those that wait."""
        self.results: list[str] = []
        self.problems: list[str] = []
        self.session_id = ""
        self._begin_next()

    def uploaded(self, share: float) -> None:
        self.progress = share

    def arrived(self) -> None:
        self.phase, self.progress = IMPORTING, 0.0

    def reported(self, report: dict[str, Any]) -> None:
        if "progress" in report:
            self.phase, self.progress = IMPORTING, report["progress"]
            self.names[0] = report["name"] or self.names[0]

    def ended(self, status: int, report: dict[str, Any]) -> None:
        """`status` is 0 if the connection was lost."""
        self.reported(report)
        t, name = self._t, self.names.pop(0)
        if report.get("done"):
            lines = [t("imported", report["conversations"], report["added"])]
            if report["set_aside"]:
                lines.append(t("imported_aside", report["set_aside"]))
            if report["skipped"]:
                lines += [t("skipped", report["skipped"])] + report["reasons"]
            self.results.append(name + ": " + "\n".join(lines))
            self.session_id = report["session_id"] or self.session_id
            problem = report["error"]
        elif self.phase == IMPORTING and status in (0, 200, 404, 502, 504):
            problem = t("import_lost")
        elif status == 413:  # A proxy's answer has no `detail`.
            problem = report.get("detail") or t("import_too_large")
        else:
            problem = report.get("detail") or (
                t("server_error", status) if status else t("unreachable")
            )
        if problem:
            self.problems.append(name + ": " + problem)
        self._begin_next()

    @property
    def leaving_loses_files(self) -> bool:
        return self.phase == UPLOADING or len(self.names) > 1

    @property
    def headline(self) -> str:
        if self.phase != IDLE:
            return self._t(self.phase) + " " + self.names[0]
        return self._t("import_failed" if self.problems else "import_finished")

    @property
    def status(self) -> str:
        if self.phase == IDLE:
            return "\n\n".join(self.results)
        advice = self._t("import_stay" if self.leaving_loses_files else "import_may_leave")
        return "\n\n".join([self.headline + "\n" + advice] + self.results)

    def _begin_next(self) -> None:
        self.phase, self.progress = UPLOADING if self.names else IDLE, 0.0
