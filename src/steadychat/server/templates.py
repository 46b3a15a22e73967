"""The templates, in one language."""

from types import CodeType, SimpleNamespace
from typing import Any

import jinja2
from jinja2.bccache import Bucket

from steadychat.server.strings import Wordings
from steadychat.server.web import WEB


class _Compiled(jinja2.BytecodeCache):
    """Compiles each template once for all languages."""

    def __init__(self) -> None:
        self._code: dict[str, CodeType | None] = {}

    def load_bytecode(self, bucket: Bucket) -> None:
        bucket.code = self._code.get(bucket.key + bucket.checksum)

    def dump_bytecode(self, bucket: Bucket) -> None:
        self._code[bucket.key + bucket.checksum] = bucket.code


_compiled = _Compiled()


class Templates:
    def __init__(
        self, wordings: Wordings, language: str = "", takes_feedback: bool = False
    ) -> None:
        self.environment = environment = jinja2.Environment(
            loader=jinja2.FileSystemLoader(WEB / "templates"),
            bytecode_cache=_compiled,
            autoescape=True,
            auto_reload=False,
            trim_blocks=True,
            lstrip_blocks=True,
            undefined=jinja2.StrictUndefined,
        )
        wording = wordings.get(language) or wordings[wordings.default]
        environment.globals.update(t=wording.t, say=wording.say, direction=wording.direction)
        environment.globals["takes_feedback"] = takes_feedback
        self.fragments: Any = SimpleNamespace(t=wording.t, say=wording.say)
        """The macros of every template in `fragments/`, and the two functions that give words."""
        for name in environment.list_templates(filter_func=lambda n: n.startswith("fragments/")):
            vars(self.fragments).update(vars(environment.get_template(name).module))
