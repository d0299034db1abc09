"""What a migrated script needs of `run`: its options, and the old behaviours that no source shows."""

import weakref
from typing import Any

import tensorflow as tf
from tensorflow.python.framework import ops
from tf_keras.src.engine import base_layer, training
from tf_keras.src.layers.normalization import batch_normalization
from tf_keras.src.utils import generic_utils

from ...callbacks.tensorboard.v1 import TensorBoard
from ...internals.frames import called_by_old, called_by_user, stack
from ...internals.patching import Function, around, wrap
from ...internals.shapes import Layer, Model, Tensor
from ...kept.batch_normalization import BatchNormalization
from ...old_apis import idioms
from ...summaries.writer import FileWriter
from .. import log_dirs, settings
from ..errors import GraphOnlyError, NotRestoredError, explain
from ..tensorflow_1 import behaviour
from ..tf_keras_1_15.callbacks import take_charge_of
from ..tf_keras_1_15.eager.models import refuse_own_gradients
from ..tf_keras_1_15.saved_functions import dump_function, load_function


def prepare() -> None:
    behaviour.hide_deprecations()
    for module in (ops, tf.compat.v1):
        wrap(module, "disable_eager_execution", _refuse_graph_mode)
    _compare_tensors_by_identity()
    wrap(generic_utils, "func_load", load_function)
    wrap(generic_utils, "func_dump", dump_function)
    wrap(BatchNormalization, "_move_averages", _only_in_training)
    wrap(batch_normalization.BatchNormalizationBase, "add_update", _only_in_training)
    refuse_own_gradients()
    _refuse_automatic_names()
    if settings.current.log_dir is not None:
        _move_logs()


def _refuse_graph_mode(disable: Function) -> None:
    raise GraphOnlyError.about("Turning eager execution off", "remove the call")


def _compare_tensors_by_identity() -> None:
    """As TensorFlow 1 did, but only in the user's code: eager Keras compares their values."""

    @around(tf.Tensor, "__eq__")
    def equal(by_value: Function, tensor: Tensor, other: Any) -> Any:
        return tensor is other if called_by_user(2) else by_value(tensor, other)

    @around(tf.Tensor, "__ne__")
    def unequal(by_value: Function, tensor: Tensor, other: Any) -> Any:
        return tensor is not other if called_by_user(2) else by_value(tensor, other)


@tf.autograph.experimental.do_not_convert
def _only_in_training(update: Function, *args: Any, **kwargs: Any) -> None:
    """`predict` and `evaluate` moved no averages, even in a layer that was called with `training=True`."""
    if not any(frame.f_code.co_name in ("predict_step", "test_step") for frame in stack()):
        update(*args, **kwargs)


def _refuse_automatic_names() -> None:
    unnamed: weakref.WeakSet[Layer] = weakref.WeakSet()

    @around(base_layer.Layer, "_init_set_name")
    def note(set_name: Function, layer: Layer, name: str | None, *args: Any, **kwargs: Any) -> None:
        set_name(layer, name, *args, **kwargs)
        if name is None:
            unnamed.add(layer)

    @around(training.Model, "load_weights")
    def load_weights(load: Function, model: Model, *args: Any, **kwargs: Any) -> Any:
        names = [layer.name for layer in model.layers if layer in unnamed and layer.weights]
        if names and kwargs.get("by_name"):
            raise NotRestoredError(
                explain(
                    f"`by_name` cannot match the layer {names[0]!r}, which Keras used to number otherwise",
                    "Give it its old name, or use `--mode graph`.",
                    idioms.LAYER_NUMBERING,
                )
            )
        return load(model, *args, **kwargs)


def _move_logs() -> None:
    @around(TensorBoard, "__init__")
    def move_board(initialize: Function, board: Any, *args: Any, **kwargs: Any) -> None:
        initialize(board, *args, **kwargs)
        take_charge_of(board)

    @around(FileWriter, "__init__")
    def move_writer(initialize: Function, writer: Any, logdir: Any, *args: Any, **kwargs: Any) -> None:
        initialize(writer, log_dirs.redirect(logdir), *args, **kwargs)

    @around(tf.summary, "create_file_writer")
    def move_new_writer(create: Function, logdir: Any, *args: Any, **kwargs: Any) -> Any:
        return create(log_dirs.redirect(logdir) if called_by_old(2) else logdir, *args, **kwargs)
