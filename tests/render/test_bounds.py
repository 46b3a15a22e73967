"""Text of ordinary size that sends a library into exponential time. A failure here is a hang."""

import subprocess
import sys

OPENERS = [
    *["(", "[", r"\{", r"\langle ", r"\lvert ", r"\lfloor ", "⟨", "[a,b[", r"\bra{a}", "(x^)"],
    *[r"\ket x", r"\pmod x", r"\braket x", r"(\text{)}", "{(}", "[0m[31m"],
]


def test_brackets_that_nothing_closes_are_typeset_at_once():
    # In a process of its own, since nothing can interrupt math-core.
    script = f"""
from steadychat.render import to_html
for unit in {OPENERS!a}:
    for around in ("%s", r"\\frac{{%s}}{{2}}", r"\\left(%s\\right)"):
        assert "<math" in to_html("$$x" + around % (unit * 60) + "$$"), unit
"""
    subprocess.run([sys.executable, "-c", script], check=True, timeout=60)
