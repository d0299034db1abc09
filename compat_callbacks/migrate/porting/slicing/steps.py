"""One step for each set of fetches and feeds, and the place where it belongs."""

import ast
import dataclasses
from collections.abc import Iterator
from dataclasses import dataclass, field

from ..planning.plan import Line, Member, Needs, StepCall, Thing
from ..planning.site import Planning
from ..reading.functions import Family, Function, Role
from ..reading.program import TENSORS
from ..reading.values import Stage, Value
from .passing import takers
from .slices import Path, Piece, Slice, Slicer, Tensor
from .variants import Classes


@dataclass(eq=False)
class Step:
    home: Function | Family
    slice: Slice
    results: list[str] = field(default_factory=list)
    form: str = "{}"
    actions: list[str] = field(default_factory=list)
    needs: Needs = field(default_factory=Needs)
    parameters: list[Tensor] = field(default_factory=list)
    dtypes: dict[Tensor, str] = field(default_factory=dict)  # of what is fed without being a placeholder
    calls: list[StepCall] = field(default_factory=list)
    pieces: list[tuple[Path, Piece]] = field(default_factory=list)
    is_built_at_once: bool = False
    name: str = ""
    parameter_names: dict[Tensor, str] = field(default_factory=dict)

    @property
    def fetches(self) -> Line:
        return Line(" ".join([*self.results, *self.actions]), needs=self.needs)


@dataclass(frozen=True)
class Use:
    step: Step
    receiver: str  # of a step that is a method
    fed: list[Tensor]  # in the order of the call's own feeds


