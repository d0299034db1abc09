"""Patches that let the closing notice name what the script relied on."""

import importlib
import importlib.util
import sys
import warnings
from collections.abc import Callable, Iterator
from types import ModuleType, SimpleNamespace
from typing import Any

import numpy as np
import tensorflow.compat.v1 as tf

from ...internals.frames import called_by_user
from ...internals.patching import Function, around, wrap
from ...internals.private import is_keras
from ...internals.shapes import Layer, Model
from ...old_apis import idioms
from ...old_apis.defaults import METRIC_NAMES, STANDALONE_OPTIMIZERS
from ...old_apis.idioms import Idiom
from ...old_apis.keras_names import name_idiom
from ...old_apis.module_paths import MOVED_MODULES
from ...runtimes.structure import sublayers
from ..hooks import keras_usage, notice
from ..hooks.facade import is_star_import
from ..tf_keras_1_15.saving import note_file_name
from ..tf_keras_1_15.watching import note_callbacks

_RANDOM_FUNCTIONS = (
    "dropout random_binomial random_normal random_uniform random_uniform_variable truncated_normal"
)


class _WatchedModule(ModuleType):
    def __getattribute__(self, name: str) -> Any:
        get = super().__getattribute__
        value = get(name)
        # Keras reads its own modules many times in each batch, so the cheap question comes first.
        idiom = name[0] != "_" and name_idiom(get("__name__").partition(".")[2], name)
        if idiom and called_by_user() and not is_star_import(sys._getframe(1)):
            notice.record(idiom)
        return value

    def __getattr__(self, name: str) -> ModuleType:
        """Scripts of other releases use `keras.engine.topology` and its like without importing them."""
        path = f"{self.__name__}.{name}"
        if path in MOVED_MODULES and called_by_user() and importlib.util.find_spec(path):
            notice.record(idioms.KERAS_MODULE_PATHS)
            return importlib.import_module(path)
        raise AttributeError(f"module {self.__name__!r} has no attribute {name!r}")


def start(keras: ModuleType) -> None:
    for name, module in list(sys.modules.items()):
        if name.partition(".")[0] == "keras" and type(module) is ModuleType:
            module.__class__ = _WatchedModule
    _watch_layers(keras)
    _watch_models(keras)
    _watch_optimizers(keras.optimizers)
    _watch_callbacks(keras.callbacks)
    _note(
        importlib.import_module("keras.preprocessing.image").ImageDataGenerator,
        "flow flow_from_dataframe flow_from_directory random_transform",
        idioms.IMAGE_SHIFT_AXES,
        lambda images, *_, **__: np.any(images.width_shift_range) or np.any(images.height_shift_range),
    )


def _note(
    owner: Any, names: str, idiom: Idiom, applies: Callable[..., object] = lambda *_, **__: True
) -> None:
    """Record `idiom` for each call whose arguments it `applies` to. A release need not have all `names`."""

    def noted(call: Function, *args: Any, **kwargs: Any) -> Any:
        result = call(*args, **kwargs)
        if applies(*args, **kwargs):
            notice.record(idiom)
        return result

    for name in names.split():
        if hasattr(owner, name):
            wrap(owner, name, noted)


def _watch_layers(keras: ModuleType) -> None:
    backend, layers = keras.backend, keras.layers
    _note(backend, "get_uid", idioms.LAYER_NUMBERING)
    _note(backend, _RANDOM_FUNCTIONS, idioms.NUMPY_SEEDING, lambda *_, seed=None, **__: seed is None)
    _note(backend, "batch_dot", idioms.BATCH_DOT, lambda x, y, *_, **__: max(map(backend.ndim, (x, y))) > 3)
    if "2.1.3" <= keras.__version__ < "2.3":
        _note(backend, "moving_average_update", idioms.BATCH_NORM_AVERAGES)
    for cls in (layers.LSTM, layers.GRU):
        _note(
            cls,
            "__init__",
            idioms.RNN_DEFAULTS,
            lambda *a, **k: len(a) < 4 and "recurrent_activation" not in k,
        )

    def warn(message: str, category: type[Warning] = UserWarning, stacklevel: int = 1) -> None:
        notice.record(idioms.KERAS1_KEYWORDS)
        warnings.warn(message, category, stacklevel=stacklevel + 1)

    # Each of its warnings is about a Keras 1 spelling.
    if interfaces := sys.modules.get("keras.legacy.interfaces"):
        vars(interfaces)["warnings"] = SimpleNamespace(warn=warn)


