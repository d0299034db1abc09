"""Pins the races of standalone Keras's optimizers, to the order that all later ones keep.

They raise and read their step count in no set order, and may update a weight that a gradient has yet to read.
"""

from __future__ import annotations

import functools
from typing import Any

from ..patching import Function, on_import, wrap
from ..plan import Journal

_PINNED = "the step count of Keras 2's optimizers, which is read before it is raised"


def pin(journal: Journal) -> None:
    def make_train_function(original: Function, model: Any) -> Any:
        optimizer = getattr(model, "optimizer", None)
        if optimizer is None or getattr(model, "train_function", None) is not None:
            return original(model)
        wrap(optimizer, "get_updates", functools.partial(_counting_last, journal, optimizer))
        wrap(optimizer, "get_gradients", _all_at_once)
        try:
            return original(model)
        finally:
            vars(optimizer).pop("get_updates", None)
            vars(optimizer).pop("get_gradients", None)

    on_import("keras.engine.training", lambda m: wrap(m.Model, "_make_train_function", make_train_function))


def _all_at_once(original: Function, loss: Any, *args: Any, **kwargs: Any) -> Any:
    import tensorflow.compat.v1 as tf

    gradients = original(loss, *args, **kwargs)
    return tf.tuple(gradients, control_inputs=[loss]) if gradients else gradients


def _counting_last(journal: Journal, optimizer: Any, original: Function, *args: Any, **kwargs: Any) -> Any:
    import tensorflow.compat.v1 as tf

    updates = original(*args, **kwargs)
    count = getattr(optimizer, "iterations", None)
    others = [update for update in updates if not _raises(update, count)]
    if len(others) != len(updates) - 1 or not others:
        return updates
    journal.add_once("pinned", _PINNED)
    others = [tf.assign(*update) if isinstance(update, tuple) else update for update in others]
    with tf.control_dependencies(others):
        return [*others, tf.assign_add(count, 1)]


def _raises(update: Any, count: Any) -> bool:
    op = getattr(update, "op", update)
    is_addition = getattr(op, "type", "") in ("AssignAdd", "AssignAddVariableOp")
    return is_addition and count is not None and op.inputs[0].op is count.op
