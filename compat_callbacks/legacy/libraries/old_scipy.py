"""SciPy 1.2's image functions, which stretched whatever was not bytes to 0-255, and other removals."""

from types import ModuleType
from typing import Any

import numpy as np
from PIL import Image, ImageFilter

from ...old_apis import idioms
from .restoring import add_members

_RESAMPLING = {"nearest": 0, "lanczos": 1, "bilinear": 2, "bicubic": 3, "cubic": 3}


def bytescale(data: Any, cmin: Any = None, cmax: Any = None, high: int = 255, low: int = 0) -> np.ndarray:
    if data.dtype == np.uint8:
        return data
    darkest, brightest = data.min() if cmin is None else cmin, data.max() if cmax is None else cmax
    if not 0 <= low <= high <= 255 or brightest < darkest:
        raise ValueError(f"Cannot scale the range {darkest} to {brightest} into bytes from {low} to {high}.")
    # As Python numbers they leave a float32 image in its own precision, as NumPy 1 did.
    factor = (high - low) / (float(brightest - darkest) or 1)
    return (np.clip((data - np.asarray(darkest).item()) * factor + low, low, high) + 0.5).astype(np.uint8)


def toimage(
    arr: Any,
    high: int = 255,
    low: int = 0,
    cmin: Any = None,
    cmax: Any = None,
    pal: Any = None,
    mode: str | None = None,
    channel_axis: int | None = None,
) -> Image.Image:
    pixels = np.asarray(arr)
    if pixels.ndim == 2 and mode == "F":
        return Image.fromarray(pixels.astype(np.float32))
    if pixels.ndim == 2 and mode == "I":
        darkest, brightest = pixels.min() if cmin is None else cmin, pixels.max() if cmax is None else cmax
        scaled = (pixels * 1.0 - darkest) * (high - low) / (brightest - darkest) + low
        return Image.fromarray(scaled.astype(np.int32))
    if pixels.ndim == 3:
        colours = [axis for count in (3, 4) for axis, size in enumerate(pixels.shape) if size == count]
        pixels = np.moveaxis(pixels, next(iter(colours), 2) if channel_axis is None else channel_axis, 2)
    modes = {(): ("L", "P"), (3,): ("RGB", "YCbCr"), (4,): ("RGBA", "CMYK")}.get(pixels.shape[2:], ())
    if pixels.ndim < 2 or not modes or (mode and mode not in modes):
        raise ValueError(f"An array of shape {np.shape(arr)} makes no image of mode {mode or 'L or RGB'}.")
    content = bytescale(pixels, cmin, cmax, high, low).tobytes()
    image = Image.frombytes("L" if pixels.ndim == 2 else mode or modes[0], pixels.shape[1::-1], content)
    if pixels.ndim == 2 and (pal is not None or mode == "P"):
        image.putpalette(np.asarray(np.arange(256).repeat(3) if pal is None else pal, np.uint8).tobytes())
    return image


def fromimage(im: Image.Image, flatten: bool = False, mode: str | None = None) -> np.ndarray:
    if mode is None and im.mode == "P":
        mode = "RGBA" if "transparency" in im.info else "RGB"
    image = im if mode in (None, im.mode) else im.convert(mode)
    return np.array(image.convert("F") if flatten else image.convert("L") if image.mode == "1" else image)


def imread(name: Any, flatten: bool = False, mode: str | None = None) -> np.ndarray:
    with Image.open(name) as image:
        return fromimage(image, flatten, mode)


def imsave(name: Any, arr: Any, format: str | None = None) -> None:
    toimage(arr, channel_axis=2).save(name, format)


def imresize(arr: Any, size: Any, interp: str = "bilinear", mode: str | None = None) -> np.ndarray:
    """A whole number is a percentage, and another number a factor."""
    image = toimage(arr, mode=mode)
    if np.ndim(size) == 0:
        factor = size / 100 if isinstance(size, int | np.integer) else size
        size = image.height * factor, image.width * factor
    return fromimage(image.resize((int(size[1]), int(size[0])), _RESAMPLING[interp]))


def imrotate(arr: Any, angle: float, interp: str = "bilinear") -> np.ndarray:
    return fromimage(toimage(arr).rotate(angle, Image.Resampling(_RESAMPLING[interp])))


def imfilter(arr: Any, ftype: str) -> np.ndarray:
    return fromimage(toimage(arr).filter(getattr(ImageFilter, ftype.upper())))


def itemfreq(a: Any) -> np.ndarray:
    return np.column_stack(np.unique(a, return_counts=True))


def restore_sparse(sparse: ModuleType) -> None:
    add_members(sparse.spmatrix, idioms.SCIPY_REMOVALS, A=property(lambda matrix: matrix.toarray()))
