"""What a TensorBoard callback sends to the embedding projector."""

import os
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import tensorflow as tf

from ...errors import LoggingWarning
from ...internals.private import is_keras
from ...internals.shapes import Layer, Nested
from ...runtimes import Runtime
from ...summaries.labels import place_labels
from ...summaries.projector import ProjectorFiles
from .. import arguments

Metadata = str | os.PathLike[str] | Mapping[str, str | os.PathLike[str]] | None


class Embeddings:
    """Layer outputs for `data`, or without data the layers' tables. Bad arguments raise on creation."""

    def __init__(
        self,
        runtime: Runtime,
        log_dir: str,
        run_dir: str,
        layer_names: Sequence[str] | None,
        metadata: Metadata,
        data: Any,
        batch_size: int,
    ) -> None:
        self._runtime = runtime
        self._batch_size = batch_size
        self._data = None if data is None else _as_arrays(data, runtime.input_shapes())
        self._layers = _chosen_layers(runtime.layers(), layer_names)
        if not self._layers:
            message = (
                "embeddings_freq is set, but the model has no Embedding layer: pass embeddings_layer_names."
            )
            warnings.warn(message, LoggingWarning, stacklevel=2)
        counts = {path: self._point_count(path) for path in self._layers}
        label_files = _label_files(metadata, runtime.layers(), list(self._layers))
        labels = {
            path: place_labels(file, log_dir, run_dir, path, counts[path])
            for path, file in label_files.items()
        }
        self.files = ProjectorFiles(run_dir, labels)

    def points(self) -> dict[str, np.ndarray]:
        if self._data is not None and self._layers:
            return self._outputs()
        tables = self._runtime.read([layer.embeddings for layer in self._layers.values()])
        return dict(zip(self._layers, tables, strict=True))

    def _outputs(self) -> dict[str, np.ndarray]:
        outputs_for = self._runtime.layer_outputs(list(self._layers))
        arrays = tf.nest.flatten(self._data)
        rows = len(arrays[0])
        batches = [
            outputs_for(
                tf.nest.pack_sequence_as(self._data, [a[start : start + self._batch_size] for a in arrays])
            )
            for start in range(0, rows, self._batch_size)
        ]
        return {
            path: np.concatenate([batch[path] for batch in batches]).reshape(rows, -1)
            for path in self._layers
        }

    def _point_count(self, path: str) -> int:
        if self._data is not None:
            return len(tf.nest.flatten(self._data)[0])
        if not is_keras(self._layers[path], "Embedding"):
            raise ValueError(
                f"embeddings_layer_names has {path!r}, which is not an Embedding layer. "
                "Pass embeddings_data to log its outputs."
            )
        return int(self._layers[path].input_dim)


def _paths_named(argument: str, name: str, layers: Mapping[str, Layer]) -> list[str]:
    paths = [name] if name in layers else [path for path, layer in layers.items() if layer.name == name]
    if not paths:
        raise ValueError(f"{argument} has {name!r}, but the model's layers are {list(layers)}.")
    return paths


def _chosen_layers(layers: Mapping[str, Layer], names: Sequence[str] | None) -> dict[str, Layer]:
    if not names:
        return {path: layer for path, layer in layers.items() if is_keras(layer, "Embedding")}
    names = [names] if isinstance(names, str) else names
    chosen = {path for name in names for path in _paths_named("embeddings_layer_names", name, layers)}
    return {path: layer for path, layer in layers.items() if path in chosen}


def _label_files(metadata: Metadata, layers: Mapping[str, Layer], chosen: list[str]) -> dict[str, str]:
    if not metadata:
        return {}
    if isinstance(metadata, str | os.PathLike):
        return dict.fromkeys(chosen, os.fspath(metadata))
    if not isinstance(metadata, Mapping):
        raise arguments.refusal(
            "embeddings_metadata", metadata, "be a path, or a dict of paths by layer name"
        )
    return {
        path: os.fspath(file)
        for name, file in metadata.items()
        for path in _paths_named("embeddings_metadata", name, layers)
        if path in chosen
    }


def _as_arrays(data: Any, input_shapes: dict[str, tuple[int | None, ...]] | None) -> Nested:
    """`data` as arrays in the structure given. `input_shapes` is None for a model that declares no inputs."""
    if isinstance(data, Mapping):
        data = {name: np.asarray(value) for name, value in data.items()}
    elif isinstance(data, list | tuple) and data and all(hasattr(part, "shape") for part in data):
        is_one_array_of_rows = input_shapes is not None and len(input_shapes) == 1 and len(data) > 1
        data = np.asarray(data) if is_one_array_of_rows else [np.asarray(part) for part in data]
    else:
        data = np.asarray(data)
    shapes = [array.shape for array in tf.nest.flatten(data)]
    if not all(shapes) or len({shape[0] for shape in shapes}) != 1 or not shapes[0][0]:
        raise ValueError(
            f"Expected embeddings_data to be arrays of one length above 0, received shapes {shapes}."
        )
    if input_shapes is not None:
        _check_shapes(data, input_shapes)
    return data[0] if isinstance(data, list) and len(data) == 1 else data


def _check_shapes(data: Any, input_shapes: dict[str, tuple[int | None, ...]]) -> None:
    is_named = isinstance(data, dict) and set(input_shapes) <= set(data)
    shapes = [a.shape for a in ([data[name] for name in input_shapes] if is_named else tf.nest.flatten(data))]
    # Keras adds a missing last axis of length 1.
    if len(shapes) != len(input_shapes) or not all(
        any(tf.TensorShape(wanted[1:]).is_compatible_with(found) for found in (shape[1:], (*shape[1:], 1)))
        for shape, wanted in zip(shapes, input_shapes.values(), strict=True)
    ):
        raise ValueError(f"embeddings_data has shapes {shapes}, but the model's inputs are {input_shapes}.")
