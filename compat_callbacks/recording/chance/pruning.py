"""Tells which random ops of a function a session would have left out, since nothing needs their numbers."""

from __future__ import annotations

from typing import Any, Container, Iterator, NamedTuple, Sequence

from ..watching.places import Node, notes_on

_LOOP = "loop around"
# A loop's gradient asks these of each result, needed or not.
_OF_SHAPES_ALONE = ("ZerosLike", "Shape", "TensorListLength", "TensorListElementShape")
# With this a loop keeps all that it computes, in case a gradient wants it.
_KEEPING = "TensorListPushBack"


class _Loop(NamedTuple):
    condition: Any
    results: Sequence[Any]


class Uses(NamedTuple):
    is_certain: bool
    # Ops of a session's graph that take the numbers, and that a run may or may not need.
    in_session: Sequence[Node] = ()

    def are_needed(self, running: Container[Node]) -> bool:
        return self.is_certain or any(op in running for op in self.in_session)


def note_loop(condition: Any, body: Any, results: Sequence[Any]) -> None:
    notes_on(body, _LOOP).append(_Loop(condition, list(results)))


def may_count(op: Node) -> bool:
    """Whether `running` must have this op of a session's run: it draws, or takes a result of a loop."""
    return op.type == "PyFunc" or any(tensor.op.type == "While" for tensor in op.inputs)


def is_function(graph: Any) -> bool:
    return bool(getattr(graph, "building_function", False))


def uses_of(start: Node) -> Uses:
    """Follows the numbers into a loop's next turn and out of the loop, which runs every op in it."""
    if not is_function(start.graph):
        return Uses(is_certain=True)
    seen, waiting, in_session = {start}, list(start.outputs), []
    passed_on: set[tuple[Any, int]] = set()
    while waiting:
        tensor = waiting.pop()
        graph = tensor.graph
        for place in _places_among_results(tensor):
            if not notes_on(graph, _LOOP):
                return Uses(is_certain=True)
            condition, results = notes_on(graph, _LOOP)[0]
            # Later results are those that a gradient has added.
            if place < len(results) and (graph, place) not in passed_on:
                passed_on.add((graph, place))
                waiting += [graph.inputs[place], condition.inputs[place], results[place]]
        for user in set(tensor.consumers()) - seen:
            seen.add(user)
            is_kept = user.type == _KEEPING and notes_on(graph, _LOOP)
            if is_kept or (user.type in _OF_SHAPES_ALONE and graph is not start.graph):
                continue
            if not is_function(graph):
                in_session.append(user)
            elif user._is_stateful:
                return Uses(is_certain=True)
            else:
                waiting += user.outputs
    return Uses(False, in_session)


def _places_among_results(tensor: Any) -> Iterator[int]:
    results = tensor.graph.outputs if is_function(tensor.graph) else ()
    return (place for place, result in enumerate(results) if result is tensor)
