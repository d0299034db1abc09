"""`keras.layers`. Each class is made on first use, from tf-keras's class of the same name."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

import tensorflow.compat.v1 as tf
from tf_keras.api._v1.keras import layers as current
from tf_keras.src import backend
from tf_keras.src.layers.convolutional import base_conv
from tf_keras.src.layers.merging import base_merge
from tf_keras.src.layers.pooling import (
    base_global_pooling1d,
    base_global_pooling2d,
    base_global_pooling3d,
    base_pooling2d,
)
from tf_keras.src.layers.rnn import base_conv_lstm, base_conv_rnn, rnn_utils

from ...old_apis import idioms
from ...old_apis.keywords import LAYER_ALIASES
from ...old_apis.module_paths import keras_layout
from .. import notice
from . import backend as old_backend
from . import initializers, keras1, lookup, seeds
from .layer_base import Layer as Layer
from .layer_base import OldLayer, Twin, as_tuples, with_declared_shape
from .normalization import OldBatchNormalization

_MERGES = ("add", "average", "concatenate", "dot", "maximum", "minimum", "multiply", "subtract")
_REMOVED = ("Highway", "MaxoutDense", "Recurrent")


class _OldLambda:
    def call(self: Any, inputs: Any, mask: Any = None, training: Any = None) -> Any:
        """tf-keras's refuses a function that makes variables, as one that calls a new layer does."""
        offered = {"mask": mask} if self._fn_expects_mask_arg else {}
        outputs = self.function(inputs, **{**self.arguments, **offered})
        if self._output_shape is None:
            # Old Keras called the function a second time to learn the shape.
            seeds.draw_again_for_this_call()
            return outputs
        shape = as_tuples(tf.nest.map_structure(lambda tensor: getattr(tensor, "shape", None), inputs))
        declared = self._output_shape(shape) if callable(self._output_shape) else (None, *self._output_shape)
        return with_declared_shape(outputs, declared)


class _OldDot:
    def _merge_function(self: Any, inputs: Any) -> Any:
        from ..tf_keras_1_15.backend import batch_dot

        wanted = (self.axes, self.axes) if isinstance(self.axes, int) else self.axes
        axes = [axis % len(tensor.shape) for axis, tensor in zip(wanted, inputs, strict=True)]
        if self.normalize:
            inputs = [tf.nn.l2_normalize(tensor, axis) for axis, tensor in zip(axes, inputs, strict=True)]
        return batch_dot(inputs[0], inputs[1], axes)


class _OldUpSampling2D:
    def call(self: Any, inputs: Any) -> Any:
        return old_backend.resize_images(
            inputs, self.size[0], self.size[1], self.data_format, self.interpolation
        )


class _OldBidirectional:
    def build(self: Any, input_shape: Any) -> None:
        """A masked step repeated the last output. Today it gives zeros."""
        self.forward_layer.zero_output_for_mask = self.backward_layer.zero_output_for_mask = False
        super().build(input_shape)  # type: ignore[misc]


class _ConvRNN2D(base_conv_rnn.ConvRNN):
    def __init__(self, cell: Any, *args: Any, **kwargs: Any) -> None:
        super().__init__(2, cell, *args, **kwargs)


class _ConvLSTM2DCell(base_conv_lstm.ConvLSTMCell):
    __init__ = functools.partialmethod(base_conv_lstm.ConvLSTMCell.__init__, 2)


class _Pooling2DBase(base_pooling2d.Pooling2D):
    """A subclass gives `_pooling_function`."""

    def __init__(self, pool_size: Any = (2, 2), strides: Any = None, *args: Any, **kwargs: Any) -> None:
        super().__init__(None, pool_size, strides, *args, **kwargs)

    def call(self, inputs: Any) -> Any:
        settings = {name: getattr(self, name) for name in ("pool_size", "strides", "padding", "data_format")}
        return self._pooling_function(inputs=inputs, **settings)


_BEHAVIOUR = {
    "BatchNormalization": OldBatchNormalization,
    "Bidirectional": _OldBidirectional,
    "Dot": _OldDot,
    "Lambda": _OldLambda,
    "UpSampling2D": _OldUpSampling2D,
}
_RENAMED_BASES = {
    "ConvRNN2D": _ConvRNN2D,
    "ConvLSTM2DCell": _ConvLSTM2DCell,
    # Private, but the usual bases of a script's own merge, convolution or pooling.
    "_Conv": base_conv.Conv,
    "_GlobalPooling1D": base_global_pooling1d.GlobalPooling1D,
    "_GlobalPooling2D": base_global_pooling2d.GlobalPooling2D,
    "_GlobalPooling3D": base_global_pooling3d.GlobalPooling3D,
    "_Merge": base_merge._Merge,
    "_Pooling2D": _Pooling2DBase,
}


