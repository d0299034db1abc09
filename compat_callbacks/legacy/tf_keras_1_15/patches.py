"""Gives tf-keras back the methods and the behaviour that tf.keras 1.15 had."""

import pkgutil
from typing import Any

import tensorflow.compat.v1 as tf
from tf_keras.src import backend, callbacks, losses
from tf_keras.src.engine import base_layer, base_layer_v1, sequential
from tf_keras.src.layers.rnn import base_rnn, dropout_rnn_cell_mixin
from tf_keras.src.preprocessing import image
from tf_keras.src.utils import losses_utils

from ...internals.patching import Function, around
from ...internals.shapes import Layer, Logs, Model, Nested, Tensor
from ...old_apis import defaults, idioms
from .. import notice
from ..signatures import with_old_signature
from . import eager_models, images, saving, watching
from .modules import API


def apply() -> None:
    _restore_signatures()
    _restore_layers()
    _restore_losses()
    _restore_models()
    image.apply_affine_transform = images.apply_affine_transform
    watching.start()
    eager_models.apply()
    saving.apply()


def _restore_signatures() -> None:
    for path in defaults.CHANGED_SIGNATURES:
        module, _, name = path.rpartition(".")
        if name[0].isupper():
            cls = getattr(pkgutil.resolve_name(f"{API}.{module}"), name)
            cls.__init__ = with_old_signature(cls.__init__, path)


def _restore_layers() -> None:
    base_layer.Layer.apply = lambda layer, inputs, *args, **kwargs: layer(inputs, *args, **kwargs)
    for cls in (base_layer.Layer, base_layer_v1.Layer):
        # Keras finds out by itself now which inputs an update depends on.
        around(cls, "add_update")(lambda add, layer, updates, inputs=None: add(layer, updates))
    around(base_layer.Layer, "add_loss")(lambda add, layer, losses, inputs=None: add(layer, losses))

    @around(base_rnn.RNN, "build")
    def build_without_cell_scope(build: Function, layer: Layer, input_shape: Any) -> None:
        """Weights were `lstm/kernel`, not `lstm/lstm_cell/kernel`, and their tags follow their names."""
        cell, scope = layer.cell, tf.compat.v2.get_current_name_scope()
        if not (isinstance(cell, base_layer.Layer) and scope):
            return build(layer, input_shape)
        # A scope name that ends in a slash is absolute.
        name, cell._name = cell._name, f"{scope}/"
        try:
            build(layer, input_shape)
        finally:
            cell._name = name

    @around(dropout_rnn_cell_mixin.DropoutRNNCellMixin, "_create_non_trackable_mask_cache")
    def keep_masks_over_time(create: Function, cell: Layer) -> None:
        create(cell)
        cell._dropout_mask_cache.__class__ = cell._recurrent_dropout_mask_cache.__class__ = _MaskCache


class _MaskCache(backend.ContextValueCache):
    """One dropout mask serves a whole sequence. Run eagerly, tf-keras draws a new one inside its loop."""

    def setdefault(self, key: Any = None, default: Any = None, kwargs: Any = None) -> Any:
        mask = self._get_recursive(self._key())
        return super().setdefault(key, default, kwargs) if mask is None else mask


def _restore_losses() -> None:
    def cosine_proximity(y_true: Tensor, y_pred: Tensor, axis: int = -1) -> Any:
        """In 1.15 alone it had no minus sign."""
        notice.record(idioms.LOSS_SCALING)
        return -negated(y_true, y_pred, axis)

    negated = losses.cosine_similarity
    for module in (losses, pkgutil.resolve_name(f"{API}.losses")):
        for name in [name for name, value in vars(module).items() if value is negated]:
            setattr(module, name, cosine_proximity)

    @around(losses_utils, "apply_valid_mask")
    def average_over_masked_steps_too(
        _: Function, losses: Nested, weights: Tensor, mask: Tensor, reduction: Any
    ) -> Any:
        if mask is not None:
            notice.record(idioms.LOSS_SCALING)
        return losses_utils.apply_mask(losses, weights, mask)


def _predict_proba(model: Model, x: Nested, batch_size: int = 32, verbose: int = 0) -> Any:
    notice.record(idioms.PREDICT_CLASSES)
    return model.predict(x, batch_size=batch_size, verbose=verbose)


def classes_of(scores: Tensor) -> Any:
    return scores.argmax(axis=-1) if scores.shape[-1] > 1 else (scores > 0.5).astype("int32")


def _predict_classes(model: Model, x: Nested, batch_size: int = 32, verbose: int = 0) -> Any:
    return classes_of(_predict_proba(model, x, batch_size, verbose))


def _restore_models() -> None:
    sequential.Sequential.predict_proba = _predict_proba
    sequential.Sequential.predict_classes = _predict_classes

    @around(callbacks.CallbackList, "_process_logs")
    def keep_numpy_values(
        process: Function, callback_list: Any, logs: Logs, *args: Any, **kwargs: Any
    ) -> Any:
        """Graph mode's logs are NumPy scalars until Keras turns them into Python's."""
        is_numpy = isinstance(logs, dict) and not any(map(tf.is_tensor, tf.nest.flatten(list(logs.values()))))
        return logs if is_numpy else process(callback_list, logs, *args, **kwargs)
