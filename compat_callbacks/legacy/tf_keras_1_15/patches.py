"""Gives tf-keras back the methods and the behaviour that tf.keras 1.15 had."""

import pkgutil
from typing import Any

import numpy as np
import tensorflow.compat.v1 as tf
from tf_keras.src import callbacks
from tf_keras.src.engine import sequential, training_utils_v1
from tf_keras.src.preprocessing import image

from ...internals.patching import Function, around
from ...internals.shapes import Logs, Model, Nested
from ...kept.scikit_learn import classes_of
from ...old_apis import behaviours, defaults, idioms
from ..hooks import notice
from ..release import had
from . import images, layers, objectives, saving, watching
from .callbacks import restore_save_freq
from .eager import models as eager_models
from .modules import API
from .signatures import with_old_signature


def apply() -> None:
    if had(behaviours.TENSORFLOW_1):
        _restore_signatures()
    layers.apply()
    objectives.apply()
    restore_save_freq()
    _restore_models()
    if had(behaviours.KERAS_PREPROCESSING):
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


def _predict_proba(model: Model, x: Nested, batch_size: int = 32, verbose: int = 0) -> Any:
    notice.record(idioms.PREDICT_CLASSES)
    return model.predict(x, batch_size=batch_size, verbose=verbose)


def _predict_classes(model: Model, x: Nested, batch_size: int = 32, verbose: int = 0) -> Any:
    return classes_of(_predict_proba(model, x, batch_size, verbose))


def _restore_models() -> None:
    sequential.Sequential.predict_proba = _predict_proba
    sequential.Sequential.predict_classes = _predict_classes

    @around(training_utils_v1.MetricsAggregator, "finalize")
    def loss_in_doubles(finalize: Function, aggregator: Any) -> None:
        """NumPy 1 widened the sum, so that `json.dump` took a history of losses."""
        finalize(aggregator)
        aggregator.results[0] = np.float64(aggregator.results[0])

    @around(callbacks.BaseLogger, "on_epoch_end")
    def log_in_doubles(end_epoch: Function, logger: Any, epoch: int, logs: Logs = None) -> None:
        end_epoch(logger, epoch, logs)
        if logs and isinstance(logs.get("loss"), np.float32):
            logs["loss"] = np.float64(logs["loss"])

    @around(callbacks.CallbackList, "_process_logs")
    def keep_numpy_values(
        process: Function, callback_list: Any, logs: Logs, *args: Any, **kwargs: Any
    ) -> Any:
        """Graph mode's logs are NumPy scalars until Keras turns them into Python's."""
        is_numpy = isinstance(logs, dict) and not any(map(tf.is_tensor, tf.nest.flatten(list(logs.values()))))
        return logs if is_numpy else process(callback_list, logs, *args, **kwargs)
