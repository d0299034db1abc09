"""The layers of `tf.layers` and contrib for which Keras has no equal."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import tensorflow as tf

from ...internals.fused import LEAST_FUSED_EPSILON
from ...internals.shapes import Tensor
from .. import registry
from .collecting import collect
from .ops import with_own_noise


@registry.helper
def freezable(layer: Any) -> Any:
    """A layer whose `trainable=False` also keeps a tape from watching its weights, as Keras's does not.

    To drop it, give each optimizer the list of the weights that it trains.

    Example:

    ```python
    target = kept.freezable(keras.layers.Dense(4, trainable=False))
    ```
    """
    add_weight = layer.add_weight

    def add_its_weight(*args: Any, trainable: bool = True, **kwargs: Any) -> Any:
        return add_weight(*args, trainable=trainable and layer.trainable, **kwargs)

    layer.add_weight = add_its_weight
    return layer


@registry.subclass_of("layers.BatchNormalization", is_saved=False)
class BatchNorm:
    """`tf.layers.batch_normalization`: its averages move only in a step that calls `update_averages`.

    `training` may be a tensor, and the averaged variance of images is that of a sample. To drop it, use
    Keras's layer, which takes the same weights, and moves the averages at each call with `training=True`.

    Args:
        fused: False keeps the smaller variance for images too.
        kwargs: As for Keras's layer, with one axis.

    Example:

    ```python
    kept.BatchNorm(momentum=0.9)
    ```
    """

    def __init__(self, fused: bool | None = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.may_fuse = fused is None or fused

    def __call__(self: Any, inputs: Tensor, **flags: Any) -> Tensor:
        # Keras refuses a flag of unknown rank, as a placeholder without a shape is.
        flags = {name: tf.reshape(flag, []) if tf.is_tensor(flag) else flag for name, flag in flags.items()}
        return super().__call__(inputs, **flags)  # type: ignore[misc]

    def call(self: Any, inputs: Tensor, training: Any = False) -> Tensor:
        return self._normalized(inputs, training)

    def _normalized(self: Any, inputs: Tensor, training: Any) -> Tensor:
        rank = len(inputs.shape)
        (axis,) = (each % rank for each in tf.nest.flatten(self.axis))
        is_fused = self.may_fuse and self._can_fuse(rank, axis)
        mean, variance = (tf.convert_to_tensor(each) for each in (self.moving_mean, self.moving_variance))
        if tf.is_tensor(training) or training:
            training = tf.cast(training, tf.bool)
            own_mean, own_variance = tf.nn.moments(inputs, [each for each in range(rank) if each != axis])
            count = tf.cast(tf.size(inputs) // tf.size(mean), mean.dtype)
            correction = count / tf.maximum(count - 1, 1) if is_fused else 1
            self._hand_over(lambda: self._move(training, own_mean, own_variance * correction), rank)
            mean, variance = tf.where(training, own_mean, mean), tf.where(training, own_variance, variance)
        terms = (mean, variance, self.beta if self.center else None, self.gamma if self.scale else None)
        shape = [-1 if each == axis else 1 for each in range(rank)]
        spread = [None if term is None else tf.reshape(term, shape) for term in terms]
        epsilon = max(self.epsilon, LEAST_FUSED_EPSILON) if is_fused else self.epsilon
        return tf.nn.batch_normalization(inputs, *spread, epsilon)

    def _can_fuse(self, rank: int, axis: int) -> bool:
        return rank == 4 and axis in (1, 3)

    def _hand_over(self: Any, update: Callable[[], None], rank: int) -> None:
        if self.trainable:
            collect("update_ops", update)

    def _move(self: Any, training: Tensor, mean: Tensor, variance: Tensor) -> None:
        for average, value in ((self.moving_mean, mean), (self.moving_variance, variance)):
            change = (tf.convert_to_tensor(average) - tf.stop_gradient(value)) * (1 - self.momentum)
            average.assign_sub(tf.where(training, change, tf.zeros_like(change)))


@registry.subclass_of("layers.BatchNormalization", is_saved=False)
class ContribBatchNorm(BatchNorm):
    """The `batch_norm` of contrib and slim, which also averaged the sample variance of plain rows.

    It is called with `is_training`, which is true by default. To drop it, use Keras's `BatchNormalization`.

    Args:
        decay: The averages' momentum.
        scale: Whether to learn a factor.
        activation_fn: Is applied to the result.
        param_initializers: Initializers for "beta", "gamma", "moving_mean" and "moving_variance".
        updates_collections: With None, each training call moves the averages, and not `update_averages`.
        kwargs: As for `BatchNorm`.

    Example:

    ```python
    kept.ContribBatchNorm(decay=0.9, updates_collections=None)
    ```
    """

    def __init__(
        self,
        decay: float = 0.999,
        scale: bool = False,
        activation_fn: Callable[[Tensor], Tensor] | None = None,
        param_initializers: Mapping[str, Any] | None = None,
        updates_collections: str | None = "update_ops",
        **kwargs: Any,
    ) -> None:
        initializers = {f"{name}_initializer": each for name, each in (param_initializers or {}).items()}
        super().__init__(momentum=decay, scale=scale, **initializers, **kwargs)
        self.activation_fn = activation_fn
        self.updates_collections = updates_collections

    def call(self: Any, inputs: Tensor, is_training: Any = True) -> Tensor:
        outputs = self._normalized(inputs, is_training)
        return self.activation_fn(outputs) if self.activation_fn else outputs

    def _can_fuse(self, rank: int, axis: int) -> bool:
        return rank in (2, 4)

    def _hand_over(self: Any, update: Callable[[], None], rank: int) -> None:
        if self.updates_collections is None:
            update()
        elif self.trainable or (rank == 2 and self.may_fuse):  # contrib's own code ignored `trainable`
            collect(self.updates_collections, update)


@registry.subclass_of("layers.Layer", is_saved=False)
class Normalized:
    """A layer of contrib or slim with a `normalizer_fn`: the layer, the normalizer, and then the activation.

    Its first call makes the normalizer, from the `normalizer_params` and the keywords of that call. To drop
    it, call the three in turn.

    Args:
        layer: A layer without bias and activation.
        normalizer: The normalizer's class.
        activation: A function, or None.

    Example:

    ```python
    kept.Normalized(keras.layers.Dense(10, use_bias=False), kept.ContribBatchNorm, tf.nn.relu)
    ```
    """

    def __init__(
        self, layer: Any, normalizer: Any, activation: Callable[[Tensor], Tensor] | None = None
    ) -> None:
        super().__init__()
        self.layer, self.activation = layer, activation
        self._make_normalizer = normalizer
        self.normalizer: Any = None

    # Not `call`, since Keras allows no new layer there.
    def __call__(self, inputs: Tensor, normalizer_params: Any = None, **defaults: Any) -> Tensor:
        options = {**defaults, **(normalizer_params or {})}
        is_training = options.pop("is_training", True)
        if self.normalizer is None:
            self.normalizer = self._make_normalizer(dtype=self.layer.dtype, **options)
        outputs = self.normalizer(self.layer(inputs), is_training=is_training)
        return self.activation(outputs) if self.activation else outputs


@registry.subclass_of("layers.Layer", is_saved=False)
class LayerNorm:
    """contrib's `layer_norm`, which normalizes over all of an example, and has weights for the last axis.

    To drop it for plain rows, use `keras.layers.LayerNormalization(epsilon=1e-12)`.

    Args:
        center: Whether to learn an offset.
        scale: Whether to learn a factor.
        activation_fn: Is applied to the result.
        begin_norm_axis: The first axis to normalize over.
        kwargs: As for Keras's layers.

    Example:

    ```python
    kept.LayerNorm(activation_fn=tf.nn.relu)
    ```
    """

    def __init__(
        self,
        center: bool = True,
        scale: bool = True,
        activation_fn: Callable[[Tensor], Tensor] | None = None,
        begin_norm_axis: int = 1,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.center, self.scale = center, scale
        self.activation_fn, self.begin_norm_axis = activation_fn, begin_norm_axis

    def build(self: Any, input_shape: Any) -> None:
        shape = input_shape[-1:]
        self.beta = self.add_weight(name="beta", shape=shape, initializer="zeros") if self.center else None
        self.gamma = self.add_weight(name="gamma", shape=shape, initializer="ones") if self.scale else None

    def call(self: Any, inputs: Tensor) -> Tensor:
        axes = list(range(len(inputs.shape)))[self.begin_norm_axis :]
        mean, variance = tf.nn.moments(inputs, axes, keepdims=True)
        epsilon = 1e-3 if inputs.dtype == tf.float16 else 1e-12
        outputs = tf.nn.batch_normalization(inputs, mean, variance, self.beta, self.gamma, epsilon)
        return self.activation_fn(outputs) if self.activation_fn else outputs


@registry.helper
def dropout(
    inputs: Tensor, rate: Any, training: Any, noise_shape: Any = None, seed: int | None = None
) -> Tensor:
    """`tf.layers.dropout`, whose flag may be a tensor.

    To drop it, use Keras's `Dropout` with a Python flag.

    Args:
        inputs: A tensor.
        rate: The share to drop.
        training: Whether to drop anything.
        noise_shape: The shape of the mask.
        seed: The op's seed.

    Example:

    ```python
    kept.dropout(tf.ones([2, 3]), rate=0.5, training=tf.constant(True))
    ```
    """
    inputs = tf.convert_to_tensor(inputs)

    def dropped() -> Tensor:
        return tf.nn.dropout(inputs, rate, noise_shape, seed)

    if tf.is_tensor(training):
        return tf.cond(tf.cast(training, tf.bool), lambda: with_own_noise(dropped), lambda: inputs)
    return dropped() if training else inputs


@registry.helper
def flatten(inputs: Tensor) -> Tensor:
    """One row for each example, as `tf.layers.flatten` gave.

    To drop it, use Keras's `Flatten`, which also casts doubles to floats.

    Args:
        inputs: A batch.

    Example:

    ```python
    kept.flatten(tf.ones([2, 3, 4]))
    ```
    """
    sizes = tf.convert_to_tensor(inputs).shape[1:]
    return tf.reshape(
        inputs, [-1, math.prod(sizes)] if sizes.is_fully_defined() else [tf.shape(inputs)[0], -1]
    )
