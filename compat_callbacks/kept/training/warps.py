"""The projective transforms of `tf.contrib.image`, with which scripts augmented images inside a model.

A transform is the first eight entries of a 3 by 3 matrix that ends in 1. It takes a point (x, y, 1) of the
result to the point of the image that is shown there.
"""

from typing import Any

import tensorflow as tf

from ...internals.shapes import Tensor
from .. import registry


def _rows(*columns: Any) -> Tensor:
    """A transform for each entry of the columns, some of which may be plain numbers."""
    zeros = tf.zeros_like(tf.reshape(sum(columns), [-1]))
    return tf.stack([zeros + column for column in columns], axis=1)


@registry.helper
def angles_to_projective_transforms(angles: Tensor, image_height: Any, image_width: Any) -> Tensor:
    """The transforms that turn images about their centre, against the clock.

    To drop it, use `keras.layers.RandomRotation`.

    Args:
        angles: One angle in radians, or one for each image.
        image_height: The images' height.
        image_width: Their width.

    Example:

    ```python
    turns = kept.angles_to_projective_transforms(angles, 32, 32)
    ```
    """
    angles = tf.cast(angles, tf.float32)
    x, y = (tf.cast(image_width, tf.float32) - 1) / 2, (tf.cast(image_height, tf.float32) - 1) / 2
    cos, sin = tf.cos(angles), tf.sin(angles)
    return _rows(cos, -sin, x - cos * x + sin * y, sin, cos, y - sin * x - cos * y, 0.0, 0.0)


@registry.helper
def translations_to_projective_transforms(translations: Tensor) -> Tensor:
    """The transforms that shift images.

    To drop it, use `keras.layers.RandomTranslation`.

    Args:
        translations: One pair (right, down) in pixels, or one for each image.

    Example:

    ```python
    shifts = kept.translations_to_projective_transforms([2, 0])
    ```
    """
    shifts = tf.cast(translations, tf.float32)
    return _rows(1.0, 0.0, -shifts[..., 0], 0.0, 1.0, -shifts[..., 1], 0.0, 0.0)


@registry.helper
def compose_transforms(*transforms: Tensor) -> Tensor:
    """The transforms that do what the given ones do in turn.

    To drop it, put Keras's layers for augmentation one after another.

    Args:
        transforms: Each is one transform, or one for each image.

    Example:

    ```python
    both = kept.compose_transforms(turns, shifts)
    ```
    """
    product = tf.eye(3)
    for entries in transforms:
        rows = tf.reshape(tf.cast(entries, tf.float32), (-1, 8))
        product @= tf.reshape(tf.pad(rows, [(0, 0), (0, 1)], constant_values=1), (-1, 3, 3))
    return tf.reshape(product / product[:, 2:, 2:], (-1, 9))[:, :8]


@registry.helper
def transform(
    images: Tensor, transforms: Tensor, interpolation: str = "NEAREST", output_shape: Any = None
) -> Tensor:
    """Warps images, with zeros where the result lies outside them.

    To drop it, use `keras.ops.image.affine_transform`, which treats the edges differently.

    Args:
        images: A batch of images, one image, or one image without channels.
        transforms: One transform, or one for each image.
        interpolation: "NEAREST" or "BILINEAR".
        output_shape: The result's height and width, by default those of the images.

    Example:

    ```python
    images = kept.transform(images, turns, interpolation="BILINEAR")
    ```
    """
    images = tf.convert_to_tensor(images)
    rank = len(images.shape)
    batch = images[None, :, :, None] if rank == 2 else images[None] if rank == 3 else images
    warped = tf.raw_ops.ImageProjectiveTransformV2(
        images=batch,
        transforms=tf.reshape(tf.cast(transforms, tf.float32), (-1, 8)),
        output_shape=tf.shape(batch)[1:3] if output_shape is None else output_shape,
        interpolation=interpolation.upper(),
    )
    if output_shape is None:
        warped.set_shape(batch.shape)
    return warped[0, :, :, 0] if rank == 2 else warped[0] if rank == 3 else warped


@registry.helper
def rotate(images: Tensor, angles: Tensor, interpolation: str = "NEAREST") -> Tensor:
    """Turns images about their centre, against the clock.

    To drop it, use `keras.layers.RandomRotation`.

    Args:
        images: A batch of images, one image, or one image without channels.
        angles: One angle in radians, or one for each image.
        interpolation: "NEAREST" or "BILINEAR".

    Example:

    ```python
    images = kept.rotate(images, angles)
    ```
    """
    images = tf.convert_to_tensor(images)
    size = tf.shape(images)[1:] if len(images.shape) == 4 else tf.shape(images)
    return transform(images, angles_to_projective_transforms(angles, size[0], size[1]), interpolation)


@registry.helper
def translate(images: Tensor, translations: Tensor, interpolation: str = "NEAREST") -> Tensor:
    """Shifts images.

    To drop it, use `keras.layers.RandomTranslation`.

    Args:
        images: A batch of images, one image, or one image without channels.
        translations: One pair (right, down) in pixels, or one for each image.
        interpolation: "NEAREST" or "BILINEAR".

    Example:

    ```python
    images = kept.translate(images, [2, 0])
    ```
    """
    return transform(images, translations_to_projective_transforms(translations), interpolation)
