"""Divides a `tf.function` that trains in turns, as a GAN's may, into one step for each turn.

Ops that call Python mark where a turn ends and where the next begins. A function orders ops that share a
variable, and those that have none, but not the one sort against the other. That order is added here.
"""

from __future__ import annotations

from typing import Any

from ..hooks import Function
from . import places


class _Mark:
    def __init__(self, tf: Any, graph: Any, action: Function) -> None:
        self.action = action
        tf.numpy_function(lambda: self.action(), [], [])
        self._graph, ops = graph, graph.get_operations()
        self._op, self._place = ops[-1], len(ops) - 1
        self._held_back = len(ops)

    def wait_for_earlier_ops(self) -> None:
        for op in self._graph.get_operations()[: self._place]:
            if op._is_stateful:
                self._op._add_control_input(op)

    def hold_back_later_ops(self) -> None:
        ops = self._graph.get_operations()
        for op in ops[self._held_back :]:
            if op._is_stateful:
                op._add_control_input(self._op)
        self._held_back = len(ops)


class Turns:
    """Is told what the function being traced does. `end` and `begin` are called as it runs."""

    def __init__(self, tf: Any, end: Function, begin: Function) -> None:
        self._tf, self._end, self._begin = tf, end, begin

    def _notes(self, topic: str) -> list[Any]:
        return places.notes_on(self._tf.compat.v1.get_default_graph(), topic)

    def _mark(self, action: Function) -> _Mark:
        return _Mark(self._tf, self._tf.compat.v1.get_default_graph(), action)

    def after_gradients(self) -> None:
        self._notes("turn's gradients").append(None)
        for mark in self._notes("turn's beginning")[-1:]:
            mark.hold_back_later_ops()

    def after_call(self) -> None:
        """Of another function that trains."""
        self.after_gradients()
        self.after_update(lambda: None)

    def after_update(self, action: Function) -> None:
        """The turn ends here if another follows, so that noise which is drawn next is that turn's."""
        self._notes("turn's updates").append(self._mark(action))

    def before_forward_pass(self) -> None:
        gradients, updates = self._notes("turn's gradients"), self._notes("turn's updates")
        if not gradients:
            return
        for mark in updates[-1:]:
            mark.action = self._then_end(mark.action)
            mark.wait_for_earlier_ops()
            mark.hold_back_later_ops()
        gradients.clear()
        updates.clear()
        beginning = self._mark(self._then_end(lambda: None, self._begin))
        beginning.wait_for_earlier_ops()
        self._notes("turn's beginning").append(beginning)

    def before_repeated_step(self) -> None:
        """At the top of a loop's body, whose turns never overlap. Each is a step."""
        self._notes("turn's beginning").append(self._mark(self._then_end(lambda: None, self._begin)))

    def _then_end(self, before: Function, after: Function = lambda: None) -> Function:
        def action() -> None:
            before()
            self._end()
            after()

        return action
