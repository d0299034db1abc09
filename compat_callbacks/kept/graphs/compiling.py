"""What `compile` used to settle: the weights that a model trains, and its optimizer's moments."""

import contextlib
import functools
from collections.abc import Iterator, Mapping
from typing import Any

import tensorflow as tf

from ...internals.shapes import Model, Nested, Tensor
from .. import registry


@contextlib.contextmanager
def attributes_set(name: str, values: Mapping[Any, object]) -> Iterator[None]:
    before = {owner: getattr(owner, name) for owner in values}
    try:
        for owner, value in values.items():
            setattr(owner, name, value)
        yield
    finally:
        for owner, value in before.items():
            setattr(owner, name, value)


@contextlib.contextmanager
def _trainable_as(flags: Mapping[Any, bool]) -> Iterator[None]:
    """Keras 3 has a flag on each weight too. The public setter would pass a model's on to all its layers."""
    own = [
        (weight, flag)
        for layer, flag in flags.items()
        for weight in vars(layer).get("_trainable_variables", ())
    ]
    before = [(weight, weight.trainable) for weight, _ in own]
    try:
        for weight, flag in own:
            weight.trainable = flag
        with attributes_set("_trainable", flags):
            yield
    finally:
        for weight, flag in before:
            weight.trainable = flag


@registry.helper
def train_as_compiled(model: Model, averages_by_later_flags: bool = False) -> None:
    """Has a model train the weights that are trainable now, until its next `compile`.

    Keras 3 reads `trainable` at the first step, when the usual GAN has frozen its discriminator. To drop it,
    set the flags before each call that trains.

    Args:
        model: A model that has just been compiled.
        averages_by_later_flags: A `kept.BatchNormalization` moves its averages only if it is trainable at the
            model's first step, as in standalone Keras. Those of the usual discriminator then never move.

    Example:

    ```python
    judge.compile("adam", "binary_crossentropy")
    kept.train_as_compiled(judge)
    judge.trainable = False
    ```
    """
    compiled = {layer: layer.trainable for layer in model._flatten_layers()}
    norms = [layer for layer in compiled if averages_by_later_flags and hasattr(layer, "moves_averages")]
    optimizer, step = getattr(model, "optimizer", None), type(model).train_step
    moving: dict[Any, bool] = {}
    # Each call of an inner model corrected its averages for their start on its own.
    inner = (layer for layer in norms if layer.built and layer.debias and layer not in model.layers)
    corrections = {layer: layer._new_corrections() for layer in inner if tf.executing_eagerly()}
    means, variances = ({layer: pair[index] for layer, pair in corrections.items()} for index in (0, 1))

    def train_step(data: Nested) -> Nested:
        if model.optimizer is not optimizer:
            return step(model, data)
        for layer in norms:
            moving.setdefault(layer, layer.trainable)
        with (
            _trainable_as(compiled),
            attributes_set("moves_averages", moving),
            attributes_set("_mean", means),
            attributes_set("_variance", variances),
        ):
            return step(model, data)

    # Keras 2 would bring these flags back before the step could see the script's.
    forgotten: dict[str, Any] = {"_compiled_trainable_state": {}} if averages_by_later_flags else {}
    model.__dict__.update(train_step=train_step, **forgotten)


@registry.helper
def with_distinct_outputs(model: Model) -> Model:
    """Numbers the outputs that share a name, so that each has a loss of its own in the logs. For Keras 3.

    To drop it, pass each of them through a `keras.layers.Identity` with a name of its own.

    Args:
        model: A model that calls one layer or model for several outputs. It is returned.

    Example:

    ```python
    both = kept.with_distinct_outputs(keras.Model([real, made], [critic(real), critic(made)]))
    ```
    """
    names = list(model.output_names)
    earlier = [names[:index].count(name) for index, name in enumerate(names)]
    model.output_names = [f"{name}_{n}" if n else name for name, n in zip(names, earlier, strict=True)]
    return model


@registry.helper
def weigh_output_losses(model: Model) -> None:
    """Has a batch count by its size in each output's logged loss, as it does in the total. For Keras 3.

    To drop it, use a batch size that divides the number of samples, or accept the small difference.

    Args:
        model: A model with several outputs that has just been compiled.

    Example:

    ```python
    kept.weigh_output_losses(judge)
    ```
    """
    losses = model._compile_loss
    build, call = losses.build, losses.call
    batch: dict[str, Tensor] = {}

    def add_batch(mean: Any, value: Tensor, sample_weight: None = None) -> None:
        type(mean).update_state(mean, value, batch["rows"])

    def build_means(y_true: Nested, y_pred: Nested) -> None:
        build(y_true, y_pred)
        for mean in losses.metrics:
            mean.update_state = functools.partial(add_batch, mean)

    def call_on_batch(y_true: Nested, y_pred: Nested, sample_weight: Nested = None) -> Tensor:
        batch["rows"] = tf.shape(tf.nest.flatten(y_pred)[0])[0]
        return call(y_true, y_pred, sample_weight)

    losses.build, losses.call = build_means, call_on_batch


@registry.helper
def twin_of(optimizer: Any, shares_moments: bool = False) -> Any:
    """An optimizer for one more `compile`, with the same rate and the same count of steps, and new moments.

    That is what standalone Keras made of an optimizer that several models had. To drop it, give each model an
    optimizer of its own. Adam's first steps and any decay then come out a little different.

    Args:
        optimizer: The optimizer that the models shared.
        shares_moments: Twins that train the same weight have the same moments for it, as in tf.keras. For
            Keras 3 only.

    Example:

    ```python
    judge.compile(adam, "binary_crossentropy")
    stack.compile(kept.twin_of(adam), "binary_crossentropy")
    ```
    """
    twin = type(optimizer).from_config(optimizer.get_config())
    if hasattr(optimizer, "_hyper"):  # Keras 2
        twin.iterations, twin._hyper = optimizer.iterations, optimizer._hyper
        return twin
    for name, own in list(vars(twin).items()):
        if isinstance(getattr(own, "value", None), tf.Variable) or isinstance(own, tf.Variable):
            vars(twin)[name] = shared = getattr(optimizer, name)
            twin._variables[:] = [shared if each is own else each for each in twin._variables]
    if shares_moments:
        _share_moments(twin, vars(optimizer).setdefault("_moments_of_twins", {}))
    return twin


def _share_moments(twin: Any, moments: dict[tuple[int, str | None], Any]) -> None:
    add = twin.add_variable_from_reference

    def moment(reference_variable: Any, name: str | None = None, initializer: Any = "zeros") -> Any:
        key = (twin._var_key(reference_variable), name)
        if key in moments:
            twin._track_variable(moments[key])
        else:
            moments[key] = add(reference_variable, name, initializer)
        return moments[key]

    twin.add_variable_from_reference = moment
