"""scikit-image 0.15."""

import os
from types import ModuleType
from typing import Any

import numpy as np

from ...internals.patching import Function
from ...old_apis import behaviours, idioms
from ..release import had
from .restoring import note, replace_function

_IDIOM = idioms.SCIKIT_IMAGE_CHANGES
_SCIPY_MODES = {"edge": "nearest", "symmetric": "reflect", "reflect": "mirror"}


def circle(r: float, c: float, radius: float, shape: Any = None) -> Any:
    from skimage.draw import disk

    return disk((r, c), radius, shape=shape)


def compare_ssim(X: Any, Y: Any, win_size: Any = None, multichannel: bool = False, **kwargs: Any) -> Any:
    from skimage.metrics import structural_similarity

    if kwargs.get("data_range") is None and X.dtype.kind == "f":
        kwargs["data_range"] = 2
    return structural_similarity(X, Y, win_size=win_size, channel_axis=-1 if multichannel else None, **kwargs)


def _as_double(image: Any, preserve_range: bool) -> np.ndarray:
    from skimage.util import img_as_float64

    return np.asarray(image, float) if preserve_range else img_as_float64(image)


def _resize(
    image: Any,
    output_shape: Any,
    order: int | None = 1,
    mode: str = "reflect",
    cval: float = 0,
    clip: bool = True,
    preserve_range: bool = False,
    anti_aliasing: bool | None = None,
    anti_aliasing_sigma: Any = None,
) -> np.ndarray:
    """It gave doubles from any type, and it interpolated as `warp` does."""
    from scipy import ndimage
    from skimage import transform

    image, shape = np.asarray(image), tuple(int(size) for size in output_shape)
    image = image.reshape(image.shape + (1,) * (len(shape) - image.ndim))
    shape += image.shape[len(shape) :]
    factors = np.divide(image.shape, shape)
    if anti_aliasing or (anti_aliasing is None and image.dtype != bool):
        sigma = np.maximum(0, (factors - 1) / 2) if anti_aliasing_sigma is None else anti_aliasing_sigma
        image = ndimage.gaussian_filter(image, sigma, cval=cval, mode=_SCIPY_MODES.get(mode, mode))
    options = {"order": 1 if order is None else order, "mode": mode, "cval": cval, "clip": clip}
    image = _as_double(image, preserve_range)
    if image.ndim not in (2, 3) or (factors[2:] != 1).any():
        return transform.resize(image, shape, anti_aliasing=False, **options)
    rows, columns = factors[:2]
    matrix = np.array([[columns, 0, (columns - 1) / 2], [0, rows, (rows - 1) / 2], [0, 0, 1]])
    return transform.warp(image, matrix, output_shape=shape[:2], **options)


def restore_warps(transform: ModuleType) -> None:
    @replace_function(transform, "resize")
    def resize(todays: Function, *args: Any, **kwargs: Any) -> Any:
        if not had(behaviours.FLOATS_FROM_WARPS):
            return todays(*args, **kwargs)
        note(_IDIOM)
        return _resize(*args, **kwargs)

    @replace_function(transform, "rescale")
    def rescale(todays: Function, image: Any, scale: Any, *args: Any, **kwargs: Any) -> Any:
        if not had(behaviours.FLOATS_FROM_WARPS):
            return todays(image, scale, *args, **kwargs)
        note(_IDIOM)
        has_channels = kwargs.pop("channel_axis", -1 if np.ndim(image) == 3 else None) is not None
        sizes = np.shape(image)[: -1 if has_channels else None]
        return _resize(image, np.round(np.multiply(scale, sizes)), *args, **kwargs)

    @replace_function(transform, "rotate")
    @replace_function(transform, "warp")
    def in_doubles(todays: Function, image: Any, *args: Any, **kwargs: Any) -> Any:
        if had(behaviours.FLOATS_FROM_WARPS) and np.asarray(image).dtype != float and len(args) < 8:
            note(_IDIOM)
            image = _as_double(image, kwargs.get("preserve_range", False))
        return todays(image, *args, **kwargs)


def _guess_channels(todays: Function, image: Any, *args: Any, **kwargs: Any) -> Any:
    if np.ndim(image) == 3 and np.shape(image)[2] == 3 and "channel_axis" not in kwargs:
        note(_IDIOM)
        kwargs["channel_axis"] = -1
    return todays(image, *args, **kwargs)


def restore_filters(filters: ModuleType) -> None:
    replace_function(filters, "gaussian")(_guess_channels)


def restore_features(feature: ModuleType) -> None:
    replace_function(feature, "hog")(_guess_channels)


def restore_colors(color: ModuleType) -> None:
    @replace_function(color, "rgb2gray")
    def from_gray_or_rgba(todays: Function, rgb: Any, **kwargs: Any) -> Any:
        rgb = np.asarray(rgb)
        if kwargs or (rgb.ndim != 2 and rgb.shape[-1] != 4):
            return todays(rgb, **kwargs)
        note(_IDIOM)
        return rgb if rgb.ndim == 2 else todays(rgb[..., :3])

    @replace_function(color, "gray2rgb")
    def from_rgb(todays: Function, image: Any, **kwargs: Any) -> Any:
        is_rgb = np.squeeze(image).ndim == 3 and np.shape(image)[2] in (3, 4)
        if not (is_rgb and had(behaviours.FLOATS_FROM_WARPS)):
            return todays(image, **kwargs)
        note(_IDIOM)
        return image


def restore_saving(io: ModuleType) -> None:
    @replace_function(io, "imsave")
    def as_bytes(save: Function, fname: Any, arr: Any, *args: Any, **kwargs: Any) -> Any:
        """Floats from 0 to 1 were scaled to bytes, and any other range was stretched."""
        pixels, suffix = np.asarray(arr), os.path.splitext(str(fname))[1].lower()
        is_stored = pixels.dtype.kind in "ub" or suffix in (".tif", ".tiff", ".npy", ".npz")
        if is_stored:
            return save(fname, arr, *args, **kwargs)
        note(_IDIOM)
        low, high = float(np.nanmin(pixels)), float(np.nanmax(pixels))
        if pixels.dtype.kind == "f" and low >= 0 and high <= 1:
            low, high = 0, 1
        scaled = (pixels.astype(float) - low) / (high - low or 1) * 255
        return save(fname, np.ceil(scaled - 0.5).astype(np.uint8), *args, **kwargs)
