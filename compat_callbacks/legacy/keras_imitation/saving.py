"""Keras 2.2.4's files: always HDF5, whatever their name, and loaded back into its own classes."""

import contextlib
import importlib
import io
import json
import os
import pickle
import tempfile
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import h5py
from tf_keras.src import backend
from tf_keras.src.saving import object_registration
from tf_keras.src.saving.legacy import hdf5_format
from tf_keras.src.saving.legacy.saved_model import json_utils
from tf_keras.src.utils import io_utils

from ...internals.old_yaml import parse_yaml
from ...old_apis.versions import KERAS_VERSION
from ..tf_keras_1_15.saving import note_file_name
from . import optimizers


def _class_names(config: Any) -> Iterator[str]:
    if isinstance(config, dict) and isinstance(config.get("class_name"), str):
        yield config["class_name"]
    if isinstance(config, dict | list | tuple):
        for part in config.values() if isinstance(config, dict) else config:
            yield from _class_names(part)


def with_old_classes(config: Any, custom_objects: Any) -> dict[str, Any]:
    """tf-keras builds the layers inside a model or a wrapper. As custom objects, ours go before its own."""
    keras = importlib.import_module("keras")
    ours = {"Model": keras.Model, "Functional": keras.Model, "Sequential": keras.Sequential}
    ours.update(
        {name: getattr(keras.layers, name) for name in _class_names(config) if hasattr(keras.layers, name)}
    )
    registered = {
        **object_registration.get_custom_objects(),
        **vars(object_registration._THREAD_LOCAL_CUSTOM_OBJECTS),
    }
    return {**ours, **registered, **(custom_objects or {})}


def model_from_config(config: dict[str, Any], custom_objects: Any = None) -> Any:
    if isinstance(config, list):
        raise TypeError(
            "model_from_config takes a dictionary. For a list of layers, use Sequential.from_config."
        )
    return importlib.import_module("keras.layers").deserialize(config, custom_objects)


def model_from_json(json_string: str | bytes, custom_objects: Any = None) -> Any:
    return model_from_config(json_utils.decode(json_string), custom_objects)


def model_from_yaml(yaml_string: str, custom_objects: Any = None) -> Any:
    return model_from_config(parse_yaml(yaml_string), custom_objects)


def _opened(file: Any, mode: str) -> contextlib.AbstractContextManager[Any]:
    return contextlib.nullcontext(file) if isinstance(file, h5py.Group) else h5py.File(file, mode)


def _may_write(filepath: Any, overwrite: bool) -> bool:
    note_file_name(filepath)
    is_there = isinstance(filepath, str | os.PathLike) and os.path.isfile(filepath)
    return overwrite or not is_there or io_utils.ask_to_proceed_with_overwrite(filepath)


def _as_json(value: Any) -> str:
    return json.dumps(value, default=json_utils.get_json_type)


def save_weights_to_hdf5_group(f: Any, layers: Any) -> None:
    hdf5_format.save_weights_to_hdf5_group(f, _Layers(layers))


def load_weights_from_hdf5_group(f: Any, layers: Any, reshape: bool = False) -> None:
    hdf5_format.load_weights_from_hdf5_group(f, _Layers(layers))


def load_weights_from_hdf5_group_by_name(
    f: Any, layers: Any, skip_mismatch: bool = False, reshape: bool = False
) -> None:
    hdf5_format.load_weights_from_hdf5_group_by_name(f, _Layers(layers), skip_mismatch)


class _Layers:
    """These functions took a list of layers, where tf-keras's take a model."""

    def __init__(self, layers: Any) -> None:
        self.layers = list(layers)
        self._trainable_weights: list[Any] = []
        self._non_trainable_weights: list[Any] = []

    def _flatten_layers(self) -> list[Any]:
        return self.layers


def _save_weights(group: Any, model: Any) -> None:
    save_weights_to_hdf5_group(group, model.layers)
    group.attrs["keras_version"] = KERAS_VERSION.encode()


def save_model(model: Any, filepath: Any, overwrite: bool = True, include_optimizer: bool = True) -> None:
    if not issubclass(type(model), Saving):
        return model.save(filepath, overwrite, include_optimizer)
    if not _may_write(filepath, overwrite):
        return
    attributes = {"keras_version": KERAS_VERSION, "backend": backend.backend()}
    attributes["model_config"] = _as_json({"class_name": type(model).__name__, "config": model.get_config()})
    optimizer = model.optimizer if include_optimizer else None
    if isinstance(optimizer, optimizers.TFOptimizer):
        warnings.warn(
            "A tf.train optimizer is not saved: compile the model again after loading it.", stacklevel=2
        )
        optimizer = None
    if optimizer:
        optimizer_config = {"class_name": type(optimizer).__name__, "config": optimizer.get_config()}
        attributes["training_config"] = _as_json(
            {"optimizer_config": optimizer_config, **model._compile_arguments}
        )
    with _opened(filepath, "w") as file:
        file.attrs.update({name: text.encode() for name, text in attributes.items()})
        _save_weights(file.create_group("model_weights"), model)
        if optimizer and optimizer.weights:
            group = file.create_group("optimizer_weights")
            names = [f"param_{index}" for index in range(len(optimizer.weights))]
            hdf5_format.save_attributes_to_hdf5_group(
                group, "weight_names", [name.encode() for name in names]
            )
            group.update(zip(names, optimizer.get_weights(), strict=True))


