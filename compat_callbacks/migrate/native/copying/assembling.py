"""Puts definitions together as a module, or adds them to one that a project has."""

import ast
import builtins
import itertools
import sys
from collections.abc import Collection, Iterable, Iterator, Mapping

from .definitions import Builtin, Import, Need, definition_at
from .snippets import Snippet
from .sources import Place, names_defined_by

_BUILTINS = Import("builtins", "builtins")


def extended(text: str, wanted: Collection[Place], offered: Mapping[str, Place]) -> str:
    """Only adds lines. An `offered` name that the text defines stays as it is, however it was edited."""
    present = Snippet(text)
    own = {name for statement in present.tree.body for name in names_defined_by(statement)}
    places = list(_in_order(sorted(wanted), {offered[name] for name in own & offered.keys()}))
    if not places:
        return text
    naming = _Naming(present, places, offered)
    texts = dict.fromkeys(naming.text_of(place) for place in places if naming.names[place] not in own)
    return _with_imports(present, naming.new_imports).rstrip("\n") + "\n" + "".join(_spaced(texts))


def _in_order(places: Iterable[Place], seen: set[Place]) -> Iterator[Place]:
    """Each after those that it needs."""
    for place in places:
        if place not in seen:
            seen.add(place)
            needs = (need for need in definition_at(place).uses.values() if isinstance(need, Place))
            yield from _in_order(needs, seen)
            yield place


class _Naming:
    """Our modules each have their own names, which may clash once they share one.

    The offered names are kept free, even of built-in functions, since a later run may add any of them.
    """

    def __init__(self, present: Snippet, places: list[Place], offered: Mapping[str, Place]) -> None:
        self.new_imports: list[str] = []
        self._places, self._offered, self._taken = places, offered, _meanings(present)
        needs = dict.fromkeys(need for place in places for need in definition_at(place).uses.values())
        self.names: dict[Need, str] = {need: need.name for need in (*needs, *places)}
        for need in needs:
            if isinstance(need, Import):
                self._import(need)
            elif isinstance(need, Builtin) and (need.name in offered or need.name in self._taken):
                self.names[need] = f"{self._import(_BUILTINS)}.{need.name}"
        for place in places:
            if offered.get(place.name) != place:
                self._define(place)

    def text_of(self, place: Place) -> str:
        return definition_at(place).text(place, self.names)

    def _import(self, need: Import) -> str:
        name = next(
            name
            for name in _spellings(need.name, need.dotted)
            if name not in self._offered and self._taken.get(name) in (None, need.statement(name))
        )
        self.new_imports += [need.statement(name)] * (name not in self._taken)
        self._taken[name], self.names[need] = need.statement(name), name
        return name

    def _define(self, place: Place) -> None:
        """A helper that is there already, word for word, is shared."""
        users = [each for each in map(definition_at, self._places) if place in each.uses.values()]
        hidden = {*self._offered, *dir(builtins), *(name for user in users for name in user.local_names)}
        for name in _spellings(place.name, place.module):
            self.names[place] = name
            code = ast.unparse(ast.parse(self.text_of(place)))
            if name not in hidden and self._taken.setdefault(name, code) == code:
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
