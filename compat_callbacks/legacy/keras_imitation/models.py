"""Keras 2.2.4's `Model` and `Sequential`."""

import copy
from typing import Any

import tensorflow.compat.v1 as tf
from tf_keras.src import backend as current
from tf_keras.src.engine import base_layer, functional, sequential, training
from tf_keras.src.models import cloning
from tf_keras.src.saving import object_registration
from tf_keras.src.utils import layer_utils

from ...internals.frames import called_by_user
from ...internals.private import private
from ...old_apis import idioms
from .. import notice
from . import keras1, layers, normalization, saving
from .compiling import Compiling
from .fitting import Fitting
from .layer_base import OldLayer

get_source_inputs = layer_utils.get_source_inputs
print_layer_summary = layer_utils.print_summary
_NOISE_LAYERS = ("Dropout", "GaussianNoise", "BatchNormalization")


def _links_tensors(args: tuple[Any, ...], kwargs: dict[str, Any]) -> bool:
    return len(args) >= 2 or bool({"outputs", "output"} & kwargs.keys())


class Model(Fitting, Compiling, saving.Saving, OldLayer, training.Model):
    _stands_for = training.Model
    _takes_datasets = False

    def __new__(cls, *args: Any, **kwargs: Any) -> Any:
        chosen = _LinkedModel if cls is Model and _links_tensors(args, kwargs) else cls
        return training.Model.__new__(chosen)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        args, kwargs = keras1.translate("Model", args, kwargs)
        if not isinstance(self, functional.Functional) and _links_tensors(args, kwargs):
            # A subclass that passes tensors on. tf-keras would change this class's bases, for all models.
            subclass: Any = next(cls for cls in type(self).__mro__ if Model in cls.__bases__)
            subclass.__bases__ = tuple(_LinkedModel if base is Model else base for base in subclass.__bases__)
            subclass.__new__(subclass)
        super().__init__(*args, **kwargs)

    def _default_name(self) -> str:
        return type(self).__name__.lower()

    @property
    def trainable(self) -> bool:
        return self._trainable

    @trainable.setter
    def trainable(self, is_trainable: bool) -> None:
        """The layers keep their own flags. Today it sets theirs too, and so thaws those frozen on purpose."""
        self._trainable = is_trainable

    @property
    def updates(self) -> list[Any]:
        if not (self._is_graph_mode and (self.trainable or self.stateful)):
            return []
        return [*self._updates, *(update for layer in self.layers for update in layer.updates)]

    @property
    def uses_learning_phase(self) -> bool:
        return any(
            any(kind in type(layer).__name__ for kind in _NOISE_LAYERS)
            or bool(getattr(layer, "dropout", 0) or getattr(layer, "recurrent_dropout", 0))
            for layer in self._flatten_layers()
        )

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        with normalization.inside_model(self.trainable):
            return super().__call__(*args, **kwargs)

    def run_internal_graph(self, inputs: Any, masks: Any = None) -> tuple[list[Any], list[Any], list[Any]]:
        outputs = tf.nest.flatten(self.call(inputs, mask=masks))
        return (
            outputs,
            [getattr(each, "_keras_mask", None) for each in outputs],
            list(map(current.int_shape, outputs)),
        )

    def _graph_network_add_loss(self, symbolic_loss: Any) -> None:
        """tf-keras turns the ops of the loss into layers, which then show in `layers` and in saved files."""
        if self._is_graph_mode:
            self._losses.append(symbolic_loss)
        else:
            super()._graph_network_add_loss(symbolic_loss)

    def _build_for(self, arrays: list[Any]) -> None:
        """A model that was given no input shape takes that of its first data."""
        inputs = [
            layers.Input(array.shape[1:], name=f"input_{number}") for number, array in enumerate(arrays, 1)
        ]
        outputs = tf.nest.flatten(self(inputs[0] if len(inputs) == 1 else inputs))
        if self.inputs and self.outputs:
            return
        names = [f"input_{number}" for number in range(1, len(inputs) + 1)]
        self.__dict__.update(
            inputs=inputs, outputs=outputs, input_names=names, _feed_input_names=names, _feed_inputs=inputs
        )
        self.__dict__["_feed_input_shapes"] = list(map(current.int_shape, inputs))
        self.__dict__["output_names"] = [f"output_{number}" for number in range(1, len(outputs) + 1)]

    def _compile_now(self) -> None:
        is_frozen = (
            not layer.trainable
            for layer in self._flatten_layers()
            if "BatchNormalization" in type(layer).__name__
        )
        if any(is_frozen):
            notice.record(idioms.FROZEN_BATCH_NORM)
        super()._compile_now()

    def _set_optimizer(self, optimizer: Any) -> None:
        self.optimizer = optimizer

    def _get_optimizer(self, optimizer: Any) -> Any:
        return optimizer

    @classmethod
    def from_config(cls, config: Any, custom_objects: Any = None) -> Any:
        custom_objects = saving.with_old_classes(config, custom_objects)
        if issubclass(cls, sequential.Sequential):
            return super().from_config(config, custom_objects)
        inputs, outputs, made = functional.reconstruct_from_config(config, custom_objects)
        model = cls(inputs=inputs, outputs=outputs, name=config.get("name"))
        functional.connect_ancillary_layers(model, made)
        return model


