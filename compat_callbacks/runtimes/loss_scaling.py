"""Gradients under loss scaling, without which small ones vanish in float16."""

from collections.abc import Callable
from typing import Any

import tensorflow as tf

from ..internals.shapes import Optimizer, Tensor
from .structure import numeric_values


def training_gradients(optimizer: Optimizer, backward: Callable[[Any], list[Any]], loss: Tensor) -> list[Any]:
    """The values of each gradient as training computes it, or None for a variable that has none.

    `backward` differentiates `loss` times a factor of its shape, or times 1 if it is given None.
    """
    plain = list(map(numeric_values, backward(None)))
    scale = _loss_scale(optimizer)
    if scale is None:
        return plain
    scaled = map(numeric_values, backward(tf.ones_like(loss) * tf.cast(scale, loss.dtype)))
    # Where the scale overflows, training lowers it. A gradient that large needs none.
    return [
        None
        if found is None
        else tf.where(tf.math.is_finite(found), found / tf.cast(scale, found.dtype), own)
        for found, own in zip(scaled, plain, strict=True)
    ]


def scales_loss(optimizer: Optimizer) -> bool:
    return hasattr(optimizer, "inner_optimizer") or bool(getattr(optimizer, "loss_scale_factor", None))


def _loss_scale(optimizer: Optimizer) -> Tensor:
    if not scales_loss(optimizer):
        return None
    scaled = getattr(optimizer, "get_scaled_loss", None) or optimizer.scale_loss
    return scaled(tf.ones(()))
