"""How values become entries of a Summary: v1's own fields, or v2's tensors with plugin names."""

import functools
import struct
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import tensorflow as tf

from .dialects import Dialect
from .histograms import equal_width_histogram, exponential_histograms
from .images import encode_png

_FLOAT, _DOUBLE, _STRING = (dtype.as_datatype_enum for dtype in (tf.float32, tf.float64, tf.string))


@dataclass
class FieldEncoding:
    """Each method appends to `summary`."""

    _dialect: Dialect

    def scalar(self, summary: Any, tag: str, number: float) -> None:
        summary.value.add(tag=tag, simple_value=number)

    def histograms(self, summary: Any, values: Mapping[str, np.ndarray]) -> None:
        for name, histogram in zip(values, exponential_histograms(list(values.values())), strict=True):
            summary.value.add(tag=self._dialect.histogram_tag(name), histo=vars(histogram))

    def pictures(self, summary: Any, name: str, pictures: Sequence[np.ndarray]) -> None:
        for index, picture in enumerate(pictures):
            image = summary.value.add(tag=self._dialect.image_tag(name, index)).image
            image.height, image.width = picture.shape
            image.colorspace = 1
            image.encoded_image_string = encode_png(picture)


@dataclass
class TensorEncoding:
    _dialect: Dialect

    def scalar(self, summary: Any, tag: str, number: float) -> None:
        summary.MergeFromString(_scalar_without_value(tag))
        # A native pack overflows to infinity, as TensorFlow's cast does.
        summary.value[-1].tensor.tensor_content = struct.pack("f", number)

    def histograms(self, summary: Any, values: Mapping[str, np.ndarray]) -> None:
        for name, array in values.items():
            self.buckets(summary, name, equal_width_histogram(array))

    def buckets(self, summary: Any, name: str, rows: np.ndarray) -> None:
        value = _add_tensor(summary, self._dialect.histogram_tag(name), "histograms", _DOUBLE, rows.shape)
        value.tensor.tensor_content = rows.tobytes()

    def pictures(self, summary: Any, name: str, pictures: Sequence[np.ndarray]) -> None:
        if pictures:
            height, width = pictures[0].shape
            self.encoded_pictures(summary, name, width, height, map(encode_png, pictures))

    def encoded_pictures(
        self, summary: Any, name: str, width: int, height: int, pngs: Iterable[bytes]
    ) -> None:
        strings = [b"%d" % width, b"%d" % height, *pngs]
        value = _add_tensor(summary, self._dialect.image_tag(name, 0), "images", _STRING, [len(strings)])
        value.tensor.string_val.extend(strings)

    def keras_model(self, summary: Any, model_json: str) -> None:
        _add_graph(summary, "keras", "graph_keras_model", model_json.encode())

    def trace(self, summary: Any, tag: str, graph: Any) -> None:
        """`graph` is a Graph, or None for a step that has none."""
        traced = [] if graph is None else [{"pre_optimization_graph": graph.as_graph_def(add_shapes=True)}]
        metadata = tf.compat.v1.RunMetadata(function_graphs=traced)
        _add_graph(summary, tag, "graph_run_metadata_graph", metadata.SerializeToString())


Encoding = FieldEncoding | TensorEncoding


def _add_graph(summary: Any, tag: str, plugin: str, content: bytes) -> None:
    value = _add_tensor(summary, tag, plugin, _STRING, ())
    value.metadata.plugin_data.content = b"1"
    value.tensor.string_val.append(content)


@functools.lru_cache(maxsize=1024)
def _scalar_without_value(tag: str) -> bytes:
    summary = tf.compat.v1.Summary()
    _add_tensor(summary, tag, "scalars", _FLOAT, ())
    return summary.SerializeToString()


def _add_tensor(summary: Any, tag: str, plugin: str, dtype: int, shape: Sequence[int]) -> Any:
    value = summary.value.add(tag=tag)
    value.metadata.plugin_data.plugin_name = plugin
    value.tensor.dtype = dtype
    value.tensor.tensor_shape.SetInParent()
    for size in shape:
        value.tensor.tensor_shape.dim.add(size=size)
    return value
