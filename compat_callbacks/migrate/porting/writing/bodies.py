"""Writes the steps and the shared functions as lines, with the names that their tensors have inside them."""

import ast
import dataclasses
import itertools
import re
from collections.abc import Callable, Sequence

from ..planning.holders import Holders
from ..planning.plan import (
    BREAK_IN_STRING,
    COMMENT_START,
    Key,
    Line,
    Listed,
    Member,
    Needs,
    Passed,
    StepCall,
    Thing,
    walk,
)
from ..planning.site import Planning
from ..reading.functions import Family, Function
from ..reading.values import Stage, Value
from ..slicing.routines import Call, Routine, Routines
from ..slicing.slices import Path, Piece, Tensor
from ..slicing.steps import Step, Steps
from .names import OURS, Names, numbered

_NOTHING = "\x08"  # in place of an argument, whose comma must go too
_WORD = re.compile(r"""(["']).*?\1|(?<![.\w])([A-Za-z_]\w*)\b(?!=[^=])""")


class Bodies:
    def __init__(
        self, planning: Planning, holders: Holders, steps: Steps, routines: Routines, names: Names
    ) -> None:
        self._planning, self._plan, self._holders = planning, planning.plan, holders
        self._steps, self._slicer, self._routines, self._names = steps, steps.slicer, routines, names

    def spelled(
        self, code: str, where: Function | None = None, receiver: str = "self", keeps_tensors: bool = False
    ) -> str:
        def spell(thing: Thing) -> str:
            if isinstance(thing, Listed):
                return self.spelled(self._holders.code(thing), where, receiver)
            if isinstance(thing, Key):
                return f'"{(thing.fed.value if isinstance(thing.fed, Member) else thing.fed).name}"'
            if isinstance(thing, Passed):
                names = [step.name for step in self._steps.passed.get(thing.function, ())]
                return (
                    ", ".join(f"{name}={name}" if thing.as_arguments else name for name in names) or _NOTHING
                )
            if isinstance(thing, StepCall):
                return self._call(thing, where)
            if isinstance(thing, Member) or thing.stage is Stage.STEP:
                if keeps_tensors:
                    return self._plan.token(thing)
                if isinstance(thing, Member) or (where and where not in self._plan.classes):
                    value = thing.value if isinstance(thing, Member) else thing
                    raise self._planning.program.refusal(
                        value.stores[0], f"`{value.name}` is used outside of any run. Fetch it with one"
                    )
            assert isinstance(thing, Value)
            return self._names.spell(thing, receiver, where)

        return re.sub(rf"(, )?(\*, )?{_NOTHING}", "", self._plan.replaced(code, spell))

    def _call(self, call: StepCall, where: Function | None) -> str:
        use = self._steps.uses[call]
        names = use.step.parameter_names
        if call.run.parts and len(use.fed) == 1 and call.run.feeds_one_group:
            arguments = f"{names[use.fed[0]]}={call.dictionary}"
        elif call.arguments is None:
            if any(names[tensor] != tensor[1].name for tensor in use.fed):
                raise self._planning.program.refusal(
                    call.run.call, "two feeds have one name. Write the dictionary in the call"
                )
            arguments = f"**{call.dictionary}"
        else:
            pairs = zip(use.fed, call.arguments, strict=True)
            texts = (
                f"{names[tensor]}={code}, " if tensor in names else "".join(code.partition(COMMENT_START)[1:])
                for tensor, code in pairs
            )
            arguments = "".join(texts).removesuffix(", ")
        return self.spelled(f"{use.receiver}{'.' * bool(use.receiver)}{use.step.name}({arguments})", where)

    def _receiver(self, path: Path) -> str:
        receiver = "self"
        for code in path:
            receiver = self.spelled(code, None, receiver)
        return receiver

    def routine(self, routine: Routine, is_method: bool) -> Line:
        locals_: dict[object, Value] = {}

        def local(thing: Value | Member) -> Value:
            return _local(locals_, thing, thing.value if isinstance(thing, Member) else thing)

        parameters = [local(each) for each in routine.inputs]
        body = [self._copy(piece, local) for piece in routine.pieces]
        if routine.outputs:
            self._return(body, ", ".join(self._plan.token(local(each)) for each in routine.outputs))
        names = self._name_locals(parameters, body)
        texts = [
            *["self"] * is_method,
            *(names[each] for each in parameters),
            *["tape"] * routine.uses_tape,
        ]
        above = ["# No run of the old script fetched this, so no proof covers it."] * routine.is_unused
        return Line(f"def {routine.name}({', '.join(texts)}):", above, body=body, is_changed=True)

    def step(self, step: Step) -> Line:
        locals_: dict[object, Value] = {}

        def at(path: Path) -> Callable[[Value | Member], Value]:
            return lambda thing: _local(locals_, tensor := self._slicer.tensor(thing, path), tensor[1])

        def lines(calls: Sequence[Call]) -> list[Line]:
            used = (self._use(path, routine, at(path), step) for path, routine in calls)
            return [each for line in used for each in self._beside_feeds(line, optional, passing)]

        parameters = [_local(locals_, tensor, tensor[1]) for tensor in step.parameters]
        optional = [_local(locals_, tensor, tensor[1]) for tensor in step.slice.optional]
        passing = [_local(locals_, tensor, tensor[1]) for tensor in step.slice.passing]
        order = self._routines.body(step)
        body = [
            Line(
                f"{self._plan.token(_local(locals_, tensor, tensor[1]))} = None",
                note="  # not needed here" if step.slice.is_constant else "  # only another branch needs it",
            )
            for tensor in step.slice.unfed
        ]
        gradients = sum(
            line.needs.uses_tape for line in (step.fetches, *(line for _, line in step.slice.lines))
        )
        if gradients:
            is_repeated = gradients > 1 or any(
                any(isinstance(line.node, ast.For | ast.While) for line in piece.lines)
                and Routine([piece], False).uses_tape
                for _, piece in step.pieces
            )
            body.append(
                Line(
                    f"with tf.GradientTape({'persistent=True' * is_repeated}) as tape:",
                    body=lines(order.taped),
                )
            )
        body += lines(order.after if gradients else [*order.taped, *order.after])
        body += [
            Line(self._localized(code, at(())), needs=Needs(has_effect=True))
            for code in self._routines.performed(step)
        ]
        if (step.results and set(step.results) != {"None"}) or len(step.results) > 1:
            self._return(body, self._localized(step.form.format(", ".join(step.results)), at(())))
        names = self._name_locals(parameters, body)
        step.parameter_names = {
            tensor: names[each] for tensor, each in zip(step.parameters, parameters, strict=True)
        }
        is_method = isinstance(step.home, Family)
        specs = ", ".join(self._spec(step, tensor) for tensor in step.parameters)
        specs = f"lambda self: [{specs}]" if is_method and specs else specs
        texts = ", ".join(
            [*["self"] * is_method, *(names[each] + "=None" * (each in optional) for each in parameters)]
        )
        return Line(f"@kept.step({specs})\ndef {step.name}({texts}):", body=body)

    def _beside_feeds(self, line: Line, optional: list[Value], passing: list[Value]) -> list[Line]:
        """For a statement that makes what is also fed."""
        token = self._plan.token
        for fed in (value for value in line.defines if value in passing):
            own = token(Value(f"own_{fed.name}", fed.home, stage=Stage.STEP))
            target = line.target.replace(token(fed), own)
            line.code, line.target = target + line.code.removeprefix(line.target), target
            reason = f"# The fed `{fed.name}` gives the value, but the gradient goes on to the weights"
            return [line, Line(f"{token(fed)} += {own} - tf.stop_gradient({own})", [reason], node=line.node)]
        given = [value for value in line.defines if value in optional]
        return [Line(f"if {token(given[0])} is None:", body=[line], node=line.node) if given else line]

    def _return(self, body: list[Line], code: str) -> None:
        if body and body[-1].target == f"{code} = " and body[-1].body is None:
            body[-1].code, body[-1].target = f"return {body[-1].code.removeprefix(body[-1].target)}", ""
        else:
            body.append(Line(f"return {code}", is_changed=True))

    def _spec(self, step: Step, tensor: Tensor) -> str:
        path, value = tensor
        return step.dtypes.get(tensor) or self._names.spell(self._plan.specs[value], self._receiver(path))

    def _use(
        self, path: Path, routine: Routine, local: Callable[[Value | Member], Value], step: Step
    ) -> Line:
        fed = step.slice.cut

        def target(thing: Value | Member) -> Value:
            """What is fed keeps that value, though its statement may run for another result."""
            return (
                Value("_", routine.home, stage=Stage.STEP)
                if self._slicer.tensor(thing, path) in fed
                else local(thing)
            )

        if not routine.is_function:
            return self._copy(routine.pieces[0], local, target)
        outputs = [target(each) for each in routine.outputs]
        assigned = f"{', '.join(map(self._plan.token, outputs))} = " * bool(outputs)
        arguments = [
            *(self._plan.token(local(each)) for each in routine.inputs),
            *["tape"] * routine.uses_tape,
        ]
        owner = f"{self._receiver(path)}." * isinstance(routine.home, Family)
        return Line(
            f"{assigned}{owner}{routine.name}({', '.join(arguments)})",
            target=assigned,
            needs=Needs(builds_weights=any(line.needs.builds_weights for line in routine.lines)),
            defines=outputs,
            is_changed=True,
        )

    def _localized(self, code: str, local: Callable[[Value | Member], Value]) -> str:
        spelled = self.spelled(code, keeps_tensors=True)
        return self._plan.replaced(spelled, lambda thing: self._plan.token(local(thing)))  # type: ignore[arg-type]

    def _copy(
        self,
        piece: Piece,
        local: Callable[[Value | Member], Value],
        target: Callable[[Value | Member], Value] | None = None,
    ) -> Line:
        copy = piece.unit.line.pruned(piece.lines)
        assert copy
        for line in copy.walk():
            rest = self._localized(line.code.removeprefix(line.target), local)
            line.target = self._localized(line.target, target or local)
            line.code, line.above = line.target + rest, list(line.above)
            line.defines = [local(value) for value in line.defines]
            line.is_changed |= "self." in line.code
        return copy

    def _name_locals(self, parameters: list[Value], body: list[Line]) -> dict[Value, str]:
        """Two values share a name where they did, if the first is not needed once the second is made."""
        plan, lines = self._plan, list(walk(body))
        read = {value for line in lines for value in plan.read_by(line)}
        unread = [line for line in lines if line.needs.has_effect or line.needs.builds_weights]
        unread = [line for line in unread if line.body is None and not read & set(line.defines)]
        for line in unread:
            line.code, line.target = line.code.removeprefix(line.target), ""
            line.code = "" if line.code == "None" else line.code
        spans = {value: [-1, -1] for value in parameters}
        tops = [each for line in body for each in (line.body if line.body and not line.node else [line])]
        for index, top in enumerate(tops):
            for value in (value for line in top.walk() for value in plan.values_in(line.code)):
                spans.setdefault(value, [index, index])[1] = index
        words = {
            found[2] for line in lines for found in _WORD.finditer(plan.replaced(line.code, lambda _: "0"))
        }
        names: dict[Value, str] = {}
        for value, (first, _) in spans.items():
            busy = {
                name
                for other, name in names.items()
                if spans[other][1] > first
                or (spans[other][1] == first and (first < 0 or other.home is not value.home))
            }
            names[value] = next(
                each
                for each in numbered(value.name)
                if each == "_" or (each not in words and each not in busy and each not in OURS)
            )
        for line in lines:
            line.code, line.target = plan.replaced(line.code, names.__getitem__), ""  # type: ignore[arg-type]
        for line in (line for line in lines if re.fullmatch(r"(\w+) = \1", line.code)):
            line.code = ""
        for line in unread:
            _make_statements(line)
        _join_devices(body)
        return names


