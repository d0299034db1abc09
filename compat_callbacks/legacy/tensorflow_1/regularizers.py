"""A variable's regularizer runs once, and the collection gets its tensor."""

from typing import Any

import tensorflow.compat.v1 as tf
from tensorflow.python.ops import variable_scope

from ...internals.patching import Function, around
from ...internals.private import private


def restore() -> None:
    """Today it gets a stand-in, which lacks much of a tensor and calls the regularizer on each use."""

    @around(private(variable_scope, "_VariableStore"), "_get_single_variable")
    def regularized(get: Function, store: Any, name: str, *, regularizer: Any = None, **options: Any) -> Any:
        if tf.executing_eagerly_outside_functions():
            return get(store, name, regularizer=regularizer, **options)
        is_new = name not in store._vars
        variable = get(store, name, **options)
        if regularizer and is_new:
            with tf.colocate_with(variable), tf.name_scope(f"{name}/Regularizer/"), tf.init_scope():
                loss = regularizer(variable)
            if loss is not None:
                tf.add_to_collection(tf.GraphKeys.REGULARIZATION_LOSSES, loss)
        return variable
