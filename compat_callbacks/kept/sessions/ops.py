"""Ops of TensorFlow 1 whose namesakes compute something else today, and its flags."""

import itertools
import sys
from collections.abc import Callable
from typing import Any

import tensorflow as tf

from ...internals.shapes import Tensor
from .. import registry

_seed_offsets = itertools.count(step=1_000_003)


def with_own_noise(function: Callable[..., Any], *args: Any) -> Any:
    """After `tf.random.set_seed`, each traced function and each branch would draw the same numbers."""
    if not tf.executing_eagerly() and (graph := tf.constant(0).graph).seed is not None:
        graph.seed += next(_seed_offsets)
    return function(*args)


@registry.helper
def divide(x: Any, y: Any) -> Tensor:
    """`tf.div`, which rounded down only for integers. To drop it, write `/` or `//`.

    Args:
        x: The dividend.
        y: The divisor, which takes the dividend's type.

    Example:

    ```python
    kept.divide(7, 2)
    ```
    """
    x = tf.convert_to_tensor(x)
    y = tf.convert_to_tensor(y, x.dtype)
    return x // y if x.dtype.is_integer else x / y


@registry.helper
def smart_cond(pred: Any, true_fn: Callable[[], Any], false_fn: Callable[[], Any]) -> Any:
    """A `tf.cond` that calls only one function if the condition is known. To drop it, write an `if` there.

    Args:
        pred: A boolean, or a tensor of one.
        true_fn: Gives the result where it is true.
        false_fn: Gives the result where it is false.

    Example:

    ```python
    kept.smart_cond(training, lambda: tf.nn.dropout(x, 0.5), lambda: x)
    ```
    """
    known = tf.get_static_value(pred)
    if known is None:
        return tf.cond(pred, true_fn, false_fn)
    return true_fn() if known else false_fn()


@registry.helper
def where(condition: Tensor, x: Tensor, y: Tensor) -> Tensor:
    """The old `tf.where`, in which a vector picks rows. In today's it picks columns.

    To drop it, give the condition the rank of `x`, and use `tf.where`.

    Args:
        condition: Booleans: one, one for each row, or one for each element.
        x: The values where it is true.
        y: The values where it is false.

    Example:

    ```python
    kept.where([True, False], tf.ones([2, 2]), tf.zeros([2, 2]))
    ```
    """
    return tf.raw_ops.Select(condition=condition, x=x, y=y)


@registry.helper
def resize_images(images: Tensor, size: Any, method: int | str = 0, align_corners: bool = False) -> Tensor:
    """`tf.image.resize_images`, which lined up the first pixels' corners and not their centres.

    To drop it, use `tf.image.resize` and train again.

    Args:
        images: An image, or a batch of them.
        size: The new height and width.
        method: "bilinear", "nearest", "bicubic" or "area", or its place in this list.
        align_corners: Whether to line up the last pixels too.

    Example:

    ```python
    kept.resize_images(tf.ones([4, 4, 3]), [8, 8])
    ```
    """
    images = tf.convert_to_tensor(images)
    if images.shape.rank == 3:
        return resize_images(images[None], size, method, align_corners)[0]
    size = tf.convert_to_tensor(size, tf.int32)
    known = tf.get_static_value(size)
    if known is not None and list(known) == images.shape.as_list()[1:3]:
        return images  # in their own type
    resizes = {
        "bilinear": tf.raw_ops.ResizeBilinear,
        "nearest": tf.raw_ops.ResizeNearestNeighbor,
        "bicubic": tf.raw_ops.ResizeBicubic,
        "area": tf.raw_ops.ResizeArea,
    }
    resize = resizes[method if isinstance(method, str) else list(resizes)[method]]
    return resize(images=images, size=size, align_corners=align_corners)


@registry.helper
class LazyFlags:
    """`tf.flags.FLAGS`, which read the command line when a flag was first used, and passed over unknown ones.

    To drop it, use absl's `FLAGS`, and read them only inside `absl.app.run`.

    Args:
        flags: absl's `FLAGS`.

    Example:

    ```python
    import absl.flags

    FLAGS = kept.LazyFlags(absl.flags.FLAGS)
    ```
    """

    def __init__(self, flags: Any) -> None:
        vars(self)["_flags"] = flags

    def __getattr__(self, name: str) -> Any:
        flags = vars(self).get("_flags")
        if flags is not None and not flags.is_parsed():
            flags(sys.argv, known_only=True)
        return getattr(flags, name)

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(vars(self)["_flags"], name, value)

    def __getitem__(self, name: str) -> Any:
        return vars(self)["_flags"][name]

    def __iter__(self) -> Any:
        return iter(vars(self)["_flags"])

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return vars(self)["_flags"](*args, **kwargs)
