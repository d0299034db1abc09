"""From the old text and what its runs showed to the new text."""

import ast
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ...recording.events import Event
from ...sources.text import line_before
from ..editing.splices import Splice, spliced, surviving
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
from .simplifying.branching import branched_run
from .simplifying.builders import evident_builder
from .simplifying.obstacles import without_obstacle
from .slicing.early import EarlyTraces
from .slicing.routines import Routines
from .slicing.steps import Steps
from .writing.bodies import Bodies
from .writing.names import Names
from .writing.placing import Placing
from .writing.text import text_of

# Runs the instrumented texts, and gives the events of each script.
Observer = Callable[[dict[Path, str]], Sequence[Sequence[Event]]]
_MOST_EDITS = 8


@dataclass(frozen=True)
class Port:
    texts: dict[Path, str]  # of the files that change
    # Places in the old text.
    unreached: list[tuple[Path, int]]
    dropped: list[tuple[Path, int]]


class OldProgram:
    def __init__(self, texts: dict[Path, str]) -> None:
        self._texts = texts
        self._read(texts)

    def _read(self, texts: dict[Path, str]) -> None:
        modules = [Module(path, text) for path, text in texts.items()]
        for index in range(len(modules)):
            while edits := evident_builder(modules[index], modules) or branched_run(modules[index]):
                modules = [
                    Module(each.path, _edited(each, edits)) if each in edits else each for each in modules
                ]
        count = None  # a star may bring what another star has brought
        while count != (count := sum(len(module.starred) for module in modules)):
            for module in modules:
                module.take_stars(modules)
        self._modules, self._numbers = modules, numbered(modules)

    def instrumented(self) -> dict[Path, str]:
        return {module.path: module.instrumented(self._numbers) for module in self._modules}

    def port(self, observe: Observer, mark: str) -> Port:
        """The program is observed again after each edit that lifts a refusal.

        Raises:
            RefusedPortError: With the place, the reason and the edit.
        """
        for edits_left in range(_MOST_EDITS, -1, -1):
            observed = observe(self.instrumented())
            try:
                found = self._port(observed, mark)
                break
            except RefusedPortError as refusal:
                if not (edits_left and (edits := without_obstacle(refusal, self._modules))):
                    raise RefusedPortError(
                        *self._old_place(refusal.path, refusal.line), str(refusal)
                    ) from refusal
                self._read({module.path: _edited(module, edits) for module in self._modules})
            except Exception as error:  # `compat` is still a way forward
                reason = (
                    f"the port failed with {error!r}, which is a fault of compat-callbacks. Port it by hand"
                )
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


def _edited(module: Module, edits: dict[Module, list[Splice]]) -> str:
    return spliced(module.text, surviving(edits.get(module, ())))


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
