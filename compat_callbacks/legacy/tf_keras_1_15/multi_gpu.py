"""`multi_gpu_model`: one copy of a model for each GPU, each on its share of the batch."""

from collections.abc import Sequence
from typing import Any

import tensorflow as tf
from tf_keras.api._v1 import keras

from ...internals.shapes import Model


def _share(batch: Any, index: int, count: int) -> Any:
    size = tf.shape(batch)[0] // count
    return batch[size * index :] if index == count - 1 else batch[size * index : size * (index + 1)]


def multi_gpu_model(model: Model, gpus: Any, cpu_merge: bool = True, cpu_relocation: bool = False) -> Any:
    devices = gpu_devices(gpus)
    if cpu_relocation:
        with tf.device("/cpu:0"):
            model = keras.models.clone_model(model)
    results = []
    for index, device in enumerate(devices):
        with tf.device(device), tf.name_scope(f"replica_{index}"):
            arguments = {"index": index, "count": len(devices)}
            shares = [keras.layers.Lambda(_share, arguments=arguments)(tensor) for tensor in model.inputs]
            results.append(tf.nest.flatten(model(shares if len(shares) > 1 else shares[0])))
    with tf.device("/cpu:0" if cpu_merge else devices[0]):
        outputs = [
            keras.layers.concatenate(list(parts), axis=0, name=name)
            for name, parts in zip(model.output_names, zip(*results, strict=True), strict=True)
        ]
    return keras.Model(model.inputs, outputs)


def gpu_devices(gpus: int | Sequence[int] | None) -> list[str]:
    available = len(tf.config.list_logical_devices("GPU"))
    numbers = list(
        range(available if gpus is None else gpus) if gpus is None or isinstance(gpus, int) else gpus
    )
    if len(numbers) < 2 or max(numbers) >= available:
        raise ValueError(
            f"multi_gpu_model needs two or more GPUs. It got gpus={gpus!r}, and there are {available}."
        )
    return [f"/gpu:{number}" for number in numbers]
