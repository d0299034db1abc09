"""Has a script import the project's own modules, under the names that it gave to ours."""

import ast
from collections.abc import Mapping
from dataclasses import dataclass

from ...old_apis.recorded import below, join
from ...sources.references import Reference
from ...sources.scopes import Import, imported_name
from ..editing import edits
from ..editing.findings import Fix, import_statement
from ..source.script import Script
from .copies import Kind, kind_of
from .copying.sources import OURS, is_module, locate
from .uses import place_of


@dataclass(frozen=True)
class Target:
    name: str
    way: str | None  # to its folder, if that must be put on the path


class Importing:
    """A kind without a target has no module, as nothing of it is needed."""

    def __init__(self, script: Script, targets: Mapping[Kind, Target], is_notebook: bool) -> None:
        self._script, self._targets, self._is_notebook = script, targets, is_notebook
        self._fix = Fix(script)
        self._written: set[str] = set()
        self._whole = [found for found in script.references if found.head == OURS]
        imported = {dotted.partition(".")[0] for _, _, dotted in script.imports()}
        self._ways = {target.way for target in targets.values() if target.name in imported}

    def edits(self) -> list[edits.Edit]:
        for reference in self._whole:
            self._respell(reference)
        ours = (
            statement for statement, _, dotted in self._script.imports() if below(dotted, OURS) is not None
        )
        for statement in dict.fromkeys(ours):
            self._change(statement)
        return self._fix.edits

    def _alias(self, kind: Kind) -> str:
        known = (each for each in self._script.scopes.imports if each.imported == kind.package)
        return next((each.name for each in known), self._fix.free_name(kind.name))

    def _respell(self, reference: Reference) -> None:
        """One that starts with the package's name."""
        kind, found = kind_of(reference.dotted), place_of(reference.dotted) and locate(reference.dotted)
        if kind in self._targets and kind and found:
            self._fix.replace(reference.node, join(self._alias(kind), found[0].name, found[1]))

    def _change(self, statement: Import) -> None:
        dropped, added = [], list[str]()
        members: dict[str, list[str]] = {}
        for index, alias in enumerate(statement.names):
            dotted = imported_name(statement, alias)
            kind, name = kind_of(dotted), alias.asname or alias.name
            if below(dotted, OURS) is not None and isinstance(statement, ast.Import) and not alias.asname:
                kinds = [kind_of(each.dotted) for each in self._whole if place_of(each.dotted)]
                for each in filter(None, dict.fromkeys([kind, *kinds])):
                    added += self._module(statement, each, self._alias(each))
                if not all(place_of(each.dotted) for each in self._whole):
                    continue
            elif kind and is_module(dotted) and alias.name != "*" and self._is_only_looked_into(alias):
                added += self._module(statement, kind, name)
            elif kind in self._targets and kind and (place := place_of(dotted)):
                self._reach(statement, self._targets[kind])
                spelling = place.name + f" as {name}" * (name != place.name)
                members.setdefault(self._targets[kind].name, []).append(spelling)
            elif below(dotted, OURS) is None or self._uses(alias) or alias.name == "*":
                continue
            dropped.append(index)
        added += [f"from {module} import {', '.join(names)}" for module, names in members.items()]
        if dropped or added:
            self._fix.edits.append(edits.ChangeImport(statement, None, tuple(dropped), tuple(added)))

    def _uses(self, alias: ast.alias) -> list[Reference]:
        return [each for each in self._script.references if each.binding and each.binding.node is alias]

    def _is_only_looked_into(self, alias: ast.alias) -> bool:
        """As by `kept.Adam`. What `getattr(kept, name)` needs cannot be known."""
        return all(place_of(each.dotted) for each in self._uses(alias))

    def _module(self, statement: Import, kind: Kind, name: str) -> list[str]:
        if not (target := self._targets.get(kind)):
            return []
        line = import_statement(target.name, name)
        if line in self._written or any(ast.unparse(each) == line for each in self._above(statement)):
            return []
        self._reach(statement, target)
        self._written.update([line] if statement.col_offset == 0 else [])
        return [line]

    def _above(self, statement: Import) -> list[ast.stmt]:
        return [each for each in self._script.tree.body if each.lineno < statement.lineno]

    def _reach(self, statement: Import, target: Target) -> None:
        if target.way is None or target.way in self._ways:
            return
        self._ways.update([target.way] if statement.col_offset == 0 else [])
        append, folder = self._fix.spell("sys.path.append", statement), self._script.literal(target.way)
        if not self._is_notebook:
            path = self._fix.spell("os.path", statement)
            own = f"{path}.dirname({path}.abspath(__file__))"
            folder = own if target.way == "." else f"{path}.join({own}, {folder})"
        self._fix.insert_before(statement, f"{append}({folder})  # where {target.name}.py is")
