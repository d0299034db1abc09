"""Functions of TensorFlow 1.15 that `tf.compat.v1` has dropped."""

import tensorflow as tf


def list_devices() -> list[str]:
    return [f"/job:localhost/replica:0/task:0{device.name}" for device in tf.config.list_logical_devices()]
