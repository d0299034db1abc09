"""Patches that change nothing. They let the closing notice name what the script relied on."""

import functools
from collections.abc import Iterable, Iterator
from types import FunctionType
from typing import Any

import tensorflow.compat.v1 as tf
from tensorflow.python.util import deprecation
from tf_keras.src import callbacks
from tf_keras.src.engine import training, training_v1
from tf_keras.src.layers.rnn import gru_v1, lstm_v1
from tf_keras.src.optimizers.legacy import optimizer_v2

from ...internals.frames import called_by_user, is_users
from ...internals.patching import Function, around
from ...internals.shapes import Model
from ...old_apis import idioms
from ...old_apis.idioms import Idiom
from ...old_apis.removals import BATCH_HOOKS
from ...old_apis.renames import TENSORFLOW_KEYWORDS
from .. import settings
from ..hooks import notice
from .eager import models as eager_models


def note_callbacks(given: Iterable[object]) -> None:
    """A NumPy scalar's `.item()` cannot be watched, so look for that name in the user's methods."""
    for callback in given:
        cls: type = type(callback)
        notice.record(*_idioms_in(vars(callback).values()), *_idioms_of_class(cls))


@functools.lru_cache(maxsize=100)  # a loop may call `fit` for each row
def _idioms_of_class(cls: type) -> tuple[Idiom, ...]:
    return tuple(_idioms_in(member for owner in cls.__mro__ for member in vars(owner).values()))


def _idioms_in(members: Iterable[object]) -> Iterator[Idiom]:
    for member in members:
        if type(member) is FunctionType and is_users(member.__globals__):
            if "item" in member.__code__.co_names:
                yield idioms.NUMPY_LOG_VALUES
            if member.__name__ in BATCH_HOOKS:
                yield idioms.BATCH_LOGS


def _watch_dimensions() -> None:
    original = tf.Dimension.value

    def value(dimension: Any) -> int | None:
        if called_by_user():
            notice.record(idioms.DIMENSION_VALUE)
            tf.Dimension.value = original  # TensorFlow reads it too, many times for each op
        return original.fget(dimension)

    tf.Dimension.value = property(value)


def start() -> None:
    _watch_dimensions()

    @around(deprecation, "deprecated_argument_lookup")
    def note_old_keyword(
        look_up: Function, new_name: str, new_value: Any, old_name: str, old_value: Any
    ) -> Any:
        if old_value is not None and old_name in TENSORFLOW_KEYWORDS:
            notice.record(idioms.RENAMED_KEYWORDS)
        return look_up(new_name, new_value, old_name, old_value)

    @around(callbacks.CallbackList, "set_model")
    def note_hooks(set_model: Function, callback_list: Any, model: Model) -> None:
        note_callbacks(callback_list.callbacks)
        set_model(callback_list, model)

    @around(optimizer_v2.OptimizerV2, "__init__")
    def note_keywords(initialize: Function, *args: Any, **kwargs: Any) -> None:
        if "lr" in kwargs or "decay" in kwargs:
            notice.record(idioms.OPTIMIZER_LR)
        initialize(*args, **kwargs)

    @around(training_v1.Model, "compile")
    def note_compile(compile: Function, model: Model, *args: Any, **kwargs: Any) -> None:
        compile(model, *args, **kwargs)
        optimizer = kwargs.get("optimizer", args[0] if args else None)
        eager_models.note_compile_arguments(optimizer, model._compile_metrics)

    def note_generator(method: Function, *args: Any, **kwargs: Any) -> Any:
        notice.record(idioms.FIT_GENERATOR)
        return method(*args, **kwargs)

    for cls in (training.Model, training_v1.Model):
        for name in ("fit_generator", "evaluate_generator", "predict_generator"):
            around(cls, name)(note_generator)

    def note_gates(initialize: Function, *args: Any, **kwargs: Any) -> None:
        if "recurrent_activation" not in kwargs and len(args) < 4:
            notice.record(idioms.RNN_DEFAULTS)
        initialize(*args, **kwargs)

    around(lstm_v1.LSTM, "__init__")(note_gates)
    around(gru_v1.GRU, "__init__")(note_gates)

    if settings.current.mode == "graph":

        @around(tf.Session, "__init__")
        def note_session(initialize: Function, *args: Any, **kwargs: Any) -> None:
            notice.record(idioms.GRAPH_MODE)
            initialize(*args, **kwargs)
