"""The demo's widget. This file runs in the reader's browser."""

TYPE_CHECKING = False  # MicroPython has no `typing`.
if TYPE_CHECKING:
    from typing import Any


def voyage(widget: "Any") -> None:
    miles, make = widget.props["miles"], widget.make
    result = make("output")

    def describe() -> None:
        knots = int(slider.value)
        result.textContent = f"At {knots} knots, {miles} miles take {miles / knots:.1f} hours."

    def remember(event: "Any") -> None:
        widget.state["knots"] = int(slider.value)
        widget.save()

    slider = make(
        "input",
        type="range",
        min=2,
        max=12,
        value=widget.state.get("knots", 5),
        style="display: block; width: min(100%, 20rem); padding: 0.5rem 0",
        on_input=lambda event: describe(),
        on_change=remember,
    )
    describe()
    widget.show(make("label", "The ship's speed", slider), result)


WIDGETS = {"voyage": voyage}
