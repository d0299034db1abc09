"""The helpers of `keras.utils` that tf-keras has dropped or changed."""

from collections.abc import Sequence
from typing import Any

import tensorflow.compat.v1 as tf
from tf_keras.src.saving.legacy import serialization
from tf_keras.src.utils import conv_utils, data_utils, layer_utils

from ..tf_keras_1_15 import kernels, multi_gpu
from . import layers, models

convert_kernel = kernels.convert_kernel
deserialize_keras_object = serialization.deserialize_keras_object
serialize_keras_object = serialization.serialize_keras_object
print_summary = layer_utils.print_summary


class GeneratorEnqueuer(data_utils.GeneratorEnqueuer):
    def __init__(
        self,
        sequence: Any,
        use_multiprocessing: bool = False,
        wait_time: Any = None,
        random_seed: int | None = None,
    ) -> None:
        super().__init__(sequence, use_multiprocessing, random_seed)


def multi_gpu_model(
    model: Any, gpus: Any = None, cpu_merge: bool = True, cpu_relocation: bool = False
) -> Any:
    devices = multi_gpu.gpu_devices(gpus)
    if cpu_relocation:
        with tf.device("/cpu:0"):
            model = models.clone_model(model)
    return multi_gpu.replicate(model, devices, cpu_merge, layers, models.Model)


def deconv_length(
    dim_size: int | None,
    stride_size: int,
    kernel_size: int,
    padding: str,
    output_padding: int | None,
    dilation: int = 1,
) -> int | None:
    return conv_utils.deconv_output_length(
        dim_size, kernel_size, padding, output_padding, stride_size, dilation
    )


def to_list(x: Any, allow_tuple: bool = False) -> list[Any]:
    return x if isinstance(x, list) else list(x) if allow_tuple and isinstance(x, tuple) else [x]


def unpack_singleton(x: Sequence[Any]) -> Any:
    return x[0] if len(x) == 1 else x


def object_list_uid(object_list: Any) -> str:
    return ", ".join(str(id(each)) for each in to_list(object_list))


def is_all_none(iterable_or_element: Any) -> bool:
    return all(each is None for each in to_list(iterable_or_element, allow_tuple=True))


def transpose_shape(shape: Any, target_format: str, spatial_axes: Sequence[int]) -> Any:
    """A channels-last shape, in `target_format`."""
    if target_format not in ("channels_first", "channels_last"):
        raise ValueError(f"target_format must be 'channels_first' or 'channels_last', not {target_format!r}")
    if target_format == "channels_last":
        return shape
    return type(shape)([*shape[: spatial_axes[0]], shape[-1], *(shape[axis] for axis in spatial_axes)])
