"""The geometry of image augmentation in Keras-Preprocessing, which both old APIs used."""

import math
from typing import Any

import numpy as np

from .. import registry

_AFFINE = {"theta": 0, "tx": 0, "ty": 0, "shear": 0, "zx": 1, "zy": 1}


def apply_affine_transform(
    x: np.ndarray,
    theta: float = 0,
    tx: float = 0,
    ty: float = 0,
    shear: float = 0,
    zx: float = 1,
    zy: float = 1,
    row_axis: int = 0,
    col_axis: int = 1,
    channel_axis: int = 2,
    fill_mode: str = "nearest",
    cval: float = 0.0,
    order: int = 1,
) -> Any:
    """Here `tx` and `zx` act down the rows. In tf-keras they act along them, about another centre."""
    from scipy import ndimage

    if (theta, tx, ty, shear, zx, zy) == (0, 0, 0, 0, 1, 1):
        return x
    turn, slant = math.radians(theta), math.radians(shear)
    rotation = np.array([[math.cos(turn), -math.sin(turn)], [math.sin(turn), math.cos(turn)]])
    matrix = rotation @ np.array([[1, -math.sin(slant)], [0, math.cos(slant)]]) @ np.diag([zx, zy])
    centre = np.array([x.shape[row_axis], x.shape[col_axis]]) / 2 + 0.5
    offset = centre - matrix @ centre + rotation @ [tx, ty]
    channels = [
        ndimage.affine_transform(channel, matrix, offset, order=order, mode=fill_mode, cval=cval)
        for channel in np.moveaxis(x, channel_axis, 0)
    ]
    return np.stack(channels, channel_axis)


@registry.subclass_of(
    "src.legacy.preprocessing.image.ImageDataGenerator",
    "src.preprocessing.image.ImageDataGenerator",
    is_saved=False,
)
class ImageDataGenerator:
    """`ImageDataGenerator` whose `width_shift_range` moves images sideways. Today's moves them up and down.

    Its shear, zoom and rotation are mirrored in the same way. To drop it, use Keras's class and, for square
    images, swap the two shift ranges. The arguments are those of Keras's class.

    Example:

    ```python
    flow = kept.ImageDataGenerator(width_shift_range=0.2).flow(images, labels)
    ```
    """

    def apply_transform(self: Any, x: np.ndarray, transform_parameters: dict[str, Any]) -> Any:
        affine = {name: transform_parameters.get(name, neutral) for name, neutral in _AFFINE.items()}
        axes = {name: getattr(self, name) - 1 for name in ("row_axis", "col_axis", "channel_axis")}
        moved = apply_affine_transform(
            x, **affine, **axes, fill_mode=self.fill_mode, cval=self.cval, order=self.interpolation_order
        )
        return super().apply_transform(moved, {**transform_parameters, **_AFFINE})  # type: ignore[misc]
