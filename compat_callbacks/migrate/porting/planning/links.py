"""Resolves the names that only pass a tensor on: plain copies, and the parameters of open functions."""

import ast

from ..reading.functions import Function, Role
from ..reading.stages import Stages
from ..reading.values import Stage, Value
from ..refusal import Obstacle
from .plan import Member, Plan


class Links:
    def __init__(self, stages: Stages, plan: Plan) -> None:
        self._stages, self._program, self._plan = stages, stages.program, plan
        self._meanings: dict[Value, Value | Member] = {}
        # For a parameter that took a tensor: the value that it takes now. Any other such parameter goes.
        self.successors: dict[Value, Value] = {}
        # The functions that were given tensors which they cannot see, and that take the steps in their place.
        self.takers = {each.home for each in stages.runs.bundles.values if each.is_parameter}
        functions = [function for function in self._program.functions if function.role is Role.OPEN]
        parameters = [self._program.values[each] for function in functions for each in function.parameters]
        parameters = [value for value in parameters if value.stage is Stage.STEP]
        followers = {value: first for value in parameters if (first := self._first_alike(value)) is not value}
        self._meanings |= followers
        for value in dict.fromkeys(self._program.values.values()):
            if value.stage is Stage.STEP and (original := self._copied_by(value)):
                self._meanings[value] = original
        self._unlinked = [value for value in parameters if value not in followers]
        while self._unlinked:
            self._link(self._unlinked[0])
        for table in (self.successors, plan.inputs):
            table |= {each: table[first] for each, first in followers.items() if first in table}

    def meaning(self, value: Value) -> Value | Member:
        found = self._meanings.get(value, value)
        if isinstance(found, Member):
            inner = self.meaning(found.value)
            return Member(found.receiver, inner) if isinstance(inner, Value) else found
        return self.meaning(found) if found is not value else found

    def spec_of(self, value: Value) -> Value:
        return self._plan.specs.setdefault(value, Value(f"{value.name}_spec", value.home, list(value.stores)))

    def _own_value(self, node: ast.AST | None) -> Value | None:
        is_own = isinstance(node, ast.Name) or (
            isinstance(node, ast.Attribute) and self._program.is_self(node.value)
        )
        return self._program.values.get(node) if node and is_own else None

    def _first_alike(self, parameter: Value) -> Value:
        """The constructors of sibling classes that are given one tensor share the first one's parameter."""
        program, function = self._program, parameter.home
        assert isinstance(function, Function)

        def sources(value: Value) -> set[Value | None]:
            return {program.values.get(each) if each else None for each in self._given(value)}

        alike = (
            program.values[each]
            for rival in (program.rivals(function) if function.name == "__init__" else ())
            for each in rival.parameters
            if each.arg == parameter.name
        )
        return next((each for each in alike if sources(each) == sources(parameter)), parameter)

    def _copied_by(self, value: Value) -> Value | Member | None:
        program = self._program
        if self._stages.carrying.origin(value):
            return None
        sources = [program.assigned(store) for store in program.real_stores(value)]
        originals = {
            self._meanings.get(found, found) if found and found.is_parameter else found
            for found in map(self._own_value, sources)
        }
        source = sources[0] if len(sources) == 1 or (len(originals) == 1 and None not in originals) else None
        original = self._own_value(source)
        if isinstance(source, ast.Attribute) and not original and not value.is_attribute:
            return self._member(source)
        if (
            not source
            or not original
            or original.stage is not Stage.STEP
            or len(program.real_stores(original)) != 1
        ):
            return None
        function, statement = program.function_of[source], program.statement_of(source)
        if function.role is not Role.OPEN or len(getattr(statement, "targets", ())) != 1:
            return None
        if any(
            isinstance(each, ast.Attribute) and not self._own_value(each) for each in self._given(original)
        ):
            return None  # another object's tensor, which may be fed here
        is_object_wide = function.builds_object or not original.is_attribute
        changed = (each for load in value.loads for each in self._stages.written(program.statement_of(load)))
        return original if is_object_wide and value not in changed else None

    def _member(self, source: ast.Attribute) -> Member | None:
        """For `loss = model.loss`, where `model` is always the same."""
        receiver, value = self._program.values.get(source.value), self._program.values.get(source)
        if not value or not receiver or not isinstance(source.value, ast.Name) or len(receiver.stores) != 1:
            return None
        is_open = self._program.function_of[source].role is Role.OPEN
        return Member(self._plan.token(receiver), value) if is_open and value.stage is Stage.STEP else None

    def _given(self, value: Value) -> list[ast.expr | None]:
        """What each call passes, if it is a parameter."""
        return self._program.given_to(value.stores[0]) if isinstance(value.stores[0], ast.arg) else []

    def _source(self, given: ast.expr | None) -> Value | None:
        """A parameter that a caller only passes on stands for what that caller was given."""
        value = self._program.values.get(given) if given else None
        if value in self._unlinked:
            self._link(value)
        found = self.meaning(value) if value and value.is_parameter else value
        return found if isinstance(found, Value) else value

    def _link(self, value: Value) -> None:
        self._unlinked.remove(value)
        program, function, parameter = self._program, value.home, value.stores[0]
        assert isinstance(function, Function) and isinstance(parameter, ast.arg)
        given = self._given(value)
        sources = set(map(self._source, given))
        source = sources.pop() if len(sources) == 1 else None
        if source is None or given[0] is None or len(value.stores) > 1:
            raise program.refusal(
                given[0] if given and given[0] else function.node,
                f"`{function.name}` is not always given the same named tensor for `{parameter.arg}`. "
                "Let it take that tensor from its object, or from the top level",
                Obstacle.UNNAMED_ARGUMENT if len(given) == 1 else None,
            )
        only_names_feeds = self._stages.runs.fed_names >= set(value.loads) and not any(
            node in self._stages.runs.by_call for node in function.nodes()
        )
        home = source.home
        if not self._own_value(given[0]) and isinstance(given[0], ast.Attribute):
            name = program.source(given[0].value).rpartition(".")[2]
            self._meanings[value] = Member(self._plan.token(self._holder(function, parameter, name)), source)
        elif (
            only_names_feeds
            or home in function.outward()
            or (function.builds_object and getattr(home, "owner", home) is function.family)
        ):
            self._meanings[value] = source
        elif function.builds_object:
            self._plan.inputs[value] = source
            if self._stages.placeholders.is_given(given[0]):
                self.successors[value] = self.spec_of(value)
        elif isinstance(member := self.meaning(source), Member) and not function.builds_object:
            (owner,) = self._plan.values_in(member.receiver)
            self._plan.passed_objects[holder := self._holder(function, parameter, owner.name)] = owner
            self._meanings[value] = Member(self._plan.token(holder), member.value)
        elif isinstance(home, Function) and not home.builds_object:
            self._meanings[value] = source
            self.takers.add(function)
        else:
            raise program.refusal(
                given[0],
                f"`{function.name}` runs a tensor that another function has made. "
                "Define it inside that function, or make both methods of one class",
            )

    def _holder(self, function: Function, parameter: ast.arg, name: str) -> Value:
        """The function now takes the object, where it took one of that object's tensors."""
        name = name if name.isidentifier() else f"{parameter.arg}_owner"
        known = (each for each in self.successors.values() if (each.home, each.name) == (function, name))
        if (holder := next(known, None)) is None:
            holder = self.successors[self._program.values[parameter]] = Value(name, function, [parameter])
        return holder
