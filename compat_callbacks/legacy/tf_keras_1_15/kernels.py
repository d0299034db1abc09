"""Converts weights between Theano's and TensorFlow's conventions."""

from typing import Any

import numpy as np
from tf_keras.src import backend

from ...internals.shapes import Model


def convert_kernel(kernel: Any) -> np.ndarray:
    """Theano convolves where TensorFlow correlates, so each spatial axis is flipped."""
    kernel = np.asarray(kernel)
    if not 3 <= kernel.ndim <= 5:
        raise ValueError(f"A convolution kernel has 3 to 5 axes, not the shape {kernel.shape}")
    return np.flip(kernel, tuple(range(kernel.ndim - 2))).copy()


def convert_all_kernels_in_model(model: Model) -> None:
    convolutions = ("Conv1D", "Conv2D", "Conv3D", "Conv2DTranspose")
    kernels = [layer.kernel for layer in model.layers if type(layer).__name__ in convolutions]
    backend.batch_set_value([(kernel, convert_kernel(backend.get_value(kernel))) for kernel in kernels])
