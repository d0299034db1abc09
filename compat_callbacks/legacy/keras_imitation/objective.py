"""The loss and the metrics of one batch, as Keras 2.2.4 computed and named them, for both modes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import tensorflow.compat.v1 as tf
from tf_keras.src import backend as current
from tf_keras.src import losses as current_losses
from tf_keras.src import metrics as current_metrics

from ...old_apis import idioms
from ...old_apis.defaults import METRIC_NAMES
from .. import notice
from . import losses, metrics


def weighted_masked_objective(fn: Callable[[Any, Any], Any] | None) -> Any:
    """`fn`, averaged over the steps that are not masked and the samples whose weight is not zero."""

    def weighted(y_true: Any, y_pred: Any, weights: Any, mask: Any = None) -> Any:
        assert fn is not None
        scores = fn(y_true, y_pred)
        scores = (
            scores if getattr(scores, "dtype", tf.bool).is_floating else tf.cast(scores, current.floatx())
        )
        if mask is not None:
            notice.record(idioms.LOSS_SCALING)
            mask = tf.cast(mask, scores.dtype)
            scores = scores * mask / tf.reduce_mean(mask)
        if weights is not None:
            weights = tf.cast(weights, scores.dtype)
            scores = tf.reduce_mean(
                scores, tf.range(len(weights.shape), tf.maximum(tf.rank(scores), len(weights.shape)))
            )
            scores = scores * weights / tf.reduce_mean(tf.cast(tf.not_equal(weights, 0), scores.dtype))
        return tf.reduce_mean(scores)

    return None if fn is None else weighted


def per_output(given: Any, names: Sequence[str], what: str, default: Any = None) -> list[Any]:
    """One value for each output, from a single one, a list, or a dictionary by name."""
    if isinstance(given, dict):
        if unknown := sorted(set(given) - set(names)):
            raise ValueError(f"{what} names {unknown}, but the model's outputs are {list(names)}")
        return [given.get(name, default) for name in names]
    if isinstance(given, list | tuple):
        if len(given) != len(names):
            raise ValueError(f"{what} has {len(given)} entries, but the model's outputs are {list(names)}")
        return list(given)
    return [default if given is None else given] * len(names)


def collect_metrics(metrics: Any, output_names: Sequence[str]) -> list[list[Any]]:
    """A list of metrics for each output, from one list for all or a dictionary by name."""
    return [
        tf.nest.flatten(metrics.get(name, []) if isinstance(metrics, dict) else metrics or [])
        for name in output_names
    ]


def _metric_function(metric: Any, loss: Any, output: Any) -> tuple[str, Any]:
    if not isinstance(metric, str) or METRIC_NAMES.get(metric, metric) not in ("acc", "ce"):
        function = metrics.get(metric)
        return getattr(function, "name", None) or getattr(
            function, "__name__", type(function).__name__
        ), function
    name = METRIC_NAMES.get(metric, metric)
    kind = "categorical"
    if current.int_shape(output)[-1] == 1 or loss in (
        losses.binary_crossentropy,
        current_losses.binary_crossentropy,
    ):
        kind = "binary"
    elif loss in (losses.sparse_categorical_crossentropy, current_losses.sparse_categorical_crossentropy):
        kind = "sparse_categorical"
    return name, metrics.get(f"{kind}_{'accuracy' if name == 'acc' else 'crossentropy'}")


@dataclass(frozen=True)
class _Term:
    name: str
    output: int
    function: Any
    is_weighted: bool


class Objective:
    def __init__(
        self, arguments: dict[str, Any], output_names: Sequence[str], outputs: Sequence[Any]
    ) -> None:
        self.loss_functions = [
            losses.get(loss) for loss in per_output(arguments["loss"] or None, output_names, "loss")
        ]
        self.loss_weights = per_output(arguments["loss_weights"], output_names, "loss_weights", 1.0)
        self.weight_modes = per_output(arguments["sample_weight_mode"], output_names, "sample_weight_mode")
        self.trained = [index for index, loss in enumerate(self.loss_functions) if loss is not None]
        self.target_names = [output_names[index] for index in self.trained]
        self._has_several = len(output_names) > 1
        self.names = ["loss", *(f"{name}_loss" for name in self.target_names if self._has_several)]
        self._terms: list[_Term] = []
        for index in self.trained:
            for argument, prefix in (("metrics", ""), ("weighted_metrics", "weighted_")):
                for metric in collect_metrics(arguments[argument], output_names)[index]:
                    if isinstance(metric, str) and metric in METRIC_NAMES:
                        notice.record(idioms.METRIC_NAMES)
                    name, function = _metric_function(metric, self.loss_functions[index], outputs[index])
                    stem = f"{output_names[index]}_{prefix}{name}" if self._has_several else prefix + name
                    numbered = (
                        f"{stem}_{number}" if number else stem for number in range(len(self.names) + 1)
                    )
                    self.names.append(next(name for name in numbered if name not in self.names))
                    self._terms.append(_Term(self.names[-1], index, function, bool(prefix)))
        self.stateful_metrics = {
            term.name: term.function for term in self._terms if getattr(term.function, "stateful", False)
        }

    def loss(
        self, targets: Sequence[Any], outputs: Sequence[Any], weights: Sequence[Any], penalties: Sequence[Any]
    ) -> list[Any]:
        """The total, then each output's if there are several. Targets and weights are those of `trained`."""
        if not self.trained and not penalties:
            raise ValueError("The model has no loss: give one to `compile`, or call `add_loss`.")
        parts = [
            self._score(self.loss_functions[index], target, outputs[index], weight)
            for index, target, weight in zip(self.trained, targets, weights, strict=True)
        ]
        total = sum(self.loss_weights[index] * part for index, part in zip(self.trained, parts, strict=True))
        return [sum(penalties, total), *(parts if self._has_several else ())]

    def metrics(self, targets: Sequence[Any], outputs: Sequence[Any], weights: Sequence[Any]) -> list[Any]:
        places = [self.trained.index(term.output) for term in self._terms]
        return [
            self._score(
                term.function, targets[at], outputs[term.output], weights[at] if term.is_weighted else None
            )
            for term, at in zip(self._terms, places, strict=True)
        ]

    def reset_stateful_metrics(self) -> None:
        for metric in self.stateful_metrics.values():
            metric.reset_states()

    @staticmethod
    def _score(function: Any, target: Any, output: Any, weights: Any) -> Any:
        target = tf.cast(target, output.dtype)
        if isinstance(function, current_metrics.Metric):
            return function(target, output, weights)
        return weighted_masked_objective(function)(
            target, output, weights, getattr(output, "_keras_mask", None)
        )
