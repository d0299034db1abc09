"""What the runs of the old program showed, by syntax node."""

import ast
import collections
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ....recording import events
from .modules import Module


@dataclass(frozen=True)
class Place:
    """One execution of an expression."""

    node: ast.expr
    tick: int
    frame: tuple[int, int]  # the run, and the call of the function
    receiver: int  # that function's `self`, or -1


@dataclass(frozen=True, eq=False)
class Weight:
    run: int
    name: str
    is_trainable: bool
    owner: str  # the kind of the object that made it, such as "optimizer", if the script holds that object
    tick: int
    path: tuple[Place, ...]  # the calls that made it, or its owner
    built_at: tuple[Place, ...]

    @property
    def is_slot(self) -> bool:
        return self.owner in ("optimizer", "averages")


@dataclass(frozen=True)
class Listing:
    place: Place
    weights: tuple[Weight, ...]


def numbered(modules: Iterable[Module]) -> dict[ast.expr, int]:
    return {node: number for number, node in enumerate(node for each in modules for node in each.watched())}


class Sightings:
    def __init__(self, numbers: dict[ast.expr, int], runs: Sequence[Sequence[events.Event]]) -> None:
        self._nodes, self.watched = list(numbers), numbers.keys()
        self.kinds: dict[ast.AST, set[str]] = {}
        self.ticks: dict[ast.AST, int] = {}
        self.first_runs: dict[ast.AST, int] = {}
        self.weights: list[Weight] = []
        self.reuses: list[tuple[Weight, tuple[Place, ...]]] = []
        self.listings: dict[ast.AST, list[Listing]] = collections.defaultdict(list)
        for number, run in enumerate(runs):
            self._read(number, run)

    def _read(self, run: int, seen: Sequence[events.Event]) -> None:
        made: list[Weight] = []
        later = max(self.ticks.values(), default=0)

        def places(path: Iterable[events.CallPlace]) -> tuple[Place, ...]:
            return tuple(Place(self._nodes[site], tick, (run, frame), own) for site, tick, frame, own in path)

        for event in seen:
            if isinstance(event, events.SiteSeen):
                self.kinds.setdefault(self._nodes[event.site], set()).update(event.kinds)
                self.first_runs.setdefault(self._nodes[event.site], run)
                self.ticks.setdefault(self._nodes[event.site], later + event.tick)
            elif isinstance(event, events.VariableMade):
                paths = places(event.path), places(event.built_at)
                made.append(Weight(run, event.name, event.is_trainable, event.owner, event.tick, *paths))
            elif isinstance(event, events.VariableReused):
                self.reuses.append((made[event.number], places(event.path)))
            elif isinstance(event, events.VariablesListed):
                (place,) = places([event.place])
                self.listings[place.node].append(Listing(place, tuple(made[each] for each in event.numbers)))
        self.weights += made
