"""The templates, in one language."""

from collections.abc import Mapping
from types import SimpleNamespace
from typing import Any

import jinja2

from steadychat.server.web import WEB


class Templates:
    def __init__(self, wording: Mapping[str, str]) -> None:
        self.environment = environment = jinja2.Environment(
            loader=jinja2.FileSystemLoader(WEB / "templates"),
            autoescape=True,
            auto_reload=False,
            trim_blocks=True,
            lstrip_blocks=True,
            undefined=jinja2.StrictUndefined,
        )
        environment.globals["t"] = lambda name, *values: wording[name].format(*values)
        self.fragments: Any = SimpleNamespace()
        """The macros of every template in `fragments/`."""
        for name in environment.list_templates(filter_func=lambda n: n.startswith("fragments/")):
            vars(self.fragments).update(vars(environment.get_template(name).module))