def _constructor(name: str, base: Any) -> Callable[..., None]:
    # The old-style BatchNormalization passes everything on to its base.
    signature = inspect.signature((base.__mro__[1] if name == "BatchNormalization" else base).__init__)
    positions = {name: index - 1 for index, name in enumerate(signature.parameters)}
    default_initializers = {
        name: each.default for name, each in signature.parameters.items() if name.endswith("_initializer")
    }

    def __init__(self: Any, *args: Any, **kwargs: Any) -> None:
        args, kwargs = keras1.translate(name, args, kwargs)
        for keyword, default in default_initializers.items():
            if positions[keyword] < len(args):
                at = positions[keyword]
                args = (*args[:at], initializers.get(args[at]), *args[at + 1 :])
            else:
                kwargs[keyword] = initializers.get(kwargs.get(keyword, default))
        if name == "InputLayer":
            kwargs = _input_arguments(args, kwargs)
            args = ()
        base.__init__(self, *args, **kwargs)
        for noisy in (self, getattr(self, "cell", None)):
            if hasattr(noisy, "_random_generator"):
                vars(noisy)["_random_generator"] = seeds.Generator(getattr(noisy, "seed", None))

    __init__.__signature__ = signature  # type: ignore[attr-defined]
    __init__.__qualname__ = f"{name}.__init__"
    return __init__


def _input_arguments(args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, Any]:
    order = ("input_shape", "batch_size", "batch_input_shape", "dtype", "input_tensor", "sparse", "name")
    return {
        name: value
        for name, value in dict(**dict(zip(order, args, strict=False)), **kwargs).items()
        if value is not None
    }


@functools.cache
def _twin(name: str) -> type:
    base = _RENAMED_BASES.get(name) or getattr(current, name)
    home = keras_layout()["keras.layers"].homes.get(name, "keras.layers")
    namespace = {
        "__init__": _constructor(name, base),
        "__module__": home,
        "__doc__": base.__doc__,
        "_stands_for": base,
    }
    return Twin(name, (*filter(None, [_BEHAVIOUR.get(name)]), OldLayer, base), namespace)


def Input(
    shape: Any = None,
    batch_shape: Any = None,
    name: str | None = None,
    dtype: Any = None,
    sparse: bool = False,
    tensor: Any = None,
    batch_size: int | None = None,
) -> Any:
    if shape is None and not batch_shape and tensor is None:
        raise ValueError("Input needs a `shape`, a `batch_shape` or a `tensor`.")
    batch_shape = batch_shape or (None if shape is None else (batch_size, *shape))
    dtype = dtype or (backend.floatx() if tensor is None else None)
    layer = _twin("InputLayer")(
        batch_input_shape=batch_shape, name=name, dtype=dtype, sparse=sparse, input_tensor=tensor
    )
    return layer.output


@functools.cache
def _merge_function(name: str) -> Callable[..., Any]:
    @functools.wraps(getattr(current, name))
    def merge(inputs: Any, *args: Any, **kwargs: Any) -> Any:
        return _twin(name.capitalize())(*args, **kwargs)(inputs)

    return merge


def _generate_dropout_mask(ones: Any, rate: float, training: Any = None, count: int = 1) -> Any:
    """A script's own RNN cells import this and the next."""
    masks = [
        backend.in_train_phase(lambda: old_backend.dropout(ones, rate), ones, training) for _ in range(count)
    ]
    return masks if count > 1 else masks[0]


_standardize_args = rnn_utils.standardize_args


def _atrous(name: str) -> Callable[..., Any]:
    def make(*args: Any, **kwargs: Any) -> Any:
        notice.record(idioms.KERAS1_KEYWORDS)
        return _twin(name)(*args, dilation_rate=kwargs.pop("atrous_rate", 1), **kwargs)

    return make


AtrousConv1D = AtrousConvolution1D = _atrous("Conv1D")
AtrousConv2D = AtrousConvolution2D = _atrous("Conv2D")
serialize = lookup.serialize


def deserialize(config: dict[str, Any], custom_objects: Any = None) -> Any:
    from .saving import with_old_classes

    return lookup.deserialize(config, with_old_classes(config, custom_objects), "keras.layers", "layer")


def __getattr__(name: str) -> Any:
    name = LAYER_ALIASES.get(name, name)
    if name in _MERGES:
        return _merge_function(name)
    if name in _REMOVED:
        from . import removed_layers

        return getattr(removed_layers, name)
    base = _RENAMED_BASES.get(name) or getattr(current, name, None)
    if isinstance(base, type) and issubclass(base, current.Layer):
        return _twin(name)
    raise AttributeError(f"module 'keras.layers' has no attribute {name!r}")
