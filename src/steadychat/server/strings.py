"""Every word of the interface. `Chat(strings=…)` replaces any of them; {} marks a value."""

import tomllib

from steadychat.server.web import WEB

STRINGS: dict[str, str] = {
    name: text
    for path in sorted((WEB / "strings").glob("*.toml"))
    for name, text in tomllib.loads(path.read_text("utf-8")).items()
}
