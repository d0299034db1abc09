"""Makes an eager tf-keras model take tf.keras 1.15's arguments and give its logs."""

import functools
import inspect
from typing import Any

import numpy as np
import tensorflow.compat.v1 as tf
from tf_keras.src import callbacks, metrics
from tf_keras.src.engine import training
from tf_keras.src.optimizers.legacy import optimizer_v2

from ....internals.frames import is_users
from ....internals.patching import Function, around
from ....internals.shapes import Metric, Model, Optimizer
from ....old_apis import behaviours, idioms
from ....old_apis.defaults import COMPILE, METRIC_NAMES
from ... import settings
from ...errors import GraphOnlyError
from ...hooks import notice
from ...release import had
from ..tf_optimizer import TrainOptimizer
from . import closures
from . import logs as eager_logs
from . import loop as eager_loop


def note_compile_arguments(optimizer: Optimizer, metric_list: Any) -> None:
    if isinstance(optimizer, tf.train.Optimizer):
        notice.record(idioms.TF_TRAIN_OPTIMIZER)
    if any(isinstance(metric, str) and metric in METRIC_NAMES for metric in tf.nest.flatten(metric_list)):
        notice.record(idioms.METRIC_NAMES)


def _under_old_name(metric: Metric) -> Any:
    if not isinstance(metric, str) or metric not in METRIC_NAMES or not had(behaviours.TENSORFLOW_1):
        return metric
    name = METRIC_NAMES[metric]
    return name if name in ("acc", "ce") else metrics.get(metric)


def refuse_symbolic_tensors(error: TypeError) -> None:
    """Call this with a TypeError from a training step. It raises if the cause is a graph habit."""
    if "KerasTensor" in str(error) or "Keras symbolic input" in str(error):
        raise GraphOnlyError.about(
            "A loss or metric that reads a layer's symbolic output", "give that term to `model.add_loss`"
        ) from error


def refuse_own_gradients() -> None:
    """Graph mode took a step's gradients from this method. Eager mode never calls it."""

    @around(optimizer_v2.OptimizerV2, "minimize")
    def minimize(original: Function, optimizer: Optimizer, *args: Any, **kwargs: Any) -> Any:
        if is_users(inspect.unwrap(type(optimizer).get_gradients).__globals__) and kwargs.get("tape"):
            raise GraphOnlyError.about(
                f"The `get_gradients` of {type(optimizer).__name__}", "pass `gradient_transformers`"
            )
        return original(optimizer, *args, **kwargs)


def apply() -> None:
    """`training.Model` is the eager class. The graph-mode one overrides each of these methods."""
    if had(behaviours.SILENT_PREDICT):

        @around(training.Model, "predict")
        def predict(original: Function, model: Model, *args: Any, **kwargs: Any) -> Any:
            return original(model, *args, **({"verbose": 0, **kwargs} if len(args) < 3 else kwargs))

    if not had(behaviours.OLD_TRAINING_LOOP):
        return
    eager_loop.apply()
    closures.apply()
    if settings.current.mode == "eager" and had(behaviours.TENSORFLOW_1):
        refuse_own_gradients()

    @around(training.Model, "compile")
    def compile(original: Function, model: Model, *args: Any, **kwargs: Any) -> None:
        kwargs = dict(**dict(zip(COMPILE.split(), args, strict=False)), **kwargs)
        if kwargs.get("target_tensors") is not None:
            raise GraphOnlyError.about("`compile(target_tensors=...)`", "pass the targets to `fit`")
        note_compile_arguments(kwargs.get("optimizer"), kwargs.get("metrics"))
        if isinstance(kwargs.get("optimizer"), tf.train.Optimizer):
            kwargs["optimizer"] = TrainOptimizer(kwargs["optimizer"])
        for name in {"metrics", "weighted_metrics"} & kwargs.keys():
            kwargs[name] = tf.nest.map_structure(_under_old_name, kwargs[name])
        for name in {"loss", "metrics", "weighted_metrics"} & kwargs.keys():
            kwargs[name] = closures.bound_early(kwargs[name])
        original(model, **kwargs)
        model.compiled_metrics.old_losses = model.compiled_loss

    signature = inspect.signature(training.Model.fit)

    @around(training.Model, "fit")
    def fit(original: Function, model: Model, *args: Any, **kwargs: Any) -> Any:
        if "nb_epoch" in kwargs:
            notice.record(idioms.KERAS1_KEYWORDS)
            kwargs["epochs"] = kwargs.pop("nb_epoch")
        call = signature.bind(model, *args, **kwargs).arguments
        del call["self"]
        given = call.get("callbacks")
        if not isinstance(given, callbacks.CallbackList):
            call["callbacks"] = eager_logs.around(list(given or ()), dict(call))
            eager_loop.translate_data(call)
        try:
            return original(model, **call)
        except TypeError as error:
            refuse_symbolic_tensors(error)
            raise

    @around(training.Model, "load_weights")
    def load_weights(
        original: Function, model: Model, filepath: Any, by_name: bool = False, **kwargs: Any
    ) -> Any:
        return original(model, filepath, by_name=by_name, **kwargs)

    def with_numpy_results(original: Function, *args: Any, **kwargs: Any) -> Any:
        return tf.nest.map_structure(
            functools.partial(eager_logs.as_numpy, kind=np.float32), original(*args, **kwargs)
        )

    around(training.Model, "train_on_batch")(with_numpy_results)
    around(training.Model, "test_on_batch")(with_numpy_results)
