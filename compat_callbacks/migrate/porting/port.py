"""From the old text and what its runs showed to the new text."""

import ast
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ...recording.events import Event
from ...sources.text import line_before
from .planning.arrays import needs_change
from .planning.functions import plan_program
from .planning.holders import Holders
from .planning.plan import walk
from .reading.devices import environment_of
from .reading.modules import Module
from .reading.moving import move_plain_statements
from .reading.program import Program
from .reading.renaming import rename_values
from .reading.runs import Runs
from .reading.sightings import Sightings, numbered
from .reading.stages import Stages
from .reading.values import Stage
from .refusal import RefusedPortError
from .simplifying.branching import with_runs_branched
from .simplifying.builders import with_builders_opened
from .slicing.early import EarlyTraces
from .slicing.routines import Routines
from .slicing.steps import Steps
from .writing.bodies import Bodies
from .writing.names import Names
from .writing.placing import Placing
from .writing.text import text_of


@dataclass(frozen=True)
class Port:
    texts: dict[Path, str]  # of the files that change
    # Places in the old text.
    unreached: list[tuple[Path, int]]
    dropped: list[tuple[Path, int]]


class OldProgram:
    def __init__(self, texts: dict[Path, str]) -> None:
        self._modules = [Module(path, text) for path, text in texts.items()]
        self._texts = texts
        for index in range(len(texts)):
            others = [*self._modules[:index], *self._modules[index + 1 :]]
            while (text := _simplified(module := self._modules[index], others)) != module.text:
                self._modules[index] = Module(module.path, text)
        for module in self._modules * len(texts):  # a star may bring what another star has brought
            module.take_stars(self._modules)
        self._numbers = numbered(self._modules)

    def instrumented(self) -> dict[Path, str]:
        return {module.path: module.instrumented(self._numbers) for module in self._modules}

    def port(self, observed: Sequence[Sequence[Event]], mark: str) -> Port:
        """`observed` has the events of each run of the instrumented text.

        Raises:
            RefusedPortError: With the place, the reason and the edit.
        """
        try:
            found = self._port(observed, mark)
        except RefusedPortError as refusal:
            raise RefusedPortError(*self._old_place(refusal.path, refusal.line), str(refusal)) from refusal
        except Exception as error:  # `compat` is still a way forward
            reason = f"the port failed with {error!r}, which is a fault of compat-callbacks. Port it by hand"
            raise RefusedPortError(self._modules[0].path, 1, reason) from error
        unreached, dropped = (
            [self._old_place(*place) for place in each] for each in (found.unreached, found.dropped)
        )
        return Port(found.texts, unreached, dropped)

    def _old_place(self, path: Path, line: int) -> tuple[Path, int]:
        text = next(module.text for module in self._modules if module.path == path)
        return path, line if text == self._texts[path] else line_before(self._texts[path], text, line) or line

    def _port(self, observed: Sequence[Sequence[Event]], mark: str) -> Port:
        program = Program(self._modules, Sightings(self._numbers, observed))
        stages = Stages(program, Runs(program))
        move_plain_statements(stages)
        rename_values(stages)
        planning = plan_program(stages)
        holders = Holders(stages, planning.plan)
        steps = Steps(planning)
        EarlyTraces(planning, holders, steps).add()
        routines = Routines(steps, planning.plan, program)
        names = Names(planning, holders, steps, routines)
        Placing(planning, steps, routines, names, Bodies(planning, holders, steps, routines, names)).place()
        texts = {
            module.path: text_of(
                module,
                planning.plan.bodies[program.defined[module.tree]],
                mark,
                environment_of(program, module),
            )
            for module in self._modules
            if _is_involved(stages, module)
        }
        moved = [
            line.node
            for unit in planning.plan.units
            for line in unit.line.walk()
            if line.node and line.body is None
        ]
        lines = (line for body in planning.plan.bodies.values() for line in walk(body))
        changed = [
            line.node for line in lines if line.node and line.code and line.is_changed and line.body is None
        ]
        unreached = [
            node for node in (*moved, *changed, *stages.runs.by_call) if not _is_proved(program, node)
        ]
        dropped = [unit.line.node for unit in routines.dropped if unit.line.node]
        return Port(texts, _places(program, unreached), _places(program, dropped))


def _simplified(module: Module, others: Sequence[Module]) -> str:
    text = with_builders_opened(module, others)
    return with_runs_branched(module) if text == module.text else text


def _is_involved(stages: Stages, module: Module) -> bool:
    program = stages.program
    nodes = (
        node
        for node, function in program.function_of.items()
        if function.module is module and isinstance(node, ast.expr)
    )
    return any(dotted.startswith(("tensorflow", "tf_slim")) for *_, dotted in module.script.imports()) or any(
        node in stages.runs.by_call
        or module.old_name(node)
        or needs_change(program, node)
        or stages.of(node) is not Stage.ONCE
        for node in nodes
    )


def _is_proved(program: Program, node: ast.AST) -> bool:
    """A line with nothing to watch, such as `loss = 0`, leaves no doubt."""
    is_watched = any(each in program.seen.watched for each in ast.walk(node))
    return program.was_reached(node) or not is_watched


def _places(program: Program, nodes: Sequence[ast.AST]) -> list[tuple[Path, int]]:
    return sorted({(program.module_of(node).path, getattr(node, "lineno", 1)) for node in nodes})
