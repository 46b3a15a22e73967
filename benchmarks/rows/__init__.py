"""Every row, by the name that the command takes."""

from benchmarks.rows import opening, scrolling, streaming

ROWS = {row.name: row for family in (opening, streaming, scrolling) for row in family.ROWS}
