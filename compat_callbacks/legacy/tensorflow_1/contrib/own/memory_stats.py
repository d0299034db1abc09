"""`tf.contrib.memory_stats`, whose ops were compiled. Without a GPU, they give 0."""

import numpy as np
import tensorflow.compat.v1 as tf

from .....internals.shapes import Tensor


def _reading(key: str, name: str) -> Tensor:
    """Of the GPU that the op is made for, or else the first."""
    device = tf.DeviceSpec.from_string(tf.constant(0).device)
    index = device.device_index or 0

    def read() -> np.int64:
        has_gpu = index < len(tf.config.get_visible_devices("GPU"))
        return np.int64(tf.config.experimental.get_memory_info(f"GPU:{index}")[key] if has_gpu else 0)

    with tf.device(None), tf.device("/cpu:0"):
        return tf.reshape(tf.py_func(read, [], tf.int64), [], name)


def BytesInUse() -> Tensor:
    return _reading("current", "BytesInUse")


def MaxBytesInUse() -> Tensor:
    return _reading("peak", "MaxBytesInUse")
