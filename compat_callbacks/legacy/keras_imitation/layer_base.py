"""What sets every layer of Keras 2.2.4 apart from tf-keras's."""

import abc
import contextlib
import functools
import inspect
import re
from collections.abc import Callable
from typing import Any

import tensorflow.compat.v1 as tf
from tensorflow.python.ops.resource_variable_ops import BaseResourceVariable
from tf_keras.src import backend as current
from tf_keras.src.engine import base_layer, base_layer_utils, keras_tensor

from ...internals.frames import called_by_user
from ...old_apis import idioms
from .. import notice
from ..errors import GraphOnlyError
from . import initializers, nodes, seeds


class Twin(abc.ABCMeta):
    """A class of ours stands for tf-keras's: `isinstance(layer, keras.layers.Layer)` holds for both."""

    def __instancecheck__(cls, instance: Any) -> bool:
        return cls.__subclasscheck__(type(instance))

    def __subclasscheck__(cls, subclass: type) -> bool:
        return type.__subclasscheck__(vars(cls).get("_stands_for", cls), subclass)


def as_tuples(shape: Any) -> Any:
    """Old layers get and give shapes as tuples of integers, or lists of such tuples."""
    if isinstance(shape, tf.TensorShape):
        return None if shape.rank is None else tuple(shape.as_list())
    if isinstance(shape, list | tuple) and any(
        isinstance(each, list | tuple | tf.TensorShape) for each in shape
    ):
        return [as_tuples(each) for each in shape]
    return tuple(map(tf.dimension_value, shape)) if isinstance(shape, list | tuple) else shape


