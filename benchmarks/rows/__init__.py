"""Every row, by the name that the command takes."""

from benchmarks.rows import opening, operations, scale, scrolling, streaming

FAMILIES = opening, streaming, scrolling, scale, operations
ROWS = {row.name: row for family in FAMILIES for row in family.ROWS}
