"""Finds in the source every message that a reader may be shown: a sentence in a string literal.

Run it with Python to list what a translation lacks.
"""

import ast
import re
import sys
from functools import cache
from pathlib import Path

import steadychat
from steadychat import demo
from steadychat.server.strings import STRINGS, translation

PACKAGE = Path(steadychat.__file__).parent
SENTENCE = re.compile(r"(?:[A-Z`]|\{\}).* .*(?:[.?…]|: \{\}|\. \{\})|[A-Z]\w+…", re.DOTALL)
CLAUSE = re.compile(r"[a-z{].*[a-z] .*[a-z].*")
CLAUSE_MODULES = ("transfer/", "store/archive")
"""An import's reasons are clauses, which follow the name of what was left out."""
UNTRANSLATED_STRINGS = {"language", "notice"}
NOT_MESSAGES = {"sillytavern lines", "the rest"}
# What the search below misses. An import puts most of these together from a number and a word.
UNFOUND = [
    *(f"{{}} {unit}{s}:" for unit in ("message", "attachment", "piece") for s in ("", "s")),
    *("conversation {}:", "record {}:", "The file"),
    *("Send a JSON object, as application/json", demo.LABEL),
]
# Modules and calls whose sentences are for a programmer, an operator or a model.
OTHER_MODULES = (
    *("browser/", "core/", "demo/", "testing/", "cli/", "store/migrat"),
    *("server/arguments", "server/branding", "server/given", "server/packages"),
    *("server/settings", "store/engine", "memory/summary", "memory/steps", "agents/turns"),
)
OTHER_CALLS = re.compile(r"log\.\w+|(Attribute|Import|Runtime|Type|Value)Error|Query|Field")


@cache
def messages():
    """Each in English, with {} for its values, and the module that it is in."""
    return {
        text: name
        for path in sorted(PACKAGE.rglob("*.py"))
        if not (name := path.relative_to(PACKAGE).as_posix()).startswith(OTHER_MODULES)
        for text in found_in(path.read_text("utf-8"), name.startswith(CLAUSE_MODULES))
    }


def found_in(source, clauses=False):
    return [
        text
        for text in _literals(ast.parse(source))
        if SENTENCE.fullmatch(text) or (clauses and CLAUSE.fullmatch(text))
        if re.search("[a-z]{2}", text) and "\n" not in text and text not in NOT_MESSAGES
    ]


def _literals(node):
    match node:
        case ast.Expr(ast.Constant()):  # A docstring.
            pass
        case ast.Call(function) if OTHER_CALLS.fullmatch(ast.unparse(function)):
            pass
        case ast.Constant(str(text)):
            yield re.sub(r"\{\w*(:[^{}]*)?\}", "{}", text)
        case ast.JoinedStr(pieces):
            yield "".join(p.value if isinstance(p, ast.Constant) else "{}" for p in pieces)
        case _:
            for child in ast.iter_child_nodes(node):
                yield from _literals(child)


def needed():
    return (STRINGS.keys() - UNTRANSLATED_STRINGS) | messages().keys() | set(UNFOUND)


if __name__ == "__main__":
    for key in sorted(needed() - translation(sys.argv[1]).keys()):
        print(repr(key), "=", repr(STRINGS.get(key, key)))
