"""Weights as grey pictures, laid out and scaled as TensorFlow 1 did."""

import io
import math

import numpy as np
from PIL import Image

_PICTURES_PER_WEIGHT = 3
_ZERO_THRESHOLD = 1e-6


def weight_pictures(weight: np.ndarray, channels_last: bool = True) -> list[np.ndarray]:
    """The weight as up to three uint8 matrices."""
    values = np.squeeze(np.asarray(weight, np.float32))
    if not values.size:
        return []
    if values.ndim < 2:
        planes = [values.reshape(-1, 1)]
    elif values.ndim == 2:
        planes = [values.T if values.shape[0] > values.shape[1] else values]
    elif values.ndim == 3:
        planes = list((np.moveaxis(values, 2, 0) if channels_last else values)[:_PICTURES_PER_WEIGHT])
    else:
        planes = [_tile_filters(values)]
    return [grey_levels(plane) for plane in planes]


def _tile_filters(kernel: np.ndarray) -> np.ndarray:
    """A row of tiles for each input channel, and a column for each filter."""
    *leading, width, inputs, filters = kernel.shape
    height = math.prod(leading)
    tiles = kernel.reshape(height, width, inputs, filters).transpose(2, 0, 3, 1)
    return tiles.reshape(inputs * height, filters * width)


def grey_levels(plane: np.ndarray) -> np.ndarray:
    """Zero is mid-grey if any value is negative, and black otherwise. NaN and infinity are white."""
    finite = np.isfinite(plane)
    values = np.where(finite, plane, np.float32(0))
    span, offset = (127, 128) if values.min() < 0 else (255, 0)
    largest = np.abs(values).max()
    scale = np.float32(0) if largest < np.float32(_ZERO_THRESHOLD) else np.float32(span) / largest
    levels = (values * scale + np.float32(offset)).astype(np.uint8)
    levels[~finite] = 255
    return levels


def encode_png(picture: np.ndarray) -> bytes:
    png = io.BytesIO()
    # Weights look like noise, which harder compression does not shrink.
    Image.fromarray(np.ascontiguousarray(picture)).save(png, "PNG", compress_level=1)
    return png.getvalue()
