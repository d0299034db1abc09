"""Moves names to new homes: imports where that is enough, and otherwise each use."""

import ast
import collections
import dataclasses
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass

from ...old_apis import idioms
from ...old_apis.idioms import Idiom
from ...old_apis.recorded import join
from ...sources.references import Reference
from ...sources.scopes import Binding, Import, imported_name
from ..source.script import Script
from . import edits
from .findings import Finding, Fix, import_statement, report


@dataclass(frozen=True)
class Move:
    target: str | None  # None if the name is gone
    idiom: Idiom
    message: str
    keeps_import: bool = True  # otherwise the import goes, and each use spells the target out
    once: bool = False  # one finding stands for all uses


Mover = Callable[[str], Move | None]


def relocate(
    script: Script, mover: Mover, skipped: Collection[ast.AST] = (), stuck: Collection[ast.AST] = ()
) -> Iterator[Finding]:
    """`mover` is asked about every dotted name, and answers None for one that stays.

    Other rules deal with the `skipped` uses by rewriting them, and with the `stuck` ones by reporting them.
    """
    relocation = _Relocation(script, mover, skipped, stuck)
    yield from relocation.import_findings()
    yield from relocation.reference_findings()


class _Relocation:
    def __init__(
        self, script: Script, mover: Mover, skipped: Collection[ast.AST], stuck: Collection[ast.AST]
    ) -> None:
        self._script, self._mover = script, mover
        self._references = [
            found for found in script.references if found.node not in skipped and found.node not in stuck
        ]
        self._stuck = {found.binding for found in script.references if found.node in stuck and not found.tail}
        self._bindings = {binding.node: binding for binding in script.scopes.imports}
        self._moves = {
            alias: move
            for statement, alias, dotted in script.imports()
            # A script that tries an import is prepared for the name to be gone.
            if (move := mover(dotted)) and (move.target or not isinstance(script.parent(statement), ast.Try))
        }
        self._moved: dict[Binding, str | None] = {}
        for alias, move in self._moves.items():
            if (binding := self._bindings.get(alias)) and binding not in self._stuck:
                self._plan(binding, move)

    def _destination(self, dotted: str) -> str | None:
        move = self._mover(dotted)
        return move.target if move else dotted

    def _plan(self, binding: Binding, move: Move) -> None:
        assert isinstance(binding.node, ast.alias) and binding.imported
        namesakes = [other for other in self._bindings.values() if other.name == binding.name]
        uses = [found for found in self._references if found.binding in namesakes]
        if "." in binding.node.name and not binding.node.asname:  # `import keras.layers` binds `keras`
            self._moved[binding] = self._destination(binding.imported)
        elif not (move.target and move.keeps_import) and all(self._destination(use.dotted) for use in uses):
            self._moved[binding] = None
        elif move.target and move.keeps_import:
            self._moved[binding] = move.target

    def import_findings(self) -> Iterator[Finding]:
        made: set[str] = set()
        for statement in dict.fromkeys(self._script.parent(alias) for alias in self._moves):
            assert isinstance(statement, Import)
            fix = Fix(self._script)
            fix.edits.append(self._changed_import(statement, made if statement.col_offset == 0 else set()))
            for alias in statement.names:
                if move := self._moves.get(alias):
                    is_done = self._bindings.get(alias) in self._moved or (alias.name == "*" and move.target)
                    if is_done:
                        yield fix.finding(move.idiom, alias, move.message)
                    else:
                        stays = f"`{alias.name}` is gone: port its uses that are listed, and drop this import"
                        yield report(move.idiom, alias, stays if move.target else move.message)

    def _changed_import(self, statement: Import, made: set[str]) -> edits.ChangeImport:
        targets = [self._new_target(statement, alias) for alias in statement.names]
        module = None
        if isinstance(statement, ast.ImportFrom):
            homes = [
                target.rpartition(".")[0]
                for alias, target in zip(statement.names, targets, strict=True)
                if target and target.endswith("." + alias.name)
            ]
            module = collections.Counter(homes).most_common(1)[0][0] if homes else None
            # A name that is left for a person stays on the line that is reported.
            left = (alias for alias in statement.names if alias in self._moves and alias.name != "*")
            if any(self._bindings.get(alias) not in self._moved for alias in left):
                module = statement.module
        dropped, added = [], []
        for index, (alias, target) in enumerate(zip(statement.names, targets, strict=True)):
            is_untouched_import = isinstance(statement, ast.Import) and alias not in self._moves
            if is_untouched_import or target == join(module or "", alias.name):
                continue
            dropped.append(index)
            if target:
                line = import_statement(
                    target, self._bindings[alias].name, isinstance(statement, ast.ImportFrom)
                )
                added += [] if line in made else [line]
                made.add(line)
        return edits.ChangeImport(statement, module, tuple(dropped), tuple(added))

    def _new_target(self, statement: Import, alias: ast.alias) -> str | None:
        old = imported_name(statement, alias)
        if alias.name == "*":
            return join(self._destination(old) or old, "*")
        return self._moved.get(self._bindings[alias], old)

    def reference_findings(self) -> Iterator[Finding]:
        merged: dict[str, Finding] = {}
        for reference in self._references:
            move = self._mover(reference.dotted)
            if move and not move.target:
                yield report(move.idiom, reference.node, move.message)
                continue
            fix = Fix(self._script, self._moved)
            head = self._new_head(reference, fix)
            if not move and head == reference.head:
                continue
            if fix.edits:
                name = ast.unparse(reference.node).partition(".")[0]
                move = Move(None, idioms.STAR_IMPORTS, f"no star import brings `{name}` now", once=True)
            wanted = self._destination(reference.dotted)
            if wanted and (not head or join(head, reference.tail) != wanted):
                fix.respell(reference, wanted)
            if not fix.edits:
                continue
            move = move or Move(None, idioms.KERAS_MODULE_PATHS, "this name came through a Keras module")
            finding = fix.finding(move.idiom, reference.node, move.message)
            if move.once:
                first = merged.get(move.message, dataclasses.replace(finding, changes=()))
                merged[move.message] = dataclasses.replace(
                    first, changes=(*(first.changes or ()), *fix.edits)
                )
            else:
                yield finding
        yield from merged.values()

    def _new_head(self, reference: Reference, fix: Fix) -> str | None:
        """What a reference's first name will stand for. One that a star import stops bringing is imported."""
        if reference.binding and reference.binding.imported:
            return self._moved.get(reference.binding, reference.head)
        head = self._destination(reference.head)
        if reference.binding or not head or head == reference.head:
            return head
        module, _, name = reference.head.rpartition(".")
        if join(self._destination(module) or module, name) != head:
            stars = [found for found, alias, _ in self._script.imports() if alias.name == "*"]
            if not stars:
                return None  # it is imported by name from another file, so each use is spelled out
            earlier = [star for star in stars if star.lineno <= reference.node.lineno]
            fix.insert_after((earlier or stars)[-1], import_statement(head, name))
        return head
