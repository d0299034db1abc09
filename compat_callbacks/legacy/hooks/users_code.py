"""The source of the user's program, as far as it can be known before it has run."""

import ast
import linecache
import sys
from collections.abc import Iterator, Mapping, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from typing import Any

from ...internals.frames import is_users, stack
from ...old_apis.recorded import join
from ...sources.text import parse


def loaded_files() -> dict[str, Mapping[str, Any]]:
    """Each file or notebook cell of the user's that has begun to run, with its module's names."""
    modules = [vars(module) for module in list(sys.modules.values()) if type(module) is type(sys)]
    files: dict[str, Mapping[str, Any]] = {
        names["__file__"]: names
        for names in modules
        if str(names.get("__file__")).endswith(".py") and is_users(names)
    }
    files |= {frame.f_code.co_filename: frame.f_globals for frame in stack() if is_users(frame.f_globals)}
    cells = [place for place in list(linecache.cache) if ".ipynb, cell " in place.lower()]
    return {**dict.fromkeys(cells, vars(sys.modules["__main__"])), **files}


def text_of(file: str) -> str:
    return "".join(linecache.getlines(file))


def trees() -> dict[str, ast.Module]:
    """The loaded files, and those of the user's that they import, however indirectly."""
    pending = [(file, names.get("__package__") or "") for file, names in loaded_files().items()]
    found: dict[str, ast.Module] = {}
    asked: set[str] = set()
    while pending:
        file, package = pending.pop(0)
        if file in found:
            continue
        try:
            found[file] = parse(text_of(file))
        except (SyntaxError, ValueError):  # Python reports it, if the program does import this file
            continue
        for name in sorted(set(_imported(found[file], package)) - asked):
            asked.add(name)
            pending += [(spec.origin, spec.parent or "") for spec in users_modules(name) if spec.origin]
    return found


def _imported(tree: ast.Module, package: str) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            start = package.rsplit(".", node.level - 1)[0] if node.level else ""
            yield from (join(start, node.module or "", alias.name) for alias in node.names)


def users_modules(dotted: str) -> Iterator[ModuleSpec]:
    """The module and its packages. `importlib.util.find_spec` would run the packages."""
    name = ""
    folders: Sequence[str] = sys.path
    for part in dotted.split("."):
        name = join(name, part)
        # By its last part, since a namespace package would look for its parent in `sys.modules`.
        if (found := PathFinder.find_spec(part, folders)) is None:
            return
        folders = list(found.submodule_search_locations or ())
        spec = ModuleSpec(name, None, origin=found.origin, is_package=bool(folders))
        if not is_users({"__name__": name, "__spec__": spec, "__file__": found.origin or folders[0]}):
            return
        if str(found.origin).endswith(".py"):
            yield spec
