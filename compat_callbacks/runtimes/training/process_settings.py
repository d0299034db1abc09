"""Process-wide settings of TensorFlow and Keras, changed for a while."""

import contextlib
import importlib
from collections.abc import Iterator
from typing import Any

import tensorflow as tf
from tensorflow.python.debug.lib import check_numerics_callback

from ...internals.private import keras_classes, private, real_keras_packages


@contextlib.contextmanager
def dtype_policy(policy: Any) -> Iterator[None]:
    """`policy` is a name, or any Keras's policy. Which Keras will build the model is not known yet."""
    with contextlib.ExitStack() as undo:
        for package in real_keras_packages():
            keras = importlib.import_module(package)
            if hasattr(keras, "ops"):
                previous = keras.mixed_precision.global_policy()
            else:
                undo.enter_context(_v2_dtype_behaviour(package))
                # None means "follow floatx", which the public getter would turn into a fixed policy.
                previous = private(
                    importlib.import_module(f"{package}.src.mixed_precision.policy"), "_global_policy"
                )
            is_native = any(cls.__module__.startswith(f"{package}.") for cls in keras_classes(policy))
            keras.mixed_precision.set_global_policy(policy if is_native else getattr(policy, "name", policy))
            undo.callback(keras.mixed_precision.set_global_policy, previous)
        yield


@contextlib.contextmanager
def _v2_dtype_behaviour(package: str) -> Iterator[None]:
    """Keras 2 refuses any policy after `disable_v2_behavior`, which `run` calls, unless this is on."""
    switches: Any = importlib.import_module(f"{package}.src.engine.base_layer_utils")
    previous = private(switches, "V2_DTYPE_BEHAVIOR")
    switches.V2_DTYPE_BEHAVIOR = True
    try:
        yield
    finally:
        switches.V2_DTYPE_BEHAVIOR = previous


@contextlib.contextmanager
def soft_device_placement() -> Iterator[None]:
    previous = tf.config.get_soft_device_placement()
    tf.config.set_soft_device_placement(True)
    try:
        yield
    finally:
        tf.config.set_soft_device_placement(previous)


@contextlib.contextmanager
def check_numerics() -> Iterator[None]:
    if hasattr(private(check_numerics_callback, "_state"), "check_numerics_callback"):
        yield
        return
    tf.debugging.enable_check_numerics()
    try:
        yield
    finally:
        tf.debugging.disable_check_numerics()
