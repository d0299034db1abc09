"""Keras 2.2.4's optimizers raise and read their step count in no set order. All later ones read it first."""

from __future__ import annotations

import functools
from typing import Any

from ..patching import PACKAGE, Function, on_import, wrap
from ..plan import Journal

_PINNED = "the step count of Keras 2's optimizers, which is read before it is raised"


def pin(journal: Journal) -> None:
    def pin_imitation(optimizers: Any) -> None:
        optimizers.BuiltInOptimizer.follows_step_race = False

    def make_train_function(original: Function, model: Any) -> Any:
        optimizer = getattr(model, "optimizer", None)
        if optimizer is None or getattr(model, "train_function", None) is not None:
            return original(model)
        wrap(optimizer, "get_updates", functools.partial(_counting_last, journal, optimizer))
        try:
            return original(model)
        finally:
            vars(optimizer).pop("get_updates", None)

    on_import(f"{PACKAGE}.legacy.keras_imitation.optimizer_base", pin_imitation)
    on_import("keras.engine.training", lambda m: wrap(m.Model, "_make_train_function", make_train_function))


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
