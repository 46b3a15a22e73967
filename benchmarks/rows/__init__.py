"""Every row, by the name that the command takes."""

from benchmarks.rows import (
    agents,
    contention,
    exchanging,
    library,
    manuscript,
    opening,
    operations,
    reading,
    recall,
    revising,
    scale,
    scrolling,
    streaming,
)

FAMILIES = (
    opening,
    agents,
    streaming,
    scrolling,
    scale,
    operations,
    library,
    exchanging,
    manuscript,
    reading,
    recall,
    revising,
    contention,
)
ROWS = {row.name: row for family in FAMILIES for row in family.ROWS}
