"""Gives tf-keras's layers their old behaviour."""

from typing import Any

import tensorflow.compat.v1 as tf
from tf_keras.src import backend
from tf_keras.src.engine import base_layer, base_layer_utils, base_layer_v1
from tf_keras.src.layers import Dot, ReLU, Softmax
from tf_keras.src.layers.normalization.batch_normalization import BatchNormalizationBase
from tf_keras.src.layers.rnn import base_rnn, dropout_rnn_cell_mixin

from ...internals.patching import Function, around
from ...internals.private import private
from ...internals.shapes import Layer, Tensor
from ...old_apis import behaviours
from ..release import had
from .backend import batch_dot


def apply() -> None:
    _restore_masks()
    if had(behaviours.BATCH_AXES_IN_DOT):
        _restore_dot()
    base_layer.Layer.apply = lambda layer, inputs, *args, **kwargs: layer(inputs, *args, **kwargs)
    for cls in (base_layer.Layer, base_layer_v1.Layer):
        # Keras finds out by itself now which inputs an update depends on.
        around(cls, "add_update")(lambda add, layer, updates, inputs=None: add(layer, _assigning(updates)))
    around(base_layer.Layer, "add_loss")(lambda add, layer, losses, inputs=None: add(layer, losses))

    @around(base_rnn.RNN, "build")
    def build_without_cell_scope(build: Function, layer: Layer, input_shape: Any) -> None:
        """Weights were `lstm/kernel`, not `lstm/lstm_cell/kernel`, and their tags follow their names."""
        cell, scope = layer.cell, tf.compat.v2.get_current_name_scope()
        if not (isinstance(cell, base_layer.Layer) and scope and had(behaviours.RNN_WITHOUT_CELL_SCOPE)):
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


def _assigning(updates: Any) -> Any:
    """Standalone Keras took a pair of a variable and its new value for an update. tf-keras drops it."""
    match updates:
        case list():
            return list(map(_assigning, updates))
        case (tf.compat.v2.Variable() as variable, value):
            if not tf.executing_eagerly_outside_functions():
                return variable.assign(value)
            is_training = base_layer_utils.call_context().training
            return (lambda: variable.assign(value)) if is_training else []
    return updates


class _MaskCache(backend.ContextValueCache):
    """One dropout mask serves a whole sequence. Run eagerly, tf-keras draws a new one inside its loop."""

    def setdefault(self, key: Any = None, default: Any = None, kwargs: Any = None) -> Any:
        mask = self._get_recursive(self._key())
        return super().setdefault(key, default, kwargs) if mask is None else mask


def _restore_masks() -> None:
    if had(behaviours.SOFTMAX_WITHOUT_MASK):
        _pass_mask_by(Softmax)
    if had(behaviours.NORMALIZATION_WITHOUT_MASK):
        _pass_mask_by(BatchNormalizationBase)

    @around(ReLU, "__init__")
    def drop_mask(initialize: Function, layer: Layer, *args: Any, **kwargs: Any) -> None:
        initialize(layer, *args, **kwargs)
        if type(layer) is ReLU and had(behaviours.RELU_WITHOUT_MASK):
            layer.supports_masking = False


def _pass_mask_by(cls: Any) -> None:
    """Its `call` took no mask. One that is passed by hand, as newer layers do, still counts."""
    expects_mask = private(base_layer.Layer, "_expects_mask_arg").fget
    cls._expects_mask_arg = property(lambda layer: type(layer).call is not cls.call and expects_mask(layer))


def _restore_dot() -> None:
    @around(Dot, "_merge_function")
    def over_batch_axes(merge: Function, layer: Layer, inputs: list[Tensor]) -> Tensor:
        ranks = [backend.ndim(tensor) for tensor in inputs]
        if len(ranks) != 2 or max(ranks) < 4:
            return merge(layer, inputs)
        given = [layer.axes] * 2 if isinstance(layer.axes, int) else layer.axes
        axes = [axis % rank for axis, rank in zip(given, ranks, strict=True)]
        if layer.normalize:
            inputs = list(map(tf.math.l2_normalize, inputs, axes))
        return batch_dot(inputs[0], inputs[1], axes)
