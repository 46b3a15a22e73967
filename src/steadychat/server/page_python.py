"""The page's Python as it is sent: in bundles, without what only a reader or a type checker needs.

Taking out the annotations also lets the source use `typing`, which MicroPython lacks.
"""

import ast
import gc
import threading
from collections.abc import Iterable
from functools import cache

from steadychat.server.web import PACKAGE

TYPING_BASES = {"Protocol", "TypedDict"}
_parsing = threading.Lock()


def bundle(modules: Iterable[str]) -> dict[str, str]:
    """These modules and all of ours that they import, as paths and their text."""
    files = {"steadychat/__init__.py": ""}
    waiting = list(modules)
    while waiting:
        module = waiting.pop()
        name = next((n for n in (module, f"{module}.__init__") if n in sources()), None)
        if name and (path := name.replace(".", "/") + ".py") not in files:
            files[path], imports = _stripped(name)
            waiting += [*imports, module.rpartition(".")[0]]
    return files


@cache
def sources() -> dict[str, str]:
    """The text of every module that a page may load, by name."""
    paths = sorted([*(PACKAGE / "browser").rglob("*.py"), *(PACKAGE / "core").glob("*.py")])
    names = (".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts) for path in paths)
    return {name: path.read_text("utf-8") for name, path in zip(names, paths, strict=True)}


def _parse(source: str) -> ast.Module:
    """Python 3.11 raises SystemError if a collection lets another thread parse in mid-parse."""
    with _parsing:
        collecting = gc.isenabled()
        gc.disable()
        try:
            return ast.parse(source)
        finally:
            if collecting:
                gc.enable()


@cache
def _stripped(name: str) -> tuple[str, list[str]]:
    tree = _WithoutTypes().visit(_parse(sources()[name]))
    used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    used |= {str(n.value) for n in ast.walk(tree) if isinstance(n, ast.Constant)}  # For `__all__`.
    imports: list[str] = []
    for node in tree.body:
        if isinstance(node, ast.ImportFrom):
            node.names = [alias for alias in node.names if (alias.asname or alias.name) in used]
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom):
            for alias in node.names:
                imports += [str(node.module), f"{node.module}.{alias.name}"]
    tree.body = [n for n in tree.body if not isinstance(n, ast.ImportFrom) or n.names]
    return ast.unparse(ast.fix_missing_locations(tree)), imports


class _WithoutTypes(ast.NodeTransformer):
    def generic_visit(self, node: ast.AST) -> ast.AST:
        super().generic_visit(node)
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            node.returns = None
        if getattr(node, "body", None) == []:
            node.body = [ast.Pass()]  # type: ignore[attr-defined]
        return node

    def visit_arg(self, node: ast.arg) -> ast.arg:
        return ast.arg(node.arg)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.Assign | None:
        return ast.Assign([node.target], self.visit(node.value)) if node.value else None

    def visit_Expr(self, node: ast.Expr) -> ast.AST | None:
        return None if isinstance(node.value, ast.Constant) else self.generic_visit(node)

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.AST | None:
        only_a_type = TYPING_BASES & {ast.unparse(base) for base in node.bases}
        return None if only_a_type else self.generic_visit(node)