def _watch_models(keras: ModuleType) -> None:
    model_class = keras.models.Model
    # Not where `fit` passes a generator on. `_note` puts two frames between the caller and the test.
    for cls in (model_class, keras.models.Sequential):
        names = " ".join({"fit_generator", "evaluate_generator", "predict_generator"} & vars(cls).keys())
        _note(cls, names, idioms.FIT_GENERATOR, lambda *_, **__: called_by_user(depth=3))
    _note(keras.models.Sequential, "predict_classes predict_proba", idioms.PREDICT_CLASSES)
    _note(model_class, "fit", idioms.KERAS1_KEYWORDS, lambda *_, **kwargs: "nb_epoch" in kwargs)

    def note_name(save: Function, model: Model, filepath: Any, *args: Any, **kwargs: Any) -> Any:
        note_file_name(filepath)
        return save(model, filepath, *args, **kwargs)

    wrap(model_class, "save", note_name)
    wrap(model_class, "save_weights", note_name)

    @around(model_class, "compile")
    def note_compile(compile: Function, model: Model, *args: Any, **kwargs: Any) -> None:
        compile(model, *args, **kwargs)
        metrics = kwargs.get("metrics", args[2] if len(args) > 2 else None)
        names = {metric for metric in tf.nest.flatten(metrics) if isinstance(metric, str)}
        if names & METRIC_NAMES.keys() and keras.__version__ < "2.3":
            notice.record(idioms.METRIC_NAMES)
        notice.record(*_idioms_of(model))


def _idioms_of(model: Model) -> Iterator[Idiom]:
    layers: list[Layer] = sublayers(model, recursive=True)
    losses = {getattr(loss, "__name__", None) for loss in getattr(model, "loss_functions", ())}
    if "cosine_proximity" in losses:
        yield idioms.LOSS_SCALING
    for layer in layers:
        if is_keras(layer, "BatchNormalization") and not layer.trainable:
            yield idioms.FROZEN_BATCH_NORM
        if is_keras(layer, "Embedding") and layer.trainable:
            yield idioms.EMBEDDING_GRADIENTS
        if getattr(layer, "activity_regularizer", None):
            yield idioms.LOSS_SCALING
    masks = tf.nest.flatten(list(getattr(model, "_output_mask_cache", {}).values()))
    if any(mask is not None for mask in masks):
        yield idioms.LOSS_SCALING
    if getattr(model.optimizer, "clipnorm", 0):
        yield idioms.GRADIENT_CLIPPING


def _watch_optimizers(optimizers: ModuleType) -> None:
    _note(getattr(optimizers, "TFOptimizer", None), "__init__", idioms.TF_TRAIN_OPTIMIZER)
    for name in STANDALONE_OPTIMIZERS:

        def initialize(
            original: Function, optimizer: Any, *args: Any, _name: str = name, **kwargs: Any
        ) -> None:
            keras_usage.note_optimizer(_name, args, kwargs)
            original(optimizer, *args, **kwargs)

        wrap(getattr(optimizers, name), "__init__", initialize)


def _watch_callbacks(callbacks: ModuleType) -> None:
    callbacks.Callback.validation_data = keras_usage.VALIDATION_DATA

    @around(callbacks.CallbackList, "set_params")
    def note_hooks(set_params: Function, callback_list: Any, params: Any) -> None:
        note_callbacks(getattr(each, "__wrapped__", each) for each in callback_list.callbacks)
        set_params(callback_list, params)