def _with_custom_objects(config: Any, custom_objects: dict[str, Any]) -> Any:
    if isinstance(config, list):
        return [_with_custom_objects(each, custom_objects) for each in config]
    if isinstance(config, dict) and "class_name" not in config:
        return {name: _with_custom_objects(each, custom_objects) for name, each in config.items()}
    return custom_objects.get(config, config) if isinstance(config, str) else config


def load_model(filepath: Any, custom_objects: Any = None, compile: bool = True) -> Any:
    with _opened(filepath, "r") as file, object_registration.CustomObjectScope(custom_objects or {}):
        if "model_config" not in file.attrs:
            raise ValueError(
                f"{filepath} holds no model. If it holds weights, build the model and call `load_weights`."
            )
        model = model_from_json(file.attrs["model_config"], custom_objects)
        model.load_weights(file)
        if not compile:
            return model
        if "training_config" not in file.attrs:
            warnings.warn(
                "The file has no training configuration, so the model is not compiled.", stacklevel=2
            )
            return model
        arguments = _with_custom_objects(
            json_utils.decode(file.attrs["training_config"]), custom_objects or {}
        )
        model.compile(optimizers.deserialize(arguments.pop("optimizer_config"), custom_objects), **arguments)
        if "optimizer_weights" in file and model._objective:
            model._make_train_function()
            try:
                model.optimizer.set_weights(hdf5_format.load_optimizer_weights_from_hdf5_group(file))
            except ValueError as error:
                warnings.warn(
                    f"The optimizer starts afresh, since its saved state does not fit: {error}", stacklevel=2
                )
        return model


def pickle_model(model: Any) -> bytes:
    buffer = io.BytesIO()
    save_model(model, buffer)
    return buffer.getvalue()


def unpickle_model(state: bytes) -> Any:
    """As a model of this process's `keras`, which may be an original."""
    with warnings.catch_warnings(), tempfile.TemporaryDirectory() as folder:
        warnings.filterwarnings("ignore", "(The file has no|No) training configuration")
        file = Path(folder, "model.h5")
        file.write_bytes(state)
        return importlib.import_module("keras.models").load_model(str(file))


def _write_pickled(group: Any, state: dict[str, Any]) -> None:
    """Keras 2.2.4 pickled the tree of a model's HDF5 file, as dictionaries."""
    for name, value in state.items():
        if isinstance(value, dict):
            _write_pickled(group.require_group(name), value)
        elif f"_{name}_pickled" in state:
            group[name] = pickle.loads(value)
        elif name != "_is_group" and not (name.startswith("_") and name.endswith("_pickled")):
            group.attrs[name] = value


class Saving:
    """Part of our Model."""

    def save(self, filepath: Any, overwrite: bool = True, include_optimizer: bool = True) -> None:
        save_model(self, filepath, overwrite, include_optimizer)

    def save_weights(self, filepath: Any, overwrite: bool = True) -> None:
        if _may_write(filepath, overwrite):
            with _opened(filepath, "w") as file:
                _save_weights(file, self)

    def load_weights(
        self: Any, filepath: Any, by_name: bool = False, skip_mismatch: bool = False, reshape: bool = False
    ) -> None:
        if not self.built:
            raise ValueError(
                "The model has no weights yet. Give its first layer an input shape, or call `build`."
            )
        with _opened(filepath, "r") as file:
            group = file if "layer_names" in file.attrs else file.get("model_weights", file)
            if by_name:
                load_weights_from_hdf5_group_by_name(group, self.layers, skip_mismatch)
            else:
                load_weights_from_hdf5_group(group, self.layers)

    def __reduce__(self) -> tuple[Any, ...]:
        return unpickle_model, (pickle_model(self),)

    def __setstate__(self: Any, state: dict[str, Any]) -> None:
        buffer = io.BytesIO()
        with h5py.File(buffer, "w") as file:
            _write_pickled(file, state)
        vars(self).update(vars(unpickle_model(buffer.getvalue())))

    def __deepcopy__(self, memo: dict[int, Any]) -> Any:
        return unpickle_model(pickle_model(self))
