"""Runs in the browser: a table to sort and filter, which asks nothing of the server."""

CELL = "padding: 0.375rem 1rem 0.375rem 0; text-align: start; border-bottom: 1px solid var(--line)"


def table(widget):
    make, view = widget.make, {"column": None, "descending": False}

    def fill(event=None):
        wanted, column = search.value.lower(), view["column"]
        rows = [row for row in widget.props["rows"] if any(wanted in str(c).lower() for c in row)]
        if column is not None:
            rows.sort(key=lambda row: row[column], reverse=view["descending"])
        body.replaceChildren(
            *[make("tr", [make("td", cell, style=CELL) for cell in row]) for row in rows]
        )

    def heading(column, title):
        def sort(event):
            view["descending"] = view["column"] == column and not view["descending"]
            view["column"] = column
            for cell in headings:
                cell.removeAttribute("aria-sort")
            order = "descending" if view["descending"] else "ascending"
            headings[column].setAttribute("aria-sort", order)
            fill()

        return make("th", make("button", title, on_click=sort), style=CELL)

    headings = [heading(column, title) for column, title in enumerate(widget.props["columns"])]
    search = make("input", type="search", placeholder="Filter", aria_label="Filter", on_input=fill)
    body = make("tbody")
    fill()
    head = make("thead", make("tr", headings))
    widget.show(search, make("table", head, body, style="width: 100%; border-collapse: collapse"))


WIDGETS = {"table": table}
