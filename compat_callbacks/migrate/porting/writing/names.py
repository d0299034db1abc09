"""Names for what is made once, and for the new functions."""

import ast
import builtins
import itertools
import keyword
from collections.abc import Collection, Iterable, Iterator

from ..planning.holders import Holders
from ..planning.plan import Line, Listed, Member, walk
from ..planning.site import Planning
from ..reading.functions import Definition, Family, Function, Role
from ..reading.modules import Module
from ..reading.values import Stage, Value
from ..slicing.routines import Routine, Routines
from ..slicing.steps import Step, Steps

OURS = frozenset(["tf", "keras", "kept", "tape", "self"])
_MOST_IN_A_NAME = 2


def numbered(name: str) -> Iterator[str]:
    return itertools.chain([name], (f"{name}_{number}" for number in itertools.count(2)))


class Names:
    def __init__(self, planning: Planning, holders: Holders, steps: Steps, routines: Routines) -> None:
        self._planning, self._plan, self._program = planning, planning.plan, planning.program
        self._holders = holders
        self._names: dict[Value, str] = {}
        self._taken: dict[object, set[str]] = {}
        stepped = [
            line for step in steps.steps for line in (step.fetches, *(line for _, line in step.slice.lines))
        ]
        stepped += [line for routine in routines.functions for line in routine.lines]
        stepped += walk([*self._plan.classes.values(), *self._plan.borrowed])
        self.captured = dict.fromkeys(value for line in stepped for value in self._read_by(line))
        self.captured |= dict.fromkeys(value for step in steps.steps for value in steps.values_of(step))
        self.captured |= dict.fromkeys(
            value
            for step in steps.steps
            for path, _ in step.pieces
            for value in self._plan.values_in(" ".join(path))
        )
        self.captured |= dict.fromkeys(self._plan.holders.values())
        self.captured |= dict.fromkeys(filter(self._outlives_its_call, self._plan.specs.values()))
        self._plan.drop_unread(list(self._plan.bodies.values()), self._also_read())
        self.stored: set[Value] = set()  # parameters that an attribute holds already
        own = set(self._program.values.values())
        written = [
            value
            for body in self._plan.bodies.values()
            for line in walk(body)
            for value in self._plan.values_in(line.code)
        ]
        for value in dict.fromkeys([*written, *self.captured]):
            if value.stage is Stage.ONCE and value not in self._names:
                self._name(value, value in own)
        for step in steps.steps:
            step.name = self._unique(step.home, self._names_for_step(step))
        for routine in routines.functions:
            name, inputs = (
                self._name_for_routine(routine),
                ((each.value if isinstance(each, Member) else each).name for each in routine.inputs),
            )
            routine.name = self._unique(
                routine.home, itertools.chain([name], (f"{name}_{each}" for each in inputs), numbered(name))
            )

    def _outlives_its_call(self, spec: Value) -> bool:
        """A layer's constructor may need a spec only for its sizes."""
        if not isinstance(home := spec.home, Function) or not spec.is_parameter:
            return True
        bodies = (body for each, body in self._plan.bodies.items() if each not in self._program.rivals(home))
        is_read = any(spec in self._plan.values_in(line.code) for body in bodies for line in walk(body))
        return is_read or not self._planning.stages.carrying.is_a_layer(home.owner)

    def _read_by(self, line: Line) -> list[Value]:
        lists = (each for each in self._plan.things_in(line.code) if isinstance(each, Listed))
        return self._plan.values_in(" ".join([line.code, *map(self._holders.code, lists)]))

    def _also_read(self) -> set[Value]:
        """A name at the top level may be imported by another file."""
        words = {
            module: module.script.words
            | {name for _, alias, _ in module.script.imports() for name in [alias.name]}
            for module in self._program.modules
        }
        return {
            *self.captured,
            *(
                value
                for value in self._program.values.values()
                if isinstance(value.home, Function) and not value.home.parent
                if any(
                    value.name in each for module, each in words.items() if module is not value.home.module
                )
            ),
        }

    def is_promoted(self, value: Value) -> bool:
        """Whether a method's local has become an attribute, for the steps to see."""
        home = value.home
        if isinstance(home, Family) or value.stage is not Stage.ONCE or home.receiver in value.stores:
            return False
        return value in self.captured and (home.builds_object or home in self._plan.classes)

    def spell(self, value: Value, receiver: str = "self", where: Function | None = None) -> str:
        home = value.home
        if isinstance(home, Function) and home.builds_object and home.receiver in value.stores:
            return receiver
        if value.stage is not Stage.ONCE:
            return value.name
        is_at_home = isinstance(home, Function) and where in self._program.rivals(home)
        if self.is_promoted(value) and is_at_home and value.is_parameter and len(value.stores) == 1:
            return value.name
        name = self._names.get(value, value.name)
        return f"{receiver}.{name}" if value.is_attribute or self.is_promoted(value) else name

    def _name(self, value: Value, is_own: bool) -> None:
        home = value.home
        if self.is_promoted(value) and (attribute := self._attribute_for(value)):
            self._names[value] = attribute.name
            self.stored.add(value)
        elif self.is_promoted(value) and (namesake := self._in_another_version(value)):
            self._names[value] = self._names[namesake]
        elif self.is_promoted(value) and isinstance(home, Function):
            self._names[value] = self._unique(
                home if home in self._plan.classes else home.owner, numbered(value.name)
            )
        elif not is_own and not value.is_parameter:
            self._names[value] = self._unique(home, numbered(value.name))
        elif value in self.captured and isinstance(home, Function):
            self._separate(value, home)

    def _in_another_version(self, local: Value) -> Value | None:
        """An object has only one version of a method, so their locals may become the same attribute."""
        assert isinstance(local.home, Function)
        taken = {name for each, name in self._names.items() if each.home is local.home}
        return next(
            (
                each
                for each, name in self._names.items()
                if each.name == local.name and name not in taken and each not in self.stored
                if each.home is not local.home and each.home in self._program.rivals(local.home)
            ),
            None,
        )

    def _attribute_for(self, local: Value) -> Value | None:
        """The `self.rate` of `self.rate = rate` or `self.rate = rate = 1`, if nothing else assigns either."""
        program = self._program
        for node in (local.loads if local.is_parameter else local.stores) if len(local.stores) == 1 else ():
            statement = program.parent(node)
            for target in statement.targets if isinstance(statement, ast.Assign) else ():
                if isinstance(target, ast.Attribute) and program.is_self(target.value):
                    attribute = program.values[target]
                    is_plain = (
                        isinstance(program.parent(statement), Definition) and len(attribute.stores) == 1
                    )
                    if is_plain and program.function_of[node].builds_object:
                        return attribute
        return None

    def _separate(self, value: Value, home: Function) -> None:
        """A step looks a name up late, so no later assignment may take the name of what it needs."""
        alike = [
            each
            for each in dict.fromkeys(self._program.values.values())
            if (each.home, each.name, each.stage) == (home, value.name, Stage.ONCE) and each.stores
        ]
        alike.sort(key=lambda each: getattr(each.stores[0], "lineno", 0))
        later = (
            [each for each in alike[alike.index(value) + 1 :] if each not in self._names]
            if value in alike
            else []
        )
        renamed = later if value.is_parameter or all(each in self.captured for each in later) else [value]
        for each in renamed:
            self._names[each] = self._unique(home, numbered(value.name))

    def _unique(self, home: Function | Family, candidates: Iterable[str]) -> str:
        taken = self._taken_in(home)
        name = next(each for each in candidates if each not in taken)
        taken.add(name)
        return name

    def _taken_in(self, home: Function | Family) -> set[str]:
        key = home if isinstance(home, Family) or home in self._plan.classes else home.module
        if key not in self._taken:
            self._taken[key] = set(keyword.kwlist) | (
                self._in_module(key) if isinstance(key, Module) else self._in_family(key)
            )
        return self._taken[key]

    def _in_family(self, family: Function | Family) -> set[str]:
        if isinstance(family, Function):
            return set()
        values = (
            each
            for each in self._program.values.values()
            if each.home is family and each.stage is Stage.ONCE and each.stores
        )
        methods = (each for each in family.methods if each.role is not Role.MAKER)
        assigned = (
            node.id
            for cls in family.classes
            for each in cls.body
            for node in getattr(each, "targets", ())
            if isinstance(node, ast.Name)
        )
        return {*(each.name for each in values), *(each.name for each in methods), *assigned}

    def _in_module(self, module: Module) -> set[str]:
        program, names = self._program, {*OURS, *dir(builtins)}
        for binding in module.scopes.bindings:
            value, function = program.values.get(binding.node), program.defined.get(binding.node)
            if (value is None or value.stage is Stage.ONCE) and not (
                function and (function.role is Role.MAKER or function.cls)
            ):
                names.add(binding.name)
        return names | {node.id for node in module.scopes.of_type(ast.Name) if node not in program.values}

    def _names_for_step(self, step: Step) -> Iterator[str]:
        if not step.calls:
            return numbered(step.name)
        acted, results = (
            self._words(self._plan.tensors_in(" ".join(each))) for each in (step.actions, step.results)
        )
        results = [name for name in results if "summar" not in name] or results
        has_effect = not all(piece.is_pure for _, piece in step.pieces) and any(
            line.needs.has_effect for _, line in step.slice.lines
        )
        if any("(" in code for code in step.actions) and not results:
            name = "assign_step" if ".assign" in " ".join(step.actions) else "update_step"
        elif acted or has_effect:
            stem = (
                _joined([name.removesuffix("_op").removesuffix("_step") for name in acted or results])
                or "update"
            )
            stem = "train" if stem in ("optimizer", "opt", "optimize", "step", "op") else stem
            name = f"{stem}_step"
        else:
            name = f"compute_{_joined(results) or 'result'}"
        hints = [f"run_{name}"] * any(function.name == name for function in self._program.functions)
        hints += [f"{name}_with_{_joined(results)}"] * bool(acted and results)
        hints += [f"{name}_from_{_joined(self._words(value for _, value in step.parameters))}"] * bool(
            step.parameters
        )
        return itertools.chain([name], hints, numbered(name))

    def _name_for_routine(self, routine: Routine) -> str:
        lines = routine.lines
        words = (
            self._words(routine.outputs)
            or self._words(value for line in lines[::-1] for value in line.defines)[:1]
        )
        if any(line.needs.has_effect for line in lines):
            last = self._words(value for line in lines[::-1] for value in line.defines)[:1]
            return f"do_{(_joined(last) or 'update').removesuffix('_op')}"
        return f"{_joined(words[::-1][:_MOST_IN_A_NAME][::-1]) or 'summaries'}_of"

    def _words(self, tensors: Iterable[Value | Member]) -> list[str]:
        values = (each.value if isinstance(each, Member) else each for each in tensors)
        names = (value.name.lstrip("_") for value in values)
        return list(dict.fromkeys(name.rstrip("_") for name in names))


def _joined(words: Collection[str]) -> str:
    return "_and_".join(list(words)[:_MOST_IN_A_NAME])
