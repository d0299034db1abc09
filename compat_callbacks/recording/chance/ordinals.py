"""Numbers the draws of one kind and size within a step, in the order in which the script's code makes them.

Eager code draws in that order. A graph draws in any, so there an op counts those that were made before it.
"""

from __future__ import annotations

import collections
import dataclasses
import itertools
from typing import Any, Container, Hashable

from ..hooks import callers
from ..watching.places import notes_on
from .pruning import Uses, is_function, uses_of

_MAKERS_OF_WEIGHTS = ("add_weight", "add_variable", "get_variable", "_init_from_args")
_MAKERS_OF_MASKS = ("_generate_dropout_mask", "_create_dropout_mask")
MANY = 1 << 20


class Site:
    """One random op."""

    _latest_masks: tuple[Any, Site | None, int] = (None, None, 0)

    def __init__(self, kind: str, shape: Any = None) -> None:
        """`shape` is what is known of it in a graph."""
        self.kind, self.shape = kind, shape
        self.size = None if shape is None else shape.num_elements()
        self.is_initializer = self.is_orthogonal = False
        self.moment = self.ordinal = self.runs = 0
        self.first_seeds: dict[int, bytes] = {}  # by the position of a dataset's element
        self.op: Any = None
        self._uses: Uses | None = None
        # The ops that may run with it, in the order in which they were made.
        self.peers: list[Site] | None = None
        self.layer = ""
        # Some cells draw a mask for each gate, used or not. The later ones go by the first.
        self.first_gate, self.gate = self, 0
        for frame in itertools.islice(callers(), 40):
            name, module = frame.f_code.co_name, str(frame.f_globals.get("__name__"))
            is_initializer = "initializers" in module or "init_ops" in module
            self.is_initializer |= is_initializer or name in _MAKERS_OF_WEIGHTS
            self.is_initializer |= shape is None and name == "build"
            self.is_orthogonal |= is_initializer and "Orthogonal" in type(frame.f_locals.get("self")).__name__
            if name == "call" and not self.layer:
                self.layer = str(getattr(frame.f_locals.get("self"), "name", ""))
            if name in _MAKERS_OF_MASKS:
                self._count_gate(frame)

    def is_used(self, running: Container[Any]) -> bool:
        """A session leaves out an op that nothing needs, but a function runs it."""
        if self._uses is None:
            self._uses = Uses(is_certain=True) if self.op is None else uses_of(self.op)
        return self._uses.are_needed(running)

    def _count_gate(self, frame: Any) -> None:
        latest, first, gate = Site._latest_masks
        if latest is frame and first is not None:
            self.first_gate, self.gate = first, gate + 1
        Site._latest_masks = frame, self.first_gate, self.gate

    def join(self, op: Any) -> None:
        """A function's turns are steps of their own."""
        self.op, graph = op, op.graph
        while "scratch" not in getattr(graph, "name", "") and is_function(
            getattr(graph, "outer_graph", None)
        ):
            graph = graph.outer_graph
        self.peers = notes_on(graph, f"{self.kind} draws of turn {len(notes_on(graph, 'training'))}")
        if not self.is_initializer and not self.gate:
            self.peers.append(self)


@dataclasses.dataclass
class _Count:
    made: int = 0
    peers: list[Site] | None = None
    first: int = 0
    runs: collections.Counter[Site] = dataclasses.field(default_factory=collections.Counter)


class Ordinals:
    def __init__(self) -> None:
        # The ops of the session's run that is under way.
        self.running: Container[Any] = ()
        self._counts: dict[Hashable, _Count] = collections.defaultdict(_Count)

    def forget(self, is_training: bool) -> None:
        self._counts = collections.defaultdict(
            _Count,
            {key: count for key, count in self._counts.items() if key[0] != is_training},  # type: ignore[index]
        )

    def next(self, is_training: bool, site: Site, shape: tuple[int, ...], size: int) -> int:
        count = self._counts[is_training, site.kind, size]
        if site.peers is None:
            count.made += not site.gate
            count.peers = None
            return count.made - 1 + MANY * site.gate
        peers = [peer for peer in site.peers if peer is site.first_gate or self._may_draw(peer, shape, size)]
        if peers != count.peers:
            count.peers, count.first = peers, count.made
            count.runs.clear()
        count.made += not site.gate
        count.runs[site] += 1
        rank = peers.index(site.first_gate) if site.first_gate in peers else 0
        return count.first + rank + (count.runs[site] - 1) * len(peers) + MANY * site.gate

    def _may_draw(self, site: Site, shape: tuple[int, ...], size: int) -> bool:
        is_running = site.is_used(self.running) if is_function(site.op.graph) else site.op in self.running
        return is_running and (site.size == size or site.shape.is_compatible_with(shape))