def _taking_tuples(method: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(method)
    def wrapper(self: Any, input_shape: Any = None, *args: Any, **kwargs: Any) -> Any:
        return method(self, as_tuples(input_shape), *args, **kwargs)

    return wrapper


def with_declared_shape(outputs: Any, declared: Any) -> Any:
    """Old Keras went by the shape that a layer declared, which counts where TensorFlow knows none."""
    declared = as_tuples(declared)
    shapes = declared if isinstance(declared, list) else [declared]
    for tensor, shape in zip(tf.nest.flatten(outputs), shapes, strict=False):
        is_plain = isinstance(shape, tuple) and all(
            size is None or (hasattr(size, "__index__") and size >= 0) for size in shape
        )
        if is_plain and shape and isinstance(tensor, tf.Tensor) and tensor.shape.is_compatible_with(shape):
            tensor.set_shape((None, *shape[1:]))
    return outputs


def _declaring_its_shape(call: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(call)
    def wrapper(self: Any, inputs: Any, *args: Any, **kwargs: Any) -> Any:
        outputs = call(self, inputs, *args, **kwargs)
        shapes = [tensor.shape for tensor in tf.nest.flatten(outputs) if isinstance(tensor, tf.Tensor)]
        is_vague = any(
            shape.rank is None or not shape[1:].is_fully_defined() for shape in shapes if shape.rank != 0
        )
        if (
            is_vague
            and hasattr(type(self).compute_output_shape, "__wrapped__")
            and type(self).call is wrapper
        ):
            input_shape = tf.nest.map_structure(lambda tensor: tensor.shape, inputs)
            with_declared_shape(outputs, self.compute_output_shape(input_shape))
        return outputs

    # Keras reads the signature to learn whether to pass `mask` and `training`.
    wrapper.__signature__ = inspect.signature(call)  # type: ignore[attr-defined]
    return wrapper


def _is_in_a_loop() -> bool:
    context = None if tf.executing_eagerly() else tf.get_default_graph()._get_control_flow_context()
    return context is not None and context.GetWhileContext() is not None


def _keras_shape() -> property:
    return property(lambda tensor: as_tuples(tensor.shape), lambda tensor, shape: None)


for _tensor_class in (tf.Tensor, tf.compat.v2.Variable, keras_tensor.KerasTensor):
    _tensor_class._keras_shape = _keras_shape()


# `total = weight; total += x` made a new tensor. Today's variables refuse it.
for _operation in ("add", "sub", "mul", "truediv"):
    setattr(BaseResourceVariable, f"__i{_operation}__", getattr(BaseResourceVariable, f"__{_operation}__"))


def _weight_list(name: str) -> property:
    """Old layers assign their lists of weights, and append to them."""

    def read(layer: Any) -> Any:
        return getattr(super(OldLayer, layer), name)

    def write(layer: Any, weights: Any) -> None:
        vars(layer)[f"_{name}"] = list(weights)

    return property(read, write)


def _unused_links(name: str) -> property:
    """Scripts that cut a model clear these names, which Keras 2.2.4 no longer read."""

    def read(layer: Any) -> Any:
        return getattr(super(OldLayer, layer), name)

    return property(read, lambda layer, links: None)


class OldLayer(metaclass=Twin):
    """Comes before a tf-keras layer among a class's bases.

    It is no Layer itself, since tf-keras rewrites the bases of every Layer to suit the mode.
    """

    _name: str
    trainable_weights = _weight_list("trainable_weights")
    non_trainable_weights = _weight_list("non_trainable_weights")
    inbound_nodes = _unused_links("inbound_nodes")
    outbound_nodes = _unused_links("outbound_nodes")

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        for name, adapt in (
            ("build", _taking_tuples),
            ("compute_output_shape", _taking_tuples),
            ("call", _declaring_its_shape),
        ):
            method: Any = vars(cls).get(name)
            if hasattr(method, "__globals__") and not cls.__module__.startswith(
                ("keras.", "compat_callbacks.")
            ):
                setattr(cls, name, adapt(method))

    def _default_name(self) -> str:
        words = re.sub(
            "(?<=[a-z])(?=[A-Z])", "_", re.sub("(.)([A-Z][a-z0-9]+)", r"\1_\2", type(self).__name__)
        )
        return ("private" if words.startswith("_") else "") + words.lower()

    def _init_set_name(self, name: str | None, zero_based: bool = True) -> None:
        if not name:
            notice.record(idioms.LAYER_NUMBERING)
            stem = self._default_name()
            name = f"{stem}_{current.get_uid(stem)}"
        self._name = name

    @property
    def name(self) -> str:
        return self._name

    @name.setter
    def name(self, name: str) -> None:
        self._name = name

    @property
    def dtype(self) -> Any:
        return super().dtype  # type: ignore[misc]

    @dtype.setter
    def dtype(self, dtype: Any) -> None:
        self._set_dtype_policy(dtype)  # type: ignore[attr-defined]

    @property
    def batch_input_shape(self) -> Any:
        return self._batch_input_shape

    @batch_input_shape.setter
    def batch_input_shape(self, shape: Any) -> None:
        self._batch_input_shape = shape

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        call_seeds = self.__dict__.setdefault("_call_seeds", seeds.CallSeeds())
        with contextlib.ExitStack() as stack:
            if any(isinstance(each, keras_tensor.KerasTensor) for each in tf.nest.flatten((args, kwargs))):
                stack.enter_context(seeds.assembling())
                if not current.global_learning_phase_is_set():
                    # A graph holds the training branch from the start, and its seeds were drawn then.
                    stack.enter_context(current.deprecated_internal_learning_phase_scope(1))
            elif _is_in_a_loop() and not (context := base_layer_utils.call_context()).in_call:
                # Outside a call, tf-keras would run the session for the inputs' history, and deadlock.
                # Later releases take a dictionary of arguments where tf-keras 2.15 takes `training`.
                nothing: Any = None if "training" in inspect.signature(context.enter).parameters else {}
                stack.enter_context(context.enter(self, None, False, nothing))
            stack.enter_context(call_seeds.for_call())
            # Old Keras ran `call` as plain Python.
            return tf.autograph.experimental.do_not_convert(super().__call__)(*args, **kwargs)  # type: ignore[misc]

    def add_weight(self, *args: Any, **kwargs: Any) -> Any:
        if args and isinstance(args[0], tuple | list):
            notice.record(idioms.KERAS1_KEYWORDS)
            kwargs["shape"], args = args[0], args[1:]
        return self._add_old_weight(*args, **kwargs)

    def _add_old_weight(
        self,
        name: Any = None,
        shape: Any = None,
        dtype: Any = None,
        initializer: Any = None,
        *args: Any,
        **kwargs: Any,
    ) -> Any:
        initialize = initializers.get(initializer or "glorot_uniform")
        dtype = tf.as_dtype(dtype or current.floatx())

        def first_value(shape: Any, dtype: Any = dtype, **ignored: Any) -> Any:
            with seeds.for_weights():
                return tf.cast(initialize(as_tuples(shape)), dtype)

        # Files tell weights apart by name, and eager variables are not numbered.
        count = len(self._trainable_weights) + len(self._non_trainable_weights)  # type: ignore[attr-defined]
        name = name or ("Variable" if not count else f"Variable_{count}")
        return super().add_weight(name, shape, dtype, first_value, *args, **kwargs)  # type: ignore[misc]

    def compute_output_shape(self, input_shape: Any) -> Any:
        shape = super().compute_output_shape(input_shape)  # type: ignore[misc]
        return as_tuples(shape) if called_by_user() else shape

    def get_losses_for(self, inputs: Any) -> Any:
        return self._in_graph("get_losses_for")(inputs)

    def get_updates_for(self, inputs: Any) -> Any:
        return self._in_graph("get_updates_for")(inputs)

    def _in_graph(self, method: str) -> Any:
        if not hasattr(super(), method):
            raise GraphOnlyError.about(f"`{method}`", "use `layer.losses`, and let Keras run the updates")
        return getattr(super(), method)

    def assert_input_compatibility(self, inputs: Any) -> None:
        base_layer.input_spec.assert_input_compatibility(self.input_spec, inputs, self.name)  # type: ignore[attr-defined]

    def _handle_activity_regularization(self: Any, inputs: Any, outputs: Any) -> None:
        """The penalty was summed over the batch. Today it is averaged."""
        if self._activity_regularizer:
            notice.record(idioms.LOSS_SCALING)
            for output in tf.nest.flatten(outputs):
                self.add_loss(tf.convert_to_tensor(self._activity_regularizer(output)), inputs=inputs)


nodes.give_lists(OldLayer)


class Layer(OldLayer, base_layer.Layer):
    """The base of the script's own layers."""

    _stands_for = base_layer.Layer
    __module__ = "keras.engine.base_layer"

    def __init__(self, **kwargs: Any) -> None:
        # Old layers often set their attributes first and call this last.
        kept = {name: self.__dict__[name] for name in ("_activity_regularizer",) if name in self.__dict__}
        kwargs.setdefault("dtype", kwargs.pop("input_dtype", None))
        super().__init__(**kwargs)
        self.__dict__.update(kept)

    def __setattr__(self, name: str, value: Any) -> None:
        """A variable or a layer kept in an attribute was not thereby trained."""
        object.__setattr__(self, name, value)

    def __delattr__(self, name: str) -> None:
        object.__delattr__(self, name)

    @property
    def trainable_weights(self) -> list[Any]:
        return self._trainable_weights if self.trainable else []

    @trainable_weights.setter
    def trainable_weights(self, weights: list[Any]) -> None:
        self._trainable_weights = weights

    @property
    def non_trainable_weights(self) -> list[Any]:
        return (
            self._non_trainable_weights
            if self.trainable
            else self._trainable_weights + self._non_trainable_weights
        )

    @non_trainable_weights.setter
    def non_trainable_weights(self, weights: list[Any]) -> None:
        self._non_trainable_weights = weights

    def compute_output_shape(self, input_shape: Any) -> Any:
        return input_shape

    def get_config(self) -> dict[str, Any]:
        shape = {"batch_input_shape": self.batch_input_shape} if hasattr(self, "batch_input_shape") else {}
        return {
            "name": self.name,
            "trainable": self.trainable,
            **shape,
            **({"dtype": self.dtype} if shape else {}),
        }
