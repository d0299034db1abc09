"""Puts definitions together as a module, or adds them to one that a project has."""

import ast
import itertools
import sys
from collections.abc import Collection, Iterable, Iterator

from .definitions import Builtin, Import, Need, definition_at
from .snippets import Snippet
from .sources import Place, names_defined_by

_BUILTINS = Import("builtins", "builtins")


def extended(text: str, wanted: Collection[Place]) -> str:
    """Only adds lines. A wanted name that the text defines stays as it is, however it was edited."""
    present = Snippet(text)
    own = {name for statement in present.tree.body for name in names_defined_by(statement)}
    places = list(_in_order(sorted(place for place in wanted if place.name not in own), own, set()))
    if not places:
        return text
    naming = _Naming(present, places, wanted)
    texts = dict.fromkeys(naming.text_of(place) for place in places if naming.names[place] not in own)
    return _with_imports(present, naming.new_imports).rstrip("\n") + "\n" + "".join(_spaced(texts))


def _in_order(places: Iterable[Place], own: set[str], seen: set[Place]) -> Iterator[Place]:
    """Each after those that it needs."""
    for place in places:
        if place not in seen:
            seen.add(place)
            needs = (need for need in definition_at(place).uses.values() if isinstance(need, Place))
            yield from _in_order(needs, own, seen)
            yield place


class _Naming:
    """Our modules each have their own names, which may clash once they share one."""

    def __init__(self, present: Snippet, places: list[Place], wanted: Collection[Place]) -> None:
        self.names: dict[Need, str] = {}
        self.new_imports: list[str] = []
        self._places, self._wanted = places, wanted
        self._taken = _meanings(present)
        needs = dict.fromkeys(need for place in places for need in definition_at(place).uses.values())
        self.names = {need: need.name for need in (*needs, *places)}
        reserved = {place.name for place in wanted}
        defined = {*self._taken, *(place.name for place in places)}
        for need in needs:
            if isinstance(need, Import):
                self._import(need, reserved)
            elif isinstance(need, Builtin) and need.name in defined:
                self.names[need] = f"{self._import(_BUILTINS, reserved)}.{need.name}"
        for place in places:
            self._define(place, reserved)

    def text_of(self, place: Place) -> str:
        return definition_at(place).text(place, self.names)

    def _import(self, need: Import, reserved: set[str]) -> str:
        for name in _spellings(need.name, need.dotted):
            statement = need.statement(name)
            if name not in reserved and self._taken.get(name, statement) == statement:
                self.new_imports += [statement] * (name not in self._taken)
                self._taken[name], self.names[need] = statement, name
                return name
        raise AssertionError

    def _define(self, place: Place, reserved: set[str]) -> None:
        """A helper that is there already, word for word, is shared."""
        if place in self._wanted:
            return
        users = (definition_at(each) for each in self._places)
        hidden = {name for user in users if place in user.uses.values() for name in user.local_names}
        for name in _spellings(place.name, place.module):
            self.names[place] = name
            code = ast.unparse(ast.parse(self.text_of(place)))
            if name not in reserved | hidden and self._taken.setdefault(name, code) == code:
                return


def _spellings(name: str, home: str) -> Iterator[str]:
    yield name
    prefix = home.rpartition(".")[2]
    longer = f"_{prefix.upper() if name.isupper() else prefix}_{name.lstrip('_')}"
    yield longer
    yield from (f"{longer}_{number}" for number in itertools.count(2))


def _meanings(present: Snippet) -> dict[str, str]:
    """The code behind each name, in one spelling."""
    found: dict[str, str] = {}
    for statement in present.tree.body:
        if isinstance(statement, ast.Import | ast.ImportFrom):
            start = ast.unparse(statement).partition("import ")[0]
            for alias in statement.names:
                found[alias.asname or alias.name.partition(".")[0]] = f"{start}import {ast.unparse(alias)}"
        for name in names_defined_by(statement):
            found[name] = "\n".join(filter(None, [found.get(name), ast.unparse(statement)]))
    return found


def _spaced(texts: Iterable[str]) -> Iterator[str]:
    """Constants stand together."""
    was_constant = False
    for text in texts:
        is_constant = all(isinstance(each, ast.Assign) for each in ast.parse(text).body)
        yield text if is_constant and was_constant else f"\n\n{text}"
        was_constant = is_constant


def _rank(statement: str) -> tuple[bool, bool, str]:
    word, dotted = statement.split()[:2]
    return dotted.partition(".")[0] not in sys.stdlib_module_names, word == "from", statement


def _with_imports(present: Snippet, statements: list[str]) -> str:
    """Each goes to its sorted place among the imports at the top."""
    for statement in sorted(statements, key=_rank):
        body = present.tree.body[bool(ast.get_docstring(present.tree)) :]
        imports = list(itertools.takewhile(lambda each: isinstance(each, ast.Import | ast.ImportFrom), body))
        ranks = {each: _rank(ast.unparse(each)) for each in imports}
        own = _rank(statement)
        earlier = [each for each in imports if ranks[each] < own or "__future__" in ranks[each][2]]
        group = [each for each in imports if ranks[each][0] == own[0]]
        if earlier and (earlier[-1] in group or not group):
            place, line = present.extent(earlier[-1])[1], "\n" * (not group) + f"{statement}\n"
        else:
            place, line = present.extent((group or body)[0])[0], f"{statement}\n" + "\n" * (not group)
        present = Snippet(present.text[:place] + line + present.text[place:])
    return present.text
