"""Gives tf-keras's losses, metrics and optimizers their old behaviour."""

import functools
import pkgutil
from typing import Any

import tensorflow.compat.v1 as tf
from tf_keras.src import activations, backend, losses, metrics, optimizers
from tf_keras.src.optimizers.legacy.adagrad import Adagrad
from tf_keras.src.utils import losses_utils

from ...internals.patching import Function, around
from ...internals.shapes import Metric, Nested, Tensor
from ...old_apis import behaviours, defaults, idioms
from ..hooks import notice
from ..release import had
from .modules import API, API_2


def apply() -> None:
    restorations = {
        _restore_logits: behaviours.CLIPPED_PROBABILITIES,
        _restore_cosine: behaviours.TENSORFLOW_1,
        _restore_masked_means: behaviours.MASKED_STEPS_IN_MEAN,
        _restore_thresholds: behaviours.NEAREST_THRESHOLD,
        _restore_adagrad: behaviours.ADAGRAD_FROM_ZERO,
        _restore_standalone_defaults: behaviours.STANDALONE_DEFAULTS,
        _restore_optimizer_names: behaviours.LEGACY_OPTIMIZERS,
    }
    for restore, behaviour in restorations.items():
        if had(behaviour):
            restore()
    if had(behaviours.LOGCOSH):
        losses.log_cosh.__name__ = "logcosh"


def _replace_everywhere(part: str, todays: Function, old: Function) -> None:
    for module in (pkgutil.resolve_name(f"{package}.{part}") for package in ("tf_keras.src", API, API_2)):
        for name in [name for name, value in vars(module).items() if value is todays]:
            setattr(module, name, old)


def _restore_logits() -> None:
    """Each crossentropy took the logits of its own activation only, and today takes any."""

    @around(backend, "_get_logits")
    def by_op(_: Function, output: Tensor, from_logits: bool, op_type: str, name: str) -> tuple[Tensor, bool]:
        if not from_logits and tf.is_symbolic_tensor(output) and output.op.type == op_type:
            return output.op.inputs[0], True
        if hasattr(output, "_keras_logits"):
            notice.record(idioms.CROSSENTROPY)
        return output, from_logits

    todays = activations.softmax

    @functools.wraps(todays)
    def softmax(x: Tensor, axis: int = -1) -> Tensor:
        """Above rank 2 it was made of plain ops, which hid its logits."""
        result = todays(x, axis)
        if result.shape.rank == 2:
            return result
        hidden = tf.identity(result)
        hidden._keras_logits = x  # only so that the notice knows
        return hidden

    _replace_everywhere("activations", todays, softmax)


def _restore_cosine() -> None:
    def cosine_proximity(y_true: Tensor, y_pred: Tensor, axis: int = -1) -> Any:
        """In 1.14 and 1.15 alone it had no minus sign."""
        if had(behaviours.STANDALONE_DEFAULTS):
            return negated(y_true, y_pred, axis)
        notice.record(idioms.LOSS_SCALING)
        return -negated(y_true, y_pred, axis)

    negated = losses.cosine_similarity
    _replace_everywhere("losses", negated, cosine_proximity)
    losses.cosine_proximity = cosine_proximity


def _restore_masked_means() -> None:
    @around(losses_utils, "apply_valid_mask")
    def average_over_masked_steps_too(
        _: Function, losses: Nested, weights: Tensor, mask: Tensor, reduction: Any
    ) -> Any:
        if mask is not None:
            notice.record(idioms.LOSS_SCALING, idioms.MASKED_STEPS)
        return losses_utils.apply_mask(losses, weights, mask)


def _restore_thresholds() -> None:
    """They took the threshold nearest to the wanted rate. Today it is the best one that reaches it."""

    def at_nearest(metric: Metric, constrained: Tensor, dependent: Tensor, predicate: Function) -> Tensor:
        return tf.gather(dependent, tf.argmin(tf.abs(constrained - metric.value)))

    for cls in (metrics.SensitivityAtSpecificity, metrics.SpecificityAtSensitivity):
        cls._find_max_under_constraint = at_nearest


def _restore_adagrad() -> None:
    """Given by its name, it started its sums at 0."""
    from_config = Adagrad.from_config.__func__

    def from_zero(cls: type, config: dict[str, Any], *args: Any, **kwargs: Any) -> Any:
        return from_config(cls, {"initial_accumulator_value": 0.0, **config}, *args, **kwargs)

    Adagrad.from_config = classmethod(from_zero)


def _restore_standalone_defaults() -> None:
    def with_old_arguments(
        name: str, initialize: Function, optimizer: Any, *args: Any, **kwargs: Any
    ) -> None:
        given = {**dict(zip(defaults.STANDALONE_OPTIMIZERS[name], args, strict=False)), **kwargs}
        given = {"learning_rate" if key == "lr" else key: value for key, value in given.items()}
        initialize(optimizer, **{**defaults.OPTIMIZER_DEFAULTS.get(name, {}), **given})

    for name in defaults.STANDALONE_OPTIMIZERS:
        cls = pkgutil.resolve_name(f"{API}.optimizers.{name}")
        around(cls, "__init__")(functools.partial(with_old_arguments, name))


def _restore_optimizer_names() -> None:
    @around(optimizers, "deserialize")
    def as_legacy(deserialize: Function, *args: Any, **kwargs: Any) -> Any:
        return deserialize(*args, **{**kwargs, "use_legacy_optimizer": True})
