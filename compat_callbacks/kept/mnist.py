"""The tutorials' MNIST reader, for idx files that are already on disk."""

import gzip
import math
import os
import struct
from typing import Any, BinaryIO, NamedTuple

import numpy as np
import tensorflow as tf
from tensorflow.python.framework import random_seed

from ..internals.frames import users_line
from ..internals.shapes import Tensor
from ..old_apis import idioms
from . import registry

_IMAGES_MAGIC, _LABELS_MAGIC = 2051, 2049


def _read_idx(file: BinaryIO, magic: int) -> np.ndarray:
    data = file.read()
    data = gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data
    rank = magic & 0xFF
    start = 4 + 4 * rank
    found, *shape = struct.unpack(f">{1 + rank}I", data[:start].ljust(start))
    if found != magic or len(data) - start != math.prod(shape):
        kind = "images" if magic == _IMAGES_MAGIC else "labels"
        raise ValueError(f"{getattr(file, 'name', file)} is not a whole idx file of MNIST {kind}")
    return np.frombuffer(data, np.uint8, offset=start).reshape(shape)


def dense_to_one_hot(labels_dense: np.ndarray, num_classes: int) -> np.ndarray:
    return np.eye(num_classes)[labels_dense.ravel()]


def extract_images(f: BinaryIO) -> np.ndarray:
    return _read_idx(f, _IMAGES_MAGIC)[..., None]


def extract_labels(f: BinaryIO, one_hot: bool = False, num_classes: int = 10) -> np.ndarray:
    labels = _read_idx(f, _LABELS_MAGIC)
    return dense_to_one_hot(labels, num_classes) if one_hot else labels


class DataSet:
    def __init__(
        self,
        images: Any,
        labels: Tensor,
        fake_data: bool = False,
        one_hot: bool = False,
        dtype: Any = tf.float32,
        reshape: bool = True,
        seed: int | None = None,
    ) -> None:
        # The original reseeded NumPy here, from the graph's seed if it had one. Batches depend on that.
        graph_seed, op_seed = random_seed.get_seed(seed)
        np.random.seed(graph_seed if seed is None else op_seed)
        if tf.as_dtype(dtype) not in (tf.uint8, tf.float32):
            raise TypeError(f"Images can be uint8 or float32, not {dtype!r}")
        if not fake_data:
            images = images.reshape(len(images), math.prod(images.shape[1:])) if reshape else images
            images = images.astype(np.float32) * (1 / 255) if dtype == tf.float32 else images
        self._images, self._labels, self.one_hot = images, labels, one_hot
        self._num_examples = 10000 if fake_data else len(images)
        self._epochs_completed = self._index_in_epoch = 0

    images = property(lambda self: self._images)
    labels = property(lambda self: self._labels)
    num_examples = property(lambda self: self._num_examples)
    epochs_completed = property(lambda self: self._epochs_completed)

    def _shuffle(self) -> None:
        order = np.random.permutation(self._num_examples)
        self._images, self._labels = self._images[order], self._labels[order]

    def _take(self, count: int) -> tuple[Any, Any]:
        part = slice(self._index_in_epoch, self._index_in_epoch + count)
        self._index_in_epoch += count
        return self._images[part], self._labels[part]

    def next_batch(self, batch_size: int, fake_data: bool = False, shuffle: bool = True) -> tuple[Any, Any]:
        if fake_data:
            return [[1] * 784] * batch_size, [[1] + [0] * 9 if self.one_hot else 0] * batch_size
        if shuffle and self._epochs_completed == self._index_in_epoch == 0:
            self._shuffle()
        left = self._num_examples - self._index_in_epoch
        if batch_size <= left:
            return self._take(batch_size)
        last = self._take(left)
        self._epochs_completed += 1
        self._index_in_epoch = 0
        if shuffle:
            self._shuffle()
        first = self._take(batch_size - left)
        return np.concatenate([last[0], first[0]]), np.concatenate([last[1], first[1]])


class Datasets(NamedTuple):
    train: DataSet
    validation: DataSet
    test: DataSet


def _open(folder: Any, name: str) -> BinaryIO:
    for spelling in (f"{name}.gz", name, name.replace("-idx", ".idx")):
        if os.path.isfile(path := os.path.join(folder, spelling)):
            return open(path, "rb")
    problem = f"{os.path.join(folder, name)}.gz is missing"
    advice = "The MNIST reader downloads nothing: put the four idx files in that folder."
    if not registry.IS_COPY:
        problem += f" (used at {place})" if (place := users_line()) else ""
        advice += f" See `{idioms.MNIST_TUTORIAL.command}`."
    raise FileNotFoundError(f"{problem}. {advice}")


def read_data_sets(
    train_dir: Any,
    fake_data: bool = False,
    one_hot: bool = False,
    dtype: Any = tf.float32,
    reshape: bool = True,
    validation_size: int = 5000,
    seed: int | None = None,
    source_url: str | None = None,
) -> Datasets:
    """The training, validation and test sets. To drop it, use `keras.datasets.mnist`.

    Args:
        train_dir: The folder of the four idx files.
        fake_data: Give constant batches, and read nothing.
        one_hot: Give each label as ten numbers.
        dtype: `tf.float32` for pixels from 0 to 1, or `tf.uint8`.
        reshape: Give each image as one row.
        validation_size: The number of training images to set aside.
        seed: For the shuffling.
        source_url: Ignored, since nothing is downloaded.

    Example:

    ```python
    images, labels = read_data_sets("data", one_hot=True).train.next_batch(100)
    ```
    """
    if fake_data:
        return Datasets(*(DataSet([], [], True, one_hot, dtype, seed=seed) for _ in Datasets._fields))

    def read(part: str) -> tuple[np.ndarray, np.ndarray]:
        with (
            _open(train_dir, f"{part}-images-idx3-ubyte") as images,
            _open(train_dir, f"{part}-labels-idx1-ubyte") as labels,
        ):
            return extract_images(images), extract_labels(labels, one_hot)

    images, labels = read("train")
    if not 0 <= validation_size <= len(images):
        raise ValueError(f"validation_size must be between 0 and {len(images)}, not {validation_size}")
    parts = [
        (images[validation_size:], labels[validation_size:]),
        (images[:validation_size], labels[:validation_size]),
        read("t10k"),
    ]
    return Datasets(
        *(DataSet(*part, one_hot=one_hot, dtype=dtype, reshape=reshape, seed=seed) for part in parts)
    )
