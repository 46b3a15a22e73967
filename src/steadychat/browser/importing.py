"""The import dialog. Only XMLHttpRequest reports an upload's progress in every browser."""

import json

import js

from steadychat.browser import api
from steadychat.browser.dialog import Dialog
from steadychat.browser.dom import find, listen, t

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


class Importing(Dialog):
    def __init__(self, on_imported: "Callable[[], None]") -> None:
        super().__init__("import")
        self._on_imported = on_imported
        self._picker, self._bar = find("input", self.element), find("progress", self.element)
        self._status, self._link = find('[role="status"]', self.element), find("a", self.element)
        self._files: list[Any] = []
        self._results: list[str] = []
        self._problems: list[str] = []
        self._upload = js.XMLHttpRequest.new()
        listen(self._picker, "change", self._picked)
        listen(self._upload.upload, "progress", self._uploading)
        listen(self._upload, "progress", self._importing)
        listen(self._upload, "loadend", self._ended)

    def _picked(self, _: object) -> None:
        files = self._picker.files
        self._files = [files.item(index) for index in range(files.length)]
        self._results, self._problems = [], []
        self._next()

    def _next(self) -> None:
        self._picker.disabled, self._bar.hidden = bool(self._files), not self._files
        self._status.textContent = "\n".join(self._results)
        self.complain("\n".join(self._problems))
        if self._files:
            self._upload.open("POST", api.url("import"))
            self._upload.send(self._files[0])
        else:
            self._picker.value = ""
            self._on_imported()

    def _uploading(self, event: "Any") -> None:
        self._progress("uploading", event.loaded / max(event.total, 1))

    def _importing(self, _: object) -> None:
        self._progress("importing", self._report().get("progress", 0))

    def _progress(self, phase: str, fraction: float) -> None:
        self._bar.value = fraction
        if self._status.textContent != t(phase):
            self._status.textContent = t(phase)

    def _report(self) -> "Any":
        """The last whole line of the answer so far."""
        for line in reversed(self._upload.responseText.split("\n")[-2:]):
            try:
                return json.loads(line)
            except ValueError:
                pass
        return {}

    def _ended(self, _: object) -> None:
        name, report = self._files.pop(0).name, self._report()
        if report.get("conversations") or report.get("skipped"):
            self._results.append(
                name + ": " + t("imported", report["conversations"], report["added"])
            )
            if report["set_aside"]:
                self._results.append(t("imported_aside", report["set_aside"]))
            if report["skipped"]:
                self._results += [t("skipped", report["skipped"])] + report["reasons"]
            if report["session_id"]:
                self._link.href, self._link.hidden = report["session_id"], False
        if report.get("error") or not report.get("done"):
            problem = report.get("error") or report.get("detail") or t("unreachable")
            self._problems.append(name + ": " + problem)
        self._next()
