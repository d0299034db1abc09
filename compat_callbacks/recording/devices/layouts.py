"""Runs an op on `channels_first` images as the `channels_last` one, which has a kernel for every CPU."""

from __future__ import annotations

import re
from typing import Any, Sequence

from ..hooks import Function

# Of TensorFlow's generated functions. Gradients need nothing more, since they follow the ops that were made.
OPS = re.compile(
    r"conv[23]d|depthwise_conv2d|(avg|max)_pool|_?fused_batch_norm|depth_to_space|space_to_depth"
)
_LAST = {"NCHW": "NHWC", "NCDHW": "NDHWC"}
_IMAGES = ("input", "value", "x", "out_backprop", "y_backprop", "orig_input", "orig_output", "grad")
_FOR_EACH_AXIS = ("strides", "ksize", "dilations", "input_sizes", "orig_input_shape")


def _format_of(arguments: dict[str, Any]) -> Any:
    given = arguments.get("data_format")
    return given.decode() if isinstance(given, bytes) else given


def needs_gpu(arguments: dict[str, Any]) -> bool:
    return _format_of(arguments) in _LAST


def _reordered(tf: Any, values: Any, order: Sequence[int]) -> Any:
    if not tf.is_tensor(values):
        return [values[axis] for axis in order]
    # Unlike `gather`, this keeps the sizes that are known while the graph is built.
    parts = tf.unstack(values, len(order))
    return tf.stack([parts[axis] for axis in order])


def run(tf: Any, op: Function, arguments: dict[str, Any]) -> Any:
    layout = _LAST[_format_of(arguments)]
    to_last, to_first = [0, *range(2, len(layout)), 1], [0, len(layout) - 1, *range(1, len(layout) - 1)]
    with tf.name_scope(arguments.pop("name", None), op.__name__) as scope:
        for name, value in arguments.items():
            if name in _IMAGES:
                arguments[name] = tf.transpose(value, to_last)
            elif name in _FOR_EACH_AXIS and value is not None:
                arguments[name] = _reordered(tf, value, to_last)
            elif name == "explicit_paddings" and value:
                arguments[name] = [value[2 * axis + side] for axis in to_last for side in (0, 1)]
        result = op(**{**arguments, "data_format": layout})
        if "backprop_filter" in op.__name__:
            return tf.identity(result, name=scope)
        # The last op takes the name, by which a script may fetch the images.
        if isinstance(result, tuple):
            return type(result)(tf.transpose(result[0], to_first, name=scope), *result[1:])
        return tf.transpose(result, to_first, name=scope)
