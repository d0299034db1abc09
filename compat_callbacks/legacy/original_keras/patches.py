"""What the original needs of today's TensorFlow and NumPy, and the order in which it is patched."""

import sys
from types import ModuleType
from typing import Any

import numpy as np
import tensorflow.compat.v1 as tf
from tensorflow.python.framework import ops

from ...internals.patching import Function, around
from ...internals.shapes import Logs, Tensor
from ...recording import optimizer_order
from ...runtimes.graph.own_ops import own_ops
from ..tf_keras_1_15.kernels import convert_kernel
from . import callbacks, hooks, saving, watching


def prepare_tensorflow() -> None:
    gone = {
        "_TensorLike": (tf.Tensor, tf.SparseTensor, tf.IndexedSlices),
        "is_dense_tensor_like": lambda value: isinstance(value, tf.Tensor | tf.Variable),
    }
    for name, value in gone.items():
        vars(ops).setdefault(name, value)


def apply(keras: ModuleType) -> None:
    _mend_device_probe(keras.backend.tensorflow_backend)
    _sum_in_double_precision(keras.callbacks.BaseLogger)
    optimizer_order.fix(keras.optimizers)
    _copy_kept_states(keras.backend)
    for name in ("keras.utils.conv_utils", "keras.utils.layer_utils"):
        # It indexes with a list of slices, which NumPy 1.23 stopped taking for a tuple.
        if keras.__version__ >= "2" and hasattr(sys.modules[name], "convert_kernel"):
            vars(sys.modules[name])["convert_kernel"] = convert_kernel
    hooks.apply(keras)
    callbacks.apply(keras)
    saving.apply(keras)
    watching.start(keras)


def _mend_device_probe(backend: ModuleType) -> None:
    """Keras before 2.2.5 fails inside `tf.device` from TensorFlow 1.14 on."""
    probe = getattr(backend, "_TfDeviceCaptureOp", None)
    if probe and not hasattr(probe, "_set_device_from_string"):
        probe._set_device_from_string = lambda op, device: op._set_device(tf.DeviceSpec.from_string(device))


def _copy_kept_states(backend: ModuleType) -> None:
    """A stateful RNN's state could be overwritten while the gradients still read it, so runs differed."""

    def copied(state: Any) -> Any:
        if not isinstance(state, tf.compat.v2.Variable) or tf.executing_eagerly():
            return state
        value = tf.convert_to_tensor(state)
        with own_ops(value.graph), value.graph.gradient_override_map({"DeepCopy": "Identity"}):
            return tf.raw_ops.DeepCopy(x=value)

    @around(backend, "rnn")
    def from_copies(
        rnn: Function, step_function: Function, inputs: Tensor, initial_states: Any, *args: Any, **kwargs: Any
    ) -> Any:
        states = list(map(copied, initial_states)) if isinstance(initial_states, list) else initial_states
        return rnn(step_function, inputs, states, *args, **kwargs)


def _sum_in_double_precision(base_logger: type) -> None:
    """In NumPy 1 a float32 times an int was a float64, so an epoch's results were exact and fit for JSON."""

    @around(base_logger, "on_batch_end")
    def add_up(add: Function, logger: Any, batch: int, logs: Logs = None) -> None:
        unsummed = getattr(logger, "stateful_metrics", ())
        wide = {
            name: np.float64(value)
            for name, value in (logs or {}).items()
            if isinstance(value, np.floating) and name not in unsummed
        }
        add(logger, batch, {**(logs or {}), **wide})