class _LinkedModel(Model, functional.Functional):
    """What `Model(inputs, outputs)` gives."""

    def _init_graph_network(self, inputs: Any, outputs: Any) -> None:
        inputs, outputs = (list(each) if isinstance(each, tuple) else each for each in (inputs, outputs))
        super()._init_graph_network(inputs, outputs)

    @property
    def layers(self) -> list[Any]:
        """It is one list, which scripts change: `model.layers.pop()` is how they cut off the top."""
        shown, as_shown = self.__dict__.setdefault("_layer_lists", ([], []))
        if shown == as_shown:
            shown[:] = as_shown[:] = super().layers
        return shown if called_by_user() else list(shown)

    def get_config(self) -> dict[str, Any]:
        return copy.deepcopy(functional.get_network_config(self))


_LinkedModel.__name__ = "Model"
Network = Model


class Sequential(Model, sequential.Sequential):
    _stands_for = sequential.Sequential

    def __init__(self, layers: Any = None, name: str | None = None) -> None:
        super().__init__(layers=layers, name=name)

    @property
    def model(self) -> "Sequential":
        return self

    def get_config(self) -> dict[str, Any]:
        """The input layer is left out where the first layer has the shape."""
        config = super().get_config()
        if len(config["layers"]) > len(self.layers) and "batch_input_shape" in config["layers"][1]["config"]:
            del config["layers"][0]
        return config

    def _build_for(self, arrays: list[Any]) -> None:
        self.build((None, *arrays[0].shape[1:]))

    def build(self, input_shape: Any = None) -> None:
        if self._graph_initialized or input_shape is None:
            return super().build(input_shape)
        waiting = self.layers
        self._self_tracked_trackables.clear()
        first = layers.InputLayer(
            batch_input_shape=tuple(tf.TensorShape(input_shape).as_list()), name=f"{self.name}_input"
        )
        self.add(first)
        self._auto_track_sub_layers = False
        for layer in waiting:
            self.add(layer)


def clone_model(model: Any, input_tensors: Any = None) -> Any:
    is_stack = isinstance(model, sequential.Sequential)
    classes = {type(layer).__name__: type(layer) for layer in model._flatten_layers()}
    with object_registration.CustomObjectScope(classes):
        clone = private(cloning, f"_clone_{'sequential' if is_stack else 'functional'}_model")(
            model, input_tensors
        )
    if is_stack:
        layer_list = [
            layer for layer in clone._self_tracked_trackables if isinstance(layer, base_layer.Layer)
        ]
        return Sequential(layer_list, name=model.name)
    return Model(clone.inputs, clone.outputs, name=model.name)
