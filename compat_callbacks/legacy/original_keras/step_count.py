"""Makes an optimizer read its count of steps before it raises it, as every later Keras does.

The originals do both in one run, in no set order. The winner would depend on the threads that run the step.
"""

from types import ModuleType
from typing import Any

import tensorflow.compat.v1 as tf

from ...internals.patching import Function, wrap
from ...internals.private import private
from ...internals.shapes import Optimizer, Variable

_RAISING = ("AssignAdd", "AssignAddVariableOp")


def apply(keras: ModuleType) -> None:
    def order_updates(cls: type) -> None:
        if "get_updates" in vars(cls):
            wrap(cls, "get_updates", _get_updates)

    base = keras.optimizers.Optimizer
    for built_in in base.__subclasses__():
        order_updates(built_in)
    base.__init_subclass__ = classmethod(order_updates)


def _get_updates(get_updates: Function, optimizer: Optimizer, *args: Any, **kwargs: Any) -> Any:
    count = getattr(optimizer, "iterations", None)
    if not isinstance(count, tf.compat.v2.Variable) or tf.executing_eagerly():
        return get_updates(optimizer, *args, **kwargs)
    known = len(count.graph.get_operations())
    updates = get_updates(optimizer, *args, **kwargs)
    _read_first(count, count.graph.get_operations()[known:])
    return updates


def _read_first(count: Variable, new_ops: list[tf.Operation]) -> None:
    """Leaves alone what was written to come after the raise."""
    stored = count.op.outputs[0]
    sources = [stored] if stored.dtype == tf.resource else [stored, count.value()]
    users = {op for source in sources for op in source.consumers()}.intersection(new_ops)
    raises = [op for op in new_ops if op in users and op.type in _RAISING]
    if len(raises) != 1:
        return
    later = set(raises)
    for op in new_ops[new_ops.index(raises[0]) :]:
        if later.intersection((*op.control_inputs, *(tensor.op for tensor in op.inputs))):
            later.add(op)
    private(raises[0], "_add_control_inputs")([op for op in new_ops if op in users and op not in later])
