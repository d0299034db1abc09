"""What an expression may hold, as far as the file itself shows."""

import ast
import functools
from collections.abc import Iterator
from typing import TypeVar

from ...sources.scopes import Binding, Function, Scopes

NodeType = TypeVar("NodeType", bound=ast.AST)


class Values:
    def __init__(self, scopes: Scopes) -> None:
        self._scopes = scopes
        self._sources = functools.cache(lambda node: tuple(self._find_sources(node)))
        # A long model gives one name thousands of values and as many uses, so one use stands for them all.
        self._first_uses: dict[object, ast.expr] = {}
        self._origins = functools.cache(self._find_origins)
        self._ingredients = functools.cache(self._find_ingredients)
        self._loops = functools.cache(lambda node: tuple(self._find_loops(node)))

    def _first_use(self, node: ast.expr) -> ast.expr:
        """An expression with the same sources, which is the same for all uses of a variable."""
        if isinstance(node, ast.Name):
            return self._first_uses.setdefault(self.identity(node), node)
        if isinstance(node, ast.Attribute):
            return self._first_uses.setdefault((ast.Attribute, node.attr), node)
        return node

    def evident(self, node: ast.expr) -> ast.expr:
        """The expression behind a name that is assigned only once. Anything else stands for itself."""
        seen = {node}
        while isinstance(node, ast.Name) and len(bindings := self._scopes.lookup(node.id, node)) == 1:
            value = self._assigned_to(bindings[0].node)
            if value is None or value in seen:
                break
            seen.add(node := value)
        return node

    def constant(self, node: ast.expr | None) -> object:
        """The value of a literal or of a name for one. It is `...` if it is not evident."""
        value = node and self.evident(node)
        return value.value if isinstance(value, ast.Constant) else ...

    def origins(self, node: ast.expr) -> list[ast.expr]:
        """The expressions from which a value may come, through names, attributes, calls and returns."""
        first = self._first_use(node)
        return list(self._origins(first)) if self._sources(first) else [node]

    def _find_origins(self, node: ast.expr) -> list[ast.expr]:
        seen, followed, pending, found = {node}, set(), [node], []
        while pending:
            first = self._first_use(current := pending.pop())
            if not (sources := self._sources(first)):
                found.append(current)
            elif first not in followed:
                followed.add(first)
                pending += [source for source in sources if source not in seen]
                seen.update(sources)
        return found

    def ingredients(self, node: ast.expr) -> frozenset[ast.AST]:
        """Every expression that went into a value: for a model, among others, the calls of its layers."""
        return self._ingredients(node)

    def _find_ingredients(self, node: ast.expr) -> frozenset[ast.AST]:
        seen: set[ast.AST] = set()
        followed: set[object] = set()
        pending: list[ast.AST] = [node]
        while pending:
            current = pending.pop()
            if current in seen:
                continue
            seen.add(current)
            pending += ast.iter_child_nodes(current)
            if isinstance(current, ast.expr) and (identity := self.identity(current)) not in followed:
                followed.add(identity)
                pending += self._sources(self._first_use(current))
                pending += self.loops_over(current)
                pending += self._added.get(identity, ())
        return frozenset(seen)

    def definition(self, node: ast.expr) -> Function | ast.ClassDef | None:
        """The function or class of this file that a name, `self.name` or a lambda stands for."""
        node = self.evident(node)
        candidates: list[ast.AST] = [node]
        if isinstance(node, ast.Name):
            candidates = [binding.node for binding in self._scopes.lookup(node.id, node)[:2]]
        elif isinstance(node, ast.Attribute) and is_self(node.value) and (owner := self.class_of(node)):
            candidates = [member for member in owner.body if getattr(member, "name", None) == node.attr]
        if len(candidates) == 1 and isinstance(candidates[0], Function | ast.ClassDef):
            return candidates[0]
        return None

    def class_of(self, node: ast.AST) -> ast.ClassDef | None:
        return next(
            (found for found in self._scopes.ancestors(node) if isinstance(found, ast.ClassDef)), None
        )

    def uses(self, binding: Binding) -> list[ast.Name]:
        reads = self._reads.get(binding.name, ())
        return [node for node in reads if binding in self._scopes.lookup(node.id, node)]

    def items(self, node: ast.expr) -> list[ast.expr]:
        """What a list is written with, and what is appended to it."""
        return [*getattr(self.evident(node), "elts", ()), *self._added.get(self.identity(node), ())]

    def is_appended_to(self, node: ast.expr) -> bool:
        return self.identity(node) in self._added

    def calls_of(self, definition: ast.AST) -> list[ast.Call]:
        return self._calls_by_definition.get(definition, [])

    def _assigned_to(self, target: ast.AST) -> ast.expr | None:
        parent = self._scopes.parents[target]
        if isinstance(parent, ast.Tuple) and isinstance(values := self._assigned_to(parent), ast.Tuple):
            is_pairwise = len(values.elts) == len(parent.elts)
            return values.elts[list[ast.AST](parent.elts).index(target)] if is_pairwise else None
        return parent.value if isinstance(parent, ast.Assign | ast.AnnAssign | ast.NamedExpr) else None

    def _find_sources(self, node: ast.expr) -> Iterator[ast.expr]:
        if isinstance(node, ast.Name):
            for binding in self._scopes.lookup(node.id, node):
                if isinstance(binding.node, ast.arg):
                    yield from self._passed_as(binding.node, binding.scope)
                elif value := self._assigned_to(binding.node):
                    yield value
                else:
                    yield from self._unpacked_into(binding.node)
        elif isinstance(node, ast.Attribute):
            yield from self._attribute_values.get(node.attr, ())
        elif isinstance(node, ast.IfExp):
            yield from (node.body, node.orelse)
        elif isinstance(node, ast.Call) and isinstance(
            function := self.definition(node.func), ast.FunctionDef
        ):
            for inner in ast.walk(function):
                if isinstance(inner, ast.Return) and inner.value and self._scopes.scope_of(inner) is function:
                    yield from self._handed_back(inner.value, function, node) or [inner.value]

    def _unpacked_into(self, target: ast.AST) -> Iterator[ast.expr]:
        """Its part of each tuple that a function of this file returns, as in `model, data = build()`."""
        targets = self._scopes.parents[target]
        if isinstance(targets, ast.Tuple) and isinstance(call := self._assigned_to(targets), ast.Call):
            for values in self._sources(call):
                if isinstance(values, ast.Tuple) and len(values.elts) == len(targets.elts):
                    yield values.elts[list[ast.AST](targets.elts).index(target)]

    def _handed_back(self, value: ast.expr, function: ast.FunctionDef, call: ast.Call) -> list[ast.expr]:
        """A function that returns its parameter gives each caller that caller's own argument."""
        bindings = self._scopes.lookup(value.id, value) if isinstance(value, ast.Name) else []
        if len(bindings) != 1 or not isinstance(parameter := bindings[0].node, ast.arg):
            return []
        return _arguments_for(parameter, function, call)

    def _passed_as(self, parameter: ast.arg, function: ast.AST) -> Iterator[ast.expr]:
        assert isinstance(function, Function)
        ordered = [found for found in function.args.args if found.arg != "self"]
        for found, default in zip(reversed(ordered), reversed(function.args.defaults), strict=False):
            if found is parameter:
                yield default
        for call in self.calls_of(function):
            yield from _arguments_for(parameter, function, call)

    def makes_a_generator(self, node: ast.expr) -> bool:
        function = isinstance(node, ast.Call) and self.definition(node.func)
        return isinstance(function, ast.FunctionDef) and bool(within(function, ast.Yield))

    def loops_over(self, node: ast.expr) -> Iterator[ast.expr]:
        """What a loop's variable runs over."""
        return iter(self._loops(self._first_use(node)))

    def _find_loops(self, node: ast.expr) -> Iterator[ast.expr]:
        for binding in self._scopes.lookup(node.id, node) if isinstance(node, ast.Name) else ():
            loop = next(p for p in self._scopes.ancestors(binding.node) if not isinstance(p, ast.Tuple))
            if isinstance(loop, ast.For | ast.comprehension):
                yield loop.iter

    def identity(self, node: ast.expr) -> object:
        """Equal for two expressions that are the same variable or attribute."""
        if isinstance(node, ast.Name):
            return next(iter(self._scopes.lookup(node.id, node)), node.id)
        if isinstance(node, ast.Attribute):
            return "self" if is_self(node.value) else self.identity(node.value), node.attr
        return node

    @functools.cached_property
    def _reads(self) -> dict[str, list[ast.Name]]:
        reads: dict[str, list[ast.Name]] = {}
        for node in self._scopes.of_type(ast.Name):
            if isinstance(node.ctx, ast.Load):
                reads.setdefault(node.id, []).append(node)
        return reads

    @functools.cached_property
    def _added(self) -> dict[object, list[ast.expr]]:
        """What was put into each list and each Sequential model."""
        added: dict[object, list[ast.expr]] = {}
        for node in self._scopes.of_type(ast.Call):
            match node:
                case ast.Call(func=ast.Attribute(value=container, attr="add" | "append")):
                    added.setdefault(self.identity(container), []).extend(node.args)
        return added

    @functools.cached_property
    def _attribute_values(self) -> dict[str, list[ast.expr]]:
        values: dict[str, list[ast.expr]] = {}
        for node in self._scopes.of_type(ast.Attribute):
            if isinstance(node.ctx, ast.Store) and is_self(node.value):
                values.setdefault(node.attr, []).extend(filter(None, [self._assigned_to(node)]))
        return values

    @functools.cached_property
    def _calls_by_definition(self) -> dict[ast.AST, list[ast.Call]]:
        calls: dict[ast.AST, list[ast.Call]] = {}
        for node in self._scopes.of_type(ast.Call):
            if definition := self.definition(node.func):
                calls.setdefault(definition, []).append(node)
        return calls


def _arguments_for(parameter: ast.arg, function: Function, call: ast.Call) -> list[ast.expr]:
    ordered = [found for found in function.args.args if found.arg != "self"]
    by_place = [value for found, value in zip(ordered, call.args, strict=False) if found is parameter]
    return by_place + [keyword.value for keyword in call.keywords if keyword.arg == parameter.arg]


def within(node: ast.AST, kind: type[NodeType]) -> list[NodeType]:
    return [found for found in ast.walk(node) if isinstance(found, kind)]


def returned(function: Function) -> list[ast.expr | None]:
    if isinstance(function, ast.Lambda):
        return [function.body]
    return [node.value for node in within(function, ast.Return)]


def is_self(node: ast.AST) -> bool:
    return isinstance(node, ast.Name) and node.id == "self"