def _join_devices(block: list[Line]) -> None:
    for earlier, line in reversed(list(itertools.pairwise(block))):
        if isinstance(line.node, ast.With) and (line.node, line.code) == (earlier.node, earlier.code):
            earlier.body = [*(earlier.body or ()), *(line.body or ())]
            block.remove(line)
    for line in block:
        _join_devices(line.body or [])


def _make_statements(line: Line) -> None:
    """Of a list that is made only for the assignments in it."""
    match (
        ast.parse(line.code).body
        if line.code.startswith("[") and not {BREAK_IN_STRING, "#"} & set(line.code)
        else []
    ):
        case [ast.Expr(ast.List(items))] if items:
            line.code = "\n".join(ast.get_source_segment(line.code, each) or "" for each in items)
            line.is_changed = True
        case [ast.Expr(ast.ListComp(element, [ast.comprehension(target, iterated, [])]))]:
            body, names, source = (
                ast.get_source_segment(line.code, each) or "" for each in (element, target, iterated)
            )
            if "\n" not in names + source:
                line.code, line.body = f"for {names} in {source}:", [Line(body, is_changed=True)]


def _local(locals_: dict[object, Value], key: object, value: Value) -> Value:
    if key not in locals_:
        locals_[key] = dataclasses.replace(value, stage=Stage.STEP)
    return locals_[key]
