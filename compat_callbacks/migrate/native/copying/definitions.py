"""One definition as a copy has it, with all that it needs from outside itself."""

import ast
import builtins
import functools
import importlib
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from ....old_apis.recorded import below, join
from ....sources.scopes import Scopes
from .classes import flattened
from .folding import for_keras_3
from .snippets import Edit, Snippet, bracketed, literal, rewritten
from .sources import OURS, REGISTRY, Module, NotCopyableError, Place, locate, module, parts
from .tidying import tidied

# Tables that load no TensorFlow. A copy gets the values that it uses.
_CATALOGUE = f"{OURS}.old_apis"
_FORBIDDEN = re.compile(rf"compat\.v1|\btf_keras\b|\._keras\b|\b_is_keras_3\b|^(from \.|\w+ {OURS})")


class Import(NamedTuple):
    dotted: str
    name: str
    is_member: bool = False

    def statement(self, name: str) -> str:
        home, _, member = self.dotted.rpartition(".")
        if self.is_member:
            return f"from {home} import {member}" + f" as {name}" * (name != member)
        return f"import {self.dotted}" + f" as {name}" * (name != self.dotted.partition(".")[0])


class Builtin(NamedTuple):
    name: str


Need = Place | Import | Builtin


@dataclass(frozen=True, eq=False)
class Definition:
    snippet: Snippet
    uses: Mapping[ast.expr, Need]
    local_names: frozenset[str]

    def text(self, place: Place, names: Mapping[Need, str]) -> str:
        """With the names that it and its needs have in the copy."""
        edits = [
            self.snippet.replace(node, names[need])
            for node, need in self.uses.items()
            if names[need] != ast.unparse(node)
        ]
        heading = re.compile(rf"^(def|class) {place.name}\b", re.MULTILINE)
        return heading.sub(rf"\1 {names[place]}", self.snippet.edited(edits))


@functools.cache
def definition_at(place: Place) -> Definition:
    home = module(place.module)
    if below(place.module, _CATALOGUE):
        text = _assignment(place.name, getattr(importlib.import_module(place.module), place.name), 0) + "\n"
    else:
        text = "\n\n".join(_declared(home, statement) for statement in home.statements[place.name])
    snippet = Snippet(rewritten(tidied(for_keras_3(text)), functools.partial(_looked_up, home)))
    for node in snippet.nodes:
        is_name = isinstance(node, ast.Attribute | ast.Import | ast.ImportFrom)
        if is_name and _FORBIDDEN.search(code := ast.unparse(node)):
            raise NotCopyableError(f"{place.name} uses `{code}`")
    scopes = Scopes(snippet.tree)
    local = frozenset(found.name for found in scopes.bindings if found.scope is not snippet.tree)
    return Definition(snippet, dict(_uses(home, snippet, scopes)), local)


def _declared(home: Module, statement: ast.stmt) -> str:
    """Its text, with what the registry would do to it written out."""
    text = home.snippet.block(statement)
    if not isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return text
    saved = f'@keras.saving.register_keras_serializable("{OURS}", "{statement.name}")\n'
    for decorator in statement.decorator_list:
        kind = home.declaration(decorator)
        if kind == "subclass_of":
            assert isinstance(decorator, ast.Call) and isinstance(statement, ast.ClassDef)
            options = {each.arg: ast.literal_eval(each.value) for each in decorator.keywords}
            base = ast.literal_eval(decorator.args[0])
            made = flattened(home, statement, base, _docstring(home, statement))
            return saved * options.get("is_saved", True) + made
        if kind:
            text = text.replace(f"@{home.snippet.source(decorator)}\n", saved * (kind == "function"), 1)
    return text


def _docstring(home: Module, mixin: ast.ClassDef) -> str:
    """Similar parts fill in one template."""
    match mixin.body[0]:
        case ast.Assign([ast.Name("__doc__")], ast.Call(ast.Attribute(template, "format"), [], keywords)):
            fields = {str(each.arg): _string(home, each.value) for each in keywords}
            return f'    """{_string(home, template).format(**fields)}"""\n'
    return home.snippet.block(mixin.body[0]) if ast.get_docstring(mixin) else ""


def _string(home: Module, node: ast.expr) -> str:
    return ast.literal_eval(
        vars(home.statements[node.id][0])["value"] if isinstance(node, ast.Name) else node
    )


def _looked_up(home: Module, snippet: Snippet) -> Iterator[Edit]:
    """Works out each constant that is made only of the catalogue's tables."""
    tables = {name: dotted for name, dotted in home.imports.items() if below(dotted, _CATALOGUE)}
    for node in snippet.nodes:
        if not isinstance(node, ast.Assign):
            continue
        names = {each.id for each in ast.walk(node.value) if isinstance(each, ast.Name)}
        if names and names <= tables.keys():
            homes = {name: tables[name].rpartition(".") for name in names}
            known = {name: getattr(importlib.import_module(at[0]), at[2]) for name, at in homes.items()}
            value = eval(ast.unparse(node.value), known)
            yield snippet.replace(node, _assignment(snippet.source(node.targets[0]), value, node.col_offset))


def _assignment(target: str, value: object, indent: int) -> str:
    if isinstance(value, dict):
        items = [f"{literal(key)}: {literal(each)}" for key, each in value.items()]
        return bracketed(f"{target} = {{", items, "}", indent)
    if isinstance(value, tuple) and len(value) > 1:
        return bracketed(f"{target} = (", list(map(literal, value)), ")", indent)
    return f"{target} = {literal(value)}"


def _uses(home: Module, snippet: Snippet, scopes: Scopes) -> Iterator[tuple[ast.expr, Need]]:
    captured = {node.name for node in snippet.nodes if isinstance(node, ast.MatchAs | ast.MatchStar)}
    for node in snippet.nodes:
        if not isinstance(node, ast.Name):
            continue
        name, bindings = node.id, scopes.lookup(node.id, node)
        is_local_target = isinstance(node.ctx, ast.Store) and scopes.scope_of(node) is not snippet.tree
        if is_local_target or name in captured or any(found.scope is not snippet.tree for found in bindings):
            continue
        if name in home.statements:
            yield node, Place(home.name, name)
        elif below(home.imports.get(name, ""), OURS):
            yield _of_ours(snippet, node, home.imports[name])
        elif name in home.imports:
            if _FORBIDDEN.search(home.imports[name]):
                raise NotCopyableError(f"{home.name} imports {home.imports[name]}")
            yield node, Import(home.imports[name], name, name in home.members)
        elif hasattr(builtins, name):
            yield node, Builtin(name)
        elif name in parts():
            yield node, parts()[name]
        else:
            raise NotCopyableError(f"{home.name} has no plain definition of `{name}`")


def _of_ours(snippet: Snippet, node: ast.expr, dotted: str) -> tuple[ast.expr, Place]:
    """`module.name` becomes `name`."""
    while not (found := locate(dotted)) and isinstance(parent := snippet.parents[node], ast.Attribute):
        node, dotted = parent, join(dotted, parent.attr)
    if not found or found[0].module == REGISTRY:
        raise NotCopyableError(f"`{ast.unparse(node)}` exists only in this package")
    return node, found[0]
