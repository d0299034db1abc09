"""Chooses the steps that are traced before their first call, and adds those that are only traced."""

from ..planning.holders import Holders
from ..planning.plan import Line, Listed, walk
from ..planning.site import Planning
from ..reading.functions import Family, Function
from ..reading.values import Value
from .slices import Slice
from .steps import Step, Steps


class EarlyTraces:
    def __init__(self, planning: Planning, holders: Holders, steps: Steps) -> None:
        self._plan, self._program, self._holders = planning.plan, planning.program, holders
        self._steps, self._slicer = steps.steps, steps.slicer

    def add(self) -> None:
        looking = [line for line in self._slicer.unit_of if line.needs.only_looks]
        for owner in dict.fromkeys(map(self._owner, looking)):
            self._traced_only(owner, [line for line in looking if self._owner(line) is owner], "check_shapes")
        self._build_weights_early()

    def _owner(self, line: Line) -> Function | Family:
        return self._slicer.unit_of[line].function.owner

    def _traced_only(self, owner: Function | Family, lines: list[Line], name: str) -> None:
        step = Step(owner, Slice([], feeds_all=True), is_built_at_once=True, name=name)
        self._slicer.include(step.slice, lines)
        step.pieces, step.parameters = self._slicer.pieces(step.slice), step.slice.fed
        step.parameters.sort(key=lambda tensor: getattr(tensor[1].stores[0], "lineno", 0))
        self._steps.append(step)

    def _build_weights_early(self) -> None:
        """Layers make their weights in their first trace, which a list or a restore may come before."""
        lazy = [line for line in self._slicer.unit_of if line.needs.builds_weights and line.body is None]
        trainers = [step for step in self._steps if any(line.needs.uses_tape for _, line in step.slice.lines)]
        optimizers = {
            weight.path[-1].node for weight in self._program.seen.weights if weight.owner == "optimizer"
        }
        restores = any(getattr(node, "attr", "") == "restore" for node in self._program.function_of)
        for step in trainers if restores and len(optimizers) > 1 else ():
            step.is_built_at_once = True  # or a checkpoint's slots could be any optimizer's
        if not self._lists_unbuilt_weights(lazy):
            return
        for owner in dict.fromkeys(self._owner(line) for line in lazy):
            own = [line for line in lazy if self._owner(line) is owner]
            enough = (
                step
                for step in self._steps
                if step.home is owner
                and not step.dtypes
                and not self._unbuilt(step, own)
                and self._is_ready(step, own)
            )
            if smallest := min(enough, key=lambda step: len(step.slice.lines), default=None):
                smallest.is_built_at_once = True
            else:
                self._traced_only(owner, self._first_uses(own), "make_weights")

    def _is_ready(self, step: Step, own: list[Line]) -> bool:
        """Whether it can be traced before anything lists or restores weights."""
        last = max(self._slicer.unit_of[line].time for line in own)
        saver_ticks = [
            self._program.seen.ticks.get(each.node, 0)
            for each in self._plan.things
            if isinstance(each, Listed)
        ]
        functions = {piece.unit.function for _, piece in step.pieces}
        is_one_builder = all(
            function.name == "__init__"
            or not function.builds_object
            or (max(saver_ticks) > last[0] and self._is_part_of_construction(function))
            for function in functions
        )
        has_lists = any(self._listed(line) for _, line in step.slice.lines)
        return (
            is_one_builder
            and not any(path for path, _ in step.pieces)
            and not (has_lists and isinstance(step.home, Family))
        )

    def _is_part_of_construction(self, function: Function) -> bool:
        callers = [self._program.function_of[call] for call in self._program.calls_of[function]]
        return all(caller.name == "__init__" for caller in callers)

    def _made_by(self, line: Line) -> set[Value]:
        return set(self._plan.values_in(line.code)).intersection(self._plan.holders.values())

    def _first_uses(self, lazy: list[Line]) -> list[Line]:
        """Without those that only reuse weights."""
        found: list[Line] = []
        for line in lazy:
            if not self._made_by(line) or not self._made_by(line) <= {
                each for other in found for each in self._made_by(other)
            }:
                found.append(line)
        return found

    def _unbuilt(self, step: Step, lazy: list[Line]) -> list[Line]:
        reached = [line for line in lazy if ((), line) in step.slice.lines]
        return [line for line in self._first_uses([*reached, *lazy]) if line not in reached]

    def _listed(self, line: Line) -> list[Listed]:
        return [thing for thing in self._plan.things_in(line.code) if isinstance(thing, Listed)]

    def _lists_unbuilt_weights(self, lazy: list[Line]) -> bool:
        if any(self._listed(line) for body in self._plan.bodies.values() for line in walk(body)):
            return True
        for step in self._steps:
            lists = [
                each
                for line in (step.fetches, *(line for _, line in step.slice.lines))
                for each in self._listed(line)
            ]
            wanted = {value for each in lists for value in self._plan.values_in(self._holders.code(each))}
            is_direct = all(
                any(value in self._made_by(line) for line in lazy) or self._is_plain(value)
                for value in wanted
            )
            if (
                any(not is_direct or wanted & self._made_by(line) for line in self._unbuilt(step, lazy))
                and lists
            ):
                return True
        return False

    def _is_plain(self, holder: Value) -> bool:
        """Whether it holds only variables that exist from the start."""
        sites = [site for site, each in self._plan.holders.items() if each is holder]
        return all("variable" in self._program.kinds(site) for site in sites)
