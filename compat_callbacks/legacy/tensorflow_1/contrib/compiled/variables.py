"""The ops behind `framework.zero_initializer`. The originals also refused a variable that had a value."""

from typing import Any

import tensorflow.compat.v1 as tf

from .....internals.shapes import Tensor, Variable


def _zeros_if_unset(is_set: Tensor, shape: tf.TensorShape, dtype: tf.DType) -> Tensor:
    with tf.control_dependencies([tf.Assert(~is_set, ["input is already initialized"])]):
        return tf.identity(tf.zeros(shape, dtype))


def zero_initializer(ref: Variable, name: str | None = None) -> Tensor:
    zeros = _zeros_if_unset(tf.is_variable_initialized(ref), ref.shape, ref.dtype.base_dtype)
    return tf.assign(ref, zeros, name=name)


def zero_var_initializer(var: Tensor, dtype: tf.DType, shape: Any, name: str | None = None) -> Tensor:
    zeros = _zeros_if_unset(tf.raw_ops.VarIsInitializedOp(resource=var), shape, dtype)
    with tf.control_dependencies([tf.raw_ops.AssignVariableOp(resource=var, value=zeros)]):
        return tf.identity(var, name)