class Steps:
    def __init__(self, planning: Planning) -> None:
        self._planning, self._plan, self._program = planning, planning.plan, planning.program
        self.slicer = Slicer(planning)
        self.uses: dict[StepCall, Use] = {}
        self.passed: dict[Function, list[Step]] = {}
        self._by_content: dict[object, Step] = {}
        calls = [thing for thing in self._plan.things if isinstance(thing, StepCall)]
        for call in sorted(calls, key=lambda call: (str(call.function.module.path), call.run.call.lineno)):
            self._add(call)
        self.steps = list(self._by_content.values())

    def _add(self, call: StepCall) -> None:
        plan, (receiver, owner) = self._plan, self._only_receiver(call)

        def own(thing: Thing) -> str:
            if not isinstance(thing, Member) or not receiver:
                return plan.token(thing)
            way = thing.receiver.replace(receiver, "self")
            return plan.token(thing.value if way == "self" else Member(way, thing.value))

        def inside(code: str) -> str:
            """As the object's own method would say it."""
            return plan.replaced(code, own).replace(receiver, "self") if receiver else code

        fed = [self.slicer.tensor(plan.things_in(inside(plan.token(each)))[0], ()) for each in call.fed]  # type: ignore[arg-type]
        needs = dataclasses.replace(call.needs, after=[inside(code) for code in call.needs.after])
        step = Step(
            call.function,
            Slice(fed, [fed[call.fed.index(call.keys[key])] for key in call.run.optional]),
            [*map(inside, call.results)],
            call.form,
            [*map(inside, call.actions)],
            needs,
        )
        step.slice.classes = self._classes(call, receiver)
        kinds = self._program.kinds(call.run.fetches)
        step.slice.is_constant = "constant" in kinds and not kinds & TENSORS
        fetches = step.fetches
        fetches.node = call.run.call
        self.slicer.fetch(step.slice, fetches, call.function)
        learning = [
            fed[call.fed.index(thing)]
            for key, thing in call.keys.items()
            if "learns" in self._program.kinds(key)
        ]
        if learning and any(line.needs.trains_all for _, line in step.slice.lines):
            step.slice = Slice(fed, step.slice.optional, learning, step.slice.classes)
            self.slicer.fetch(step.slice, fetches, call.function)
        if not self._program.was_reached(call.run.call):
            self._check_unreached(call, step)
        step.pieces = self.slicer.pieces(step.slice)
        self._check_classes(step)
        if owner:
            step.home = owner
        else:
            step.home = (
                call.function.owner if call.function.builds_object else self._innermost(step, call.function)
            )
        values = [value for _, value in call.run.written_feeds or ()]
        step.parameters = [
            tensor
            for index, tensor in enumerate(fed)
            if tensor in step.slice.used
            or call.arguments is None
            or any(isinstance(each, ast.Call) for each in ast.walk(values[index]))
        ]
        step.parameters.sort(key=step.slice.optional.__contains__)
        for key, thing in call.keys.items():
            if (tensor := fed[call.fed.index(thing)])[1] not in plan.specs:
                step.dtypes[tensor] = self._dtype(key, tensor[1])
        content = (
            step.home,
            tuple(step.results),
            step.form,
            tuple(step.actions),
            frozenset(step.parameters),
            frozenset(step.slice.optional),
            frozenset(step.pieces),
        )
        step = self._by_content.setdefault(content, step)
        step.calls.append(call)
        if isinstance(step.home, Function) and step.home not in call.function.outward():
            for taker in takers(self._program, self._planning.links, call.run.call, step.home):
                self.passed[taker] = list(dict.fromkeys([*self.passed.get(taker, ()), step]))
        self.uses[call] = Use(step, receiver or ("self" if isinstance(step.home, Family) else ""), fed)

    def _classes(self, call: StepCall, receiver: str) -> Classes:
        """Of the step's own object. One that lacks a tensor which the run names could never make that run."""
        program, plan, applies = self._program, self._plan, self.slicer.variants.applies
        own = call.function.receiver
        known = plan.classes_of.get(receiver) or (program.classes_of(own) if own and not receiver else ())
        named = [*plan.tensors_in(" ".join([*call.results, *call.actions])), *call.fed]
        values = [each.value if isinstance(each, Member) else each for each in named]
        makers = [
            [program.function_of[store] for store in each.stores] for each in values if each.is_attribute
        ]
        return frozenset(cls for cls in known if all(any(applies(f, [cls]) for f in each) for each in makers))

    def versions(self, step: Step, path: Path, piece: Piece) -> tuple[Function, ...]:
        """Of the method that has the piece, if the step's objects differ in it."""
        classes = self.slicer.classes_at(step.slice, path)
        return self.slicer.variants.of(piece.unit.function, classes) if classes else ()

    def _check_classes(self, step: Step) -> None:
        for path, piece in step.pieces:
            method, classes = piece.unit.function, self.slicer.classes_at(step.slice, path)
            versions = self.versions(step, path, piece) or [method]
            if not all(
                any(self.slicer.variants.applies(each, [cls]) for each in versions) for cls in classes
            ):
                raise self._program.refusal(
                    method.node,
                    f"a run needs `{method.name}`, which only some of its classes have. Define it in each",
                )

    def _check_unreached(self, call: StepCall, step: Step) -> None:
        """A helper that returns an op among other things does that op in each step that calls it."""
        if any(
            line.needs.uses_tape and line.needs.has_effect and len(line.defines) > 1
            for _, line in step.slice.lines
        ):
            raise self._program.refusal(
                call.run.call, "no proof reaches this run, which may come to train. Add a --prove that does"
            )

    def _dtype(self, key: ast.expr, value: Value) -> str:
        dtypes = {
            kind.removeprefix("dtype:") for kind in self._program.kinds(key) if kind.startswith("dtype:")
        }
        definers = self.slicer.definers[value]
        if len(dtypes) != 1 or len({self.slicer.unit_of[each] for each in definers}) > 1:
            raise self._program.refusal(
                key, f"what `{value.name}` takes is not evident. Feed a placeholder in its place"
            )
        return f"tf.{dtypes.pop()}"

    def _only_receiver(self, call: StepCall) -> tuple[str, Function | Family | None]:
        """The object whose method the step can be, since it has all that the run names."""
        plan = self._plan
        code = " ".join([*call.results, *call.actions, *call.needs.after, *map(plan.token, call.fed)])
        members = [each for each in plan.things_in(code) if isinstance(each, Member)]
        receivers = {each.receiver for each in members}
        own = plan.token(self._program.values[call.function.receiver]) if call.function.receiver else ""
        holds_all = own and all(each.partition(".")[0] == own for each in receivers)
        if call.function.builds_object or not receivers or not (len(receivers) == 1 or holds_all):
            return "", None
        receiver, family = (
            (receivers.pop(), members[0].value.owner) if len(receivers) == 1 else (own, call.function.family)
        )
        modules = {method.module for method in family.methods} if isinstance(family, Family) else set()
        others = [each for each in plan.things_in(code.replace(receiver, "")) if not isinstance(each, Member)]
        is_global = (
            isinstance(each, Value)
            and isinstance(each.home, Function)
            and not each.home.parent
            and {each.home.module} == modules
            and ((each.stage is Stage.ONCE and len(each.stores) == 1) or each in plan.specs)
            for each in others
        )
        return (receiver, family) if all(is_global) and not call.needs.reads else ("", None)

    def values_of(self, step: Step) -> Iterator[Value]:
        """Those that the step itself names, and that must exist when it is defined or traced."""
        plan = self._plan
        yield from plan.values_in(step.fetches.code)
        for path, value in (*step.slice.fed, *step.slice.used):
            yield from plan.values_in(path[0]) if path else [plan.specs.get(value, value)]

    def _innermost(self, step: Step, function: Function) -> Function:
        homes = {value.home for value in self.values_of(step)}
        homes |= {piece.unit.function for path, piece in step.pieces if not path}
        others = [each for each in homes if isinstance(each, Function) and each not in function.outward()]
        others = [each for each in others if not each.builds_object and each.role is Role.OPEN]
        if not others:
            return next((each for each in function.outward() if each in homes), function)
        home = max(others, key=lambda each: len(each.outward()))
        read = [value for _, line in step.slice.lines for value in self._plan.values_in(line.code)]
        for value in (*self.values_of(step), *read):
            if (
                isinstance(value.home, Function)
                and not value.home.builds_object
                and value.stage is Stage.ONCE
                and value.home not in home.outward()
            ):
                raise self._program.refusal(
                    value.stores[0],
                    f"a run needs `{value.name}` beside the tensors of `{home.name}`. Feed it",
                )
        return home
