"""What our modules define and import."""

import ast
import functools
import importlib.util
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ....old_apis.recorded import below, join
from ....old_apis.renames import KEPT
from .snippets import Snippet

OURS = KEPT.partition(".")[0]
REGISTRY = f"{KEPT}.registry"
WHOLE_MODULES = ("hparams", "mnist", "scikit_learn")
_TOP = Path(__file__).parents[4]


class NotCopyableError(Exception):
    """A part leans on something that a copy cannot have."""


class Place(NamedTuple):
    """A name at the top of one of our modules."""

    module: str
    name: str


def _file_of(module: str) -> Path | None:
    path = _TOP.joinpath(*module.split("."))
    return next((file for file in (path / "__init__.py", path.with_suffix(".py")) if file.is_file()), None)


def is_module(dotted: str) -> bool:
    """Also where the file system would take `HParams` for hparams.py."""
    return below(dotted, OURS) is not None and dotted.islower() and _file_of(dotted) is not None


class Module:
    def __init__(self, name: str) -> None:
        file = _file_of(name)
        assert file
        self.name, self.snippet = name, Snippet(file.read_text(encoding="utf-8"))
        self._package = name if file.stem == "__init__" else name.rpartition(".")[0]
        self.imports: dict[str, str] = {"keras": "keras"}  # for `self._keras`
        self.statements: dict[str, list[ast.stmt]] = {}
        self.members: set[str] = set()  # the imports that have `from`
        for statement in self.snippet.tree.body:
            if isinstance(statement, ast.Import | ast.ImportFrom):
                self._note(statement)
            for defined in names_defined_by(statement):
                self.statements.setdefault(defined, []).append(statement)

    def _note(self, statement: ast.Import | ast.ImportFrom) -> None:
        for alias in statement.names:
            name, dotted = alias.asname or alias.name.partition(".")[0], alias.name
            if isinstance(statement, ast.ImportFrom):
                relative = "." * statement.level + (statement.module or "")
                dotted = join(importlib.util.resolve_name(relative, self._package), alias.name)
                self.members.add(name)
            self.imports[name] = dotted

    def declaration(self, decorator: ast.expr) -> str | None:
        """Which of the registry's decorators this is, if any."""
        first, _, rest = ast.unparse(getattr(decorator, "func", decorator)).partition(".")
        return below(join(self.imports.get(first, ""), rest), REGISTRY)


def names_defined_by(statement: ast.stmt) -> Iterator[str]:
    """An assignment to an attribute is a part of its owner's definition."""
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        yield statement.name
    elif isinstance(statement, ast.Assign | ast.AnnAssign):
        targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
        yield from (node.id for target in targets for node in ast.walk(target) if isinstance(node, ast.Name))


module = functools.cache(Module)


@functools.cache
def parts() -> dict[str, Place]:
    """Those that `kept` offers by name."""
    files = sorted(_TOP.joinpath(*KEPT.split(".")).rglob("[!_]*.py"))
    modules = (module(".".join(file.relative_to(_TOP).with_suffix("").parts)) for file in files)
    return {
        name: Place(found.name, name)
        for found in modules
        for name, statements in found.statements.items()
        if any(map(found.declaration, getattr(statements[0], "decorator_list", ())))
    }


@functools.cache
def offered_by(package: str) -> dict[str, Place]:
    """All that a script may name in `kept` or `python2`. A copy has each under the same name."""
    if package != KEPT:
        found = {name: locate(join(package, name)) for name in module(package).members}
        return {name: located[0] for name, located in found.items() if located}
    homes = (module(join(KEPT, name)) for name in WHOLE_MODULES)
    names = {name: Place(home.name, name) for home in homes for name in home.statements if name[0] != "_"}
    return names | parts()


def locate(dotted: str) -> tuple[Place, str] | None:
    """Where a dotted name of ours is defined, and the attributes that follow. None for a module."""
    home, *rest = dotted.split(".")
    while rest:
        name, found = rest.pop(0), module(home)
        if home == KEPT and name in parts():
            return parts()[name], join(*rest)
        if name in found.statements:
            return Place(home, name), join(*rest)
        imported = found.imports.get(name, "")
        if below(imported, OURS) and imported != join(home, name):
            return locate(join(imported, *rest))
        home = join(home, name)
        if not is_module(home):
            break
    return None
