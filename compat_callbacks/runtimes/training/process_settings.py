"""Process-wide settings of TensorFlow and Keras, changed for a while."""

import contextlib
import importlib
from collections.abc import Iterator
from typing import Any

import tensorflow as tf
from tensorflow.python.debug.lib import check_numerics_callback

from ...internals.private import keras_classes, private, real_keras_packages
from ..interception import replaced


@contextlib.contextmanager
def changed(policy: Any, soft_placement: bool, check_numerics: bool) -> Iterator[None]:
    """What is None or false is left as it is."""
    with contextlib.ExitStack() as undo:
        for package in real_keras_packages() if policy is not None else ():
            _set_policy(package, policy, undo)
        if soft_placement:
            undo.callback(tf.config.set_soft_device_placement, tf.config.get_soft_device_placement())
            tf.config.set_soft_device_placement(True)
        if check_numerics and not hasattr(
            private(check_numerics_callback, "_state"), "check_numerics_callback"
        ):
            tf.debugging.enable_check_numerics()
            undo.callback(tf.debugging.disable_check_numerics)
        yield


def _set_policy(package: str, policy: Any, undo: contextlib.ExitStack) -> None:
    """`policy` is a name, or any Keras's policy. Which Keras will build the model is not known yet."""
    keras = importlib.import_module(package)
    if hasattr(keras, "ops"):
        previous = keras.mixed_precision.global_policy()
    else:
        # Keras 2 refuses any policy after `disable_v2_behavior`, which `run` calls, unless this is on.
        switches = importlib.import_module(f"{package}.src.engine.base_layer_utils")
        private(switches, "V2_DTYPE_BEHAVIOR")
        undo.enter_context(replaced(switches, "V2_DTYPE_BEHAVIOR", True))
        # None means "follow floatx", which the public getter would turn into a fixed policy.
        previous = private(importlib.import_module(f"{package}.src.mixed_precision.policy"), "_global_policy")
    is_native = any(cls.__module__.startswith(f"{package}.") for cls in keras_classes(policy))
    keras.mixed_precision.set_global_policy(policy if is_native else getattr(policy, "name", policy))
    undo.callback(keras.mixed_precision.set_global_policy, previous)
