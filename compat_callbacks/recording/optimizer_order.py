"""Takes the races out of standalone Keras's optimizers, under `run` and on the real TensorFlow 1.15 alike.

The originals raise and read their count of steps in no set order, and may update a weight that a gradient has
yet to read. Every later Keras reads first.
"""

from __future__ import annotations

from typing import Any

from .hooks import Function, wrap

_RAISING = ("AssignAdd", "AssignAddVariableOp")
_MARK = "_is_ordered"


def fix(optimizers: Any) -> None:
    """`optimizers` is the module `keras.optimizers`. A second call changes nothing."""

    def order_updates(cls: type) -> None:
        if "get_updates" in vars(cls):
            wrap(cls, "get_updates", _get_updates)

    base = optimizers.Optimizer
    if _MARK not in vars(base):
        setattr(base, _MARK, True)
        for built_in in base.__subclasses__():
            order_updates(built_in)
        base.__init_subclass__ = classmethod(order_updates)
        wrap(base, "get_gradients", _all_at_once)


def _all_at_once(get_gradients: Function, optimizer: Any, loss: Any, params: Any) -> Any:
    import tensorflow.compat.v1 as tf

    gradients = get_gradients(optimizer, loss, params)
    if all(gradient is None for gradient in gradients):
        return gradients
    return tf.tuple(gradients, control_inputs=[loss] if isinstance(loss, tf.Tensor) else None)


def _get_updates(get_updates: Function, optimizer: Any, *args: Any, **kwargs: Any) -> Any:
    import tensorflow.compat.v1 as tf
    from tensorflow.python.ops import variables

    count: Any = getattr(optimizer, "iterations", None)
    if not isinstance(count, variables.Variable) or tf.executing_eagerly():
        return get_updates(optimizer, *args, **kwargs)
    known = len(count.graph.get_operations())
    updates = get_updates(optimizer, *args, **kwargs)
    _read_first(count, count.graph.get_operations()[known:])
    return updates


def _read_first(count: Any, new_ops: list[Any]) -> None:
    """Leaves alone what was written to come after the raise."""
    stored = count.op.outputs[0]
    sources = [stored] if stored.dtype.name == "resource" else [stored, count.value()]
    users = {op for source in sources for op in source.consumers()}.intersection(new_ops)
    raises = [op for op in new_ops if op in users and op.type in _RAISING]
    if len(raises) != 1:
        return
    later = set(raises)
    for op in new_ops[new_ops.index(raises[0]) :]:
        if later.intersection((*op.control_inputs, *(tensor.op for tensor in op.inputs))):
            later.add(op)
    raises[0]._add_control_inputs([op for op in new_ops if op in users and op not in later])
