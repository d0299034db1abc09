"""The libraries' names that a file gets through another file of the project, as by `from utils import *`."""

import ast
import dataclasses
import functools
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from .imports import file_of_module, imported_modules, module_path, project_folders, searches, sources_in
from .python2.syntax import readable
from .references import top_level_meaning
from .scopes import Scopes, start
from .text import module_bytes, parse


@dataclasses.dataclass(frozen=True)
class Loan:
    dotted: str  # what the name stands for; empty for one of the project's own things
    lenders_text: str  # of the file that imports it from the library
    module: str = ""  # from which the borrower imports it


Loans = Mapping[str, Loan]


def loans_to(path: Path, scopes: Scopes) -> Loans:
    """By the borrower's names. The lenders are read from disk."""
    lenders = _Lenders()
    used = {node.id for node in scopes.of_type(ast.Name)} if lenders.imports_of(scopes) else ()
    found = {name: lenders.loan(path, scopes, name, (path,)) for name in sorted(used)}
    return {name: loan for name, loan in found.items() if loan and loan.dotted}


def meanings(loans: Loans) -> dict[str, str]:
    return {name: loan.dotted for name, loan in loans.items()}


class _Lenders:
    def __init__(self) -> None:
        self.imports_of = functools.cache(_from_imports)
        self._edits_path = functools.cache(_edits_path)
        self._file = functools.cache(_own_file)
        self._text = functools.cache(lambda path: module_bytes(path).decode("utf-8-sig", "replace"))

    def loan(self, path: Path, scopes: Scopes, name: str, following: tuple[Path, ...]) -> Loan | None:
        """None if the file gets no such name from another."""
        own = [binding.node for binding in scopes.lookup(name, scopes.tree)]
        for statement, alias in self.imports_of(scopes):
            is_star, module = alias.name == "*", statement.module or ""
            if own != [alias] * (not is_star):
                continue
            lender = self._file(path, module, self._edits_path(scopes))
            if lender and lender not in following:
                found = self._lent(lender, name if is_star else alias.name, is_star, (*following, lender))
                if found:
                    return dataclasses.replace(found, module=module)
        return None

    def _lent(self, path: Path, name: str, is_star: bool, following: tuple[Path, ...]) -> Loan | None:
        text = self._text(path)
        # Most imports are of the project's own functions, and those need no parsing.
        if not is_star and re.search(rf"^(def|class) {name}\b", text, re.MULTILINE):
            return None
        if not (scopes := _scopes(text)) or (is_star and not _is_exported(scopes, name)):
            return None
        if further := self.loan(path, scopes, name, following):
            return further
        if (dotted := top_level_meaning(scopes, name)) is None:
            return None
        is_own = dotted.startswith(".") or self._file(path, dotted.partition(".")[0], False)
        return Loan("" if is_own else dotted, text)


def _from_imports(scopes: Scopes) -> list[tuple[ast.ImportFrom, ast.alias]]:
    """Those of the top level. The latest comes first, since its names hold."""
    found = (each for each in scopes.of_type(ast.ImportFrom) if scopes.scope_of(each) is scopes.tree)
    return [(each, alias) for each in sorted(found, key=start, reverse=True) for alias in each.names]


def _edits_path(scopes: Scopes) -> bool:
    attributes = scopes.of_type(ast.Attribute)
    return any(each.attr == "path" and getattr(each.value, "id", "") == "sys" for each in attributes)


def _is_exported(scopes: Scopes, name: str) -> bool:
    lists = [scopes.statement_of(each.node) for each in scopes.lookup("__all__", scopes.tree)]
    listed = (getattr(node, "value", None) for each in lists for node in ast.walk(each))
    return name in listed if lists else not name.startswith("_")


def _own_file(importer: Path, module: str, edits_path: bool) -> Path | None:
    real = Path(os.path.realpath(importer))
    top, name = list(project_folders(real))[-1], module.rpartition(".")[2]

    def is_own(found: str) -> bool:
        return bool(file_of_module(found)) and Path(found).is_relative_to(top)

    def elsewhere(stem: str) -> Iterable[str]:
        others = (each for search in searches(real.parent) for each in _sources(*search))
        return (str(module_path(each)) for each in others if each.name == f"{stem}.py")

    found = imported_modules(importer, [module], is_own, elsewhere if edits_path else None)
    return next((file_of_module(each) for each in found if Path(each).name == name), None)


@functools.lru_cache(64)  # or each of a project's files would list them all
def _sources(folder: Path, is_deep: bool) -> list[Path]:
    return list(sources_in(folder, is_deep))


@functools.lru_cache(256)
def _scopes(text: str) -> Scopes | None:
    try:
        return Scopes(parse(readable(text)))
    except (SyntaxError, ValueError, RecursionError):  # whoever reads that file for itself reports it
        return None
