"""The geometry of image augmentation in Keras-Preprocessing, which both old APIs used."""

import functools
from typing import Any

import numpy as np

from ...kept.training import images
from ...old_apis import idioms
from ..hooks import notice


@functools.wraps(images.apply_affine_transform)
def apply_affine_transform(
    x: np.ndarray, theta: float = 0, tx: float = 0, ty: float = 0, *args: Any, **kwargs: Any
) -> Any:
    if tx or ty:
        notice.record(idioms.IMAGE_SHIFT_AXES)
    return images.apply_affine_transform(x, theta, tx, ty, *args, **kwargs)
