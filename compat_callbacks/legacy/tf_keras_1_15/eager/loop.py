"""What tf.keras's training loop did before TensorFlow 2.2 wrote it anew, for eager models."""

from typing import Any

import numpy as np
import tensorflow as tf
from tf_keras.src import losses, metrics
from tf_keras.src.engine import compile_utils, training

from ....internals.patching import Function, around
from ....internals.shapes import Metric, Model, Nested, Tensor
from ....old_apis import behaviours
from ...release import had

_BINARY_METRICS = {
    **dict.fromkeys(("acc", "accuracy"), metrics.binary_accuracy),
    **dict.fromkeys(("ce", "crossentropy"), losses.binary_crossentropy),
}


def translate_data(arguments: dict[str, Any]) -> None:
    """Change `fit`'s arguments into those that have their old meaning today."""
    x, y, weights = arguments.get("x"), arguments.get("y"), arguments.get("class_weight")
    if arguments.get("workers") == 0:
        arguments["workers"] = 1
    if isinstance(weights, np.ndarray):  # it was ignored
        del arguments["class_weight"]
    elif isinstance(weights, dict) and arguments.get("validation_split") and isinstance(y, np.ndarray):
        # They weighed the samples that are split off too.
        classes = y.argmax(axis=1) if y.ndim == 2 and y.shape[1] > 1 else y.ravel()
        given = arguments.get("sample_weight")
        by_class = np.array([weights[label] for label in classes])
        arguments.update(class_weight=None, sample_weight=by_class if given is None else by_class * given)
    has_arrays = all(isinstance(part, np.ndarray) for part in tf.nest.flatten([x, y]))
    is_whole = arguments.get("steps_per_epoch") and not arguments.get("batch_size")
    if has_arrays and is_whole and not arguments.get("validation_split") and had(behaviours.TENSORFLOW_1):
        # Each step took all the samples.
        parts = (x, y, arguments.pop("sample_weight", None))
        batch = tuple(tuple(part) if isinstance(part, list) else part for part in parts if part is not None)
        arguments.update(x=tf.data.Dataset.from_tensors(batch).repeat(), y=None)


def _is_binary(loss: Any) -> bool:
    return getattr(loss, "fn", None) is losses.binary_crossentropy


def apply() -> None:
    @around(compile_utils.MetricsContainer, "build")
    def find_binary_outputs(build: Function, container: Any, y_pred: Nested, y_true: Nested) -> None:
        """`accuracy` was binary wherever the loss was. Today it goes by the shapes."""
        if compiled := getattr(container, "old_losses", None):
            if not compiled.built:
                compiled.build(y_pred)
            pairs = zip(tf.nest.flatten(y_pred), compiled._losses, strict=False)
            container.binary_outputs = {id(output) for output, loss in pairs if _is_binary(loss)}
        build(container, y_pred, y_true)

    @around(compile_utils.MetricsContainer, "_get_metric_object")
    def choose_by_loss(get: Function, container: Any, metric: Any, y_t: Tensor, y_p: Tensor) -> Metric:
        is_binary = id(y_p) in getattr(container, "binary_outputs", ())
        if is_binary and isinstance(metric, str) and metric in _BINARY_METRICS:
            return metrics.MeanMetricWrapper(_BINARY_METRICS[metric], name=metric)
        return get(container, metric, y_t, y_p)

    @around(compile_utils.MetricsContainer, "_set_metric_names")
    def mark_weighted(set_names: Function, container: Any) -> None:
        if hasattr(container, "old_losses") and had(behaviours.TENSORFLOW_1):
            for metric in tf.nest.flatten(container._weighted_metrics):
                if metric is not None and "weighted_" not in metric.name:
                    metric._name = f"weighted_{metric.name}"
        set_names(container)

    @around(training.Model, "_should_eval")
    def not_once_stopped(should: Function, model: Model, *args: Any) -> bool:
        return not model.stop_training and should(model, *args)
