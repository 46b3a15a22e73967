"""Runs in the browser: a form whose answers become the reader's next message."""

from steadychat.browser.extension import notify

CSS = """
.booking { display: grid; gap: 0.75rem; max-width: 20rem; margin: 0; padding: 4px; border: 0 }
.booking label { display: grid; gap: 0.25rem }
.booking:disabled { opacity: 0.6 }
"""


def form(widget):
    make, answers = widget.make, widget.state.setdefault("answers", {})
    controls = {}

    def remember(event):
        for label, control in controls.items():
            answers[label] = control.value
        widget.save()

    def submit(event):
        lines = [f"{field['label']}: {controls[field['label']].value}" for field in fields]
        if widget.send("\n".join(lines)):
            widget.state["sent"] = group.disabled = True
            remember(event)
        else:
            notify("Wait for the reply to end, then send the form.")

    def row(field):
        label, choices = field["label"], field.get("choices")
        if choices:
            options = [make("option", choice) for choice in choices]
            controls[label] = make("select", options, value=answers.get(label, choices[0]))
        else:
            controls[label] = make("input", value=answers.get(label, ""), required=True)
        return make("label", label, controls[label])

    fields = widget.props["fields"]
    group = make(
        "fieldset",
        [row(field) for field in fields],
        make("button", "Answer", class_="primary"),
        disabled=widget.state.get("sent"),
        class_="booking",
    )
    widget.show(make("form", group, on_change=remember, on_submit=submit))


WIDGETS = {"form": form}
