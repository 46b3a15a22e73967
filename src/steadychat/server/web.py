"""Where the page's templates, styles, strings, bridge and runtimes are."""

from pathlib import Path

PACKAGE = Path(__file__).parent.parent
# A wheel carries `web/` inside the package; a checkout has it at the top.
WEB = PACKAGE / "web" if (PACKAGE / "web").is_dir() else PACKAGE.parents[1] / "web"
