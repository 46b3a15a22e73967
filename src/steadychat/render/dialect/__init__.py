"""Where the Markdown that models and people write departs from CommonMark.

The parser has no switch for these rules, so the text is prepared for it: what it must not take for
syntax is masked, and unmasked in what it returns. Preparing adds and removes no line.

| Module | Rules for |
| --- | --- |
| `blocks` | fences inside fences, lists indented too little, tables, sums, false quotes |
| `inline` | code spans, paths, stars, tildes, HTML, links, bare addresses |
| `emphasis` | which stars and underscores, though the parser paired them, are code |
| `formulas` | which dollars and backslashes delimit maths |
| `definitions` | which `[name]: …` lines define a link or a note |
| `masks` | the characters that all of these use |
"""

from steadychat.render.dialect.blocks import prepare, unbroken
from steadychat.render.dialect.definitions import Definitions

__all__ = ["Definitions", "prepare", "unbroken"]
