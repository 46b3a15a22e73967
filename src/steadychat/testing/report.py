"""What a failure leaves behind: a report, and its faults, frames, plot and screenshots."""

import json
import re
from collections.abc import Iterable, Sequence
from os import environ
from pathlib import Path
from tempfile import mkdtemp

from steadychat.testing.faults import Fault
from steadychat.testing.frames import Frame
from steadychat.testing.plot import around, plot
from steadychat.testing.verdicts import RULES, Shot, Trial, Verdict, captures, html

FAILURES = Path("steadychat-failures")


class Unsteady(AssertionError):
    """The page broke a rule. `folder` holds the evidence for the first of the `faults`."""

    def __init__(self, faults: Sequence[Fault], folder: Path) -> None:
        more = [f"and {len(faults) - 5} more"] if len(faults) > 5 else []
        super().__init__(
            "\n".join([*map(str, faults[:5]), *more, f"Evidence: {folder / 'report.html'}"])
        )
        self.faults = faults
        self.folder = folder


def check(
    frames: Sequence[Frame],
    faults: Iterable[Fault],
    *,
    shots: Sequence[Shot] = (),
    failures: Path = FAILURES,
) -> None:
    """Raise `Unsteady` if there is a fault, after saving the evidence under `failures`."""
    __tracebackhide__ = True
    if not any(frame["count"] for frame in frames):
        raise AssertionError("Nothing was checked: no painted frame had the scroller and a bubble")
    found = sorted(faults, key=lambda fault: fault.frame)
    if not found:
        return
    failures.mkdir(parents=True, exist_ok=True)
    test = environ.get("PYTEST_CURRENT_TEST", "").rpartition("::")[2].rpartition(" ")[0]
    name = re.sub(r"\W+", "-", f"{test[:80]} {found[0].kind} ").lstrip("-")
    folder = Path(mkdtemp(prefix=name, dir=failures)).resolve()
    shown = around(frames, found[0])
    (folder / "faults.txt").write_text("".join(f"{fault}\n" for fault in found), encoding="utf-8")
    (folder / "frames.json").write_text(json.dumps({n: frames[n] for n in shown}, indent=1))
    (folder / "plot.svg").write_text(plot(frames, found[0]), encoding="utf-8")
    for name, image in captures(shots, frames[found[0].frame]).items():
        (folder / f"{name}.jpg").write_bytes(image)
    verdicts = [
        Verdict(rule, "failed", faults=broken, frames=frames, shots=shots)
        for rule, kinds in RULES.items()
        if (broken := [fault for fault in found if fault.kind in kinds])
    ]
    report = html(test or "A watched page", [Trial("test", verdicts=verdicts)])
    (folder / "report.html").write_text(report, encoding="utf-8")
    raise Unsteady(found, folder)
