"""A page extension with one widget, for the row that looks for leaks."""


def counter(widget):
    def add(_):
        widget.state["count"] = widget.state.get("count", 0) + 1
        counter(widget)

    rows = [widget.make("li", row, on_click=add) for row in widget.props]
    widget.show(widget.make("b", widget.state.get("count", 0)), widget.make("ul", rows))


WIDGETS = {"counter": counter}
