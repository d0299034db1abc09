"""The inputs of a check: generated to suit what reads them, or the user's."""

import math
import re
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ...errors import BadInputError
from ..request import first_line

# Tried in turn for each size that the model leaves open, until its pooling and strides accept one.
OPEN_SIZES = (8, 32, 96, 256)
_SAMPLES, _LARGE_SAMPLES, _LARGE = 8, 2, 50_000
_SMALL_NUMBERS = 3
_TARGET = re.compile(r"target_(\d+)")


@dataclass(frozen=True)
class Input:
    name: str
    shape: tuple[int | None, ...] | None
    dtype: str
    # How many ids an embedding that reads it knows.
    vocabulary: int | None = None
    padding: float | None = None
    # Some of those that a lookup that reads it knows.
    words: tuple[str | int, ...] = ()

    def fits(self, array: np.ndarray) -> bool:
        if self.shape is None:
            return True
        sizes = zip(self.shape[1:], array.shape[1:], strict=False)
        return len(self.shape) == array.ndim and all(wanted in (None, found) for wanted, found in sizes)


def can_generate(inputs: Sequence[Input]) -> bool:
    return all(
        each.shape is not None and (each.words or each.dtype.startswith(("float", "int", "uint", "bool")))
        for each in inputs
    )


def generate(inputs: Sequence[Input], open_size: int) -> list[np.ndarray]:
    random = np.random.default_rng(0)
    shapes = [each.shape or () for each in inputs]
    largest = max((math.prod(size or open_size for size in shape[1:]) for shape in shapes), default=0)
    count = _LARGE_SAMPLES if largest > _LARGE else _SAMPLES
    return [
        _padded(
            _values(
                each,
                (*(size or count for size in shape[:1]), *(size or open_size for size in shape[1:])),
                random,
            ),
            each.padding,
        ).astype("S" if each.dtype == "string" else each.dtype)
        for each, shape in zip(inputs, shapes, strict=True)
    ]


def _values(wanted: Input, shape: tuple[int, ...], random: np.random.Generator) -> np.ndarray:
    if not shape:  # such as `keep_prob` or `is_training`
        return np.array(wanted.dtype != "bool")
    if wanted.words:
        known = [word.encode() if isinstance(word, str) else word for word in wanted.words]
        return random.choice(np.array(known), shape)
    if wanted.vocabulary:
        return random.integers(min(1, wanted.vocabulary - 1), wanted.vocabulary, shape)
    if not wanted.dtype.startswith("float"):
        # One for each sample is often a length.
        return random.integers(len(shape) == 1, 256 if wanted.dtype == "uint8" else _SMALL_NUMBERS, shape)
    values = random.normal(size=shape)
    # Some samples that a logarithm or a root can take.
    values[1::2] = np.abs(values[1::2])
    return values


def _padded(values: np.ndarray, padding: float | None) -> np.ndarray:
    if padding is None or values.ndim < 2:
        return values
    steps = values.shape[1]
    part = max(steps // 3, 1)
    patterns = (np.s_[-part:], np.s_[:part], np.s_[:0], np.s_[part : part + 1])
    for sample, pattern in zip(values, patterns, strict=False):
        sample[pattern] = padding
    if values.ndim > 2 and values.dtype.kind == "i":  # words within sentences
        values[::2, :, -1] = padding
    return values


def generate_target(output: np.ndarray, loss: Any, random: np.random.Generator) -> np.ndarray:
    """`loss` is as Keras saved it: a name, or a class with its settings."""
    name = str(loss["class_name"] if isinstance(loss, dict) else loss).lower()
    if "categorical" not in name:
        return random.uniform(size=output.shape).astype(output.dtype)
    classes = random.integers(output.shape[-1], size=(*output.shape[:-1], 1))
    return (classes if "sparse" in name else classes == np.arange(output.shape[-1])).astype(output.dtype)


def read_targets(path: Path) -> dict[int, np.ndarray]:
    """By the number of their output."""
    arrays = read_arrays(path)
    return {int(found[1]): arrays[name] for name in arrays if (found := _TARGET.fullmatch(name))}


def read_arrays(path: Path) -> dict[str, np.ndarray]:
    try:
        if not zipfile.is_zipfile(path):
            raise ValueError("it is missing, cut off or of another kind")
        with np.load(path) as saved:
            return dict(saved)
    except (ValueError, EOFError, zipfile.BadZipFile) as error:
        raise BadInputError(f"{path} is not an .npz file of arrays ({first_line(error)}).") from error


def read(path: Path, inputs: Sequence[Input]) -> list[np.ndarray]:
    """By name, or else those arrays that have a fitting shape, in their order."""
    arrays = {name: array for name, array in read_arrays(path).items() if not _TARGET.fullmatch(name)}
    chosen = [arrays[each.name] for each in inputs if each.name in arrays]
    if len(chosen) < len(inputs):
        chosen = [array for array in arrays.values() if any(each.fits(array) for each in inputs)]
    if (
        len(chosen) != len(inputs)
        or not all(map(Input.fits, inputs, chosen))
        or not all(a.size for a in chosen)
    ):
        wanted = ", ".join(f"{each.name} {each.shape}" for each in inputs)
        found = ", ".join(f"{name} {array.shape}" for name, array in arrays.items())
        raise BadInputError(f"The model's inputs are {wanted}, and {path} holds {found}. Name them alike.")
    return [
        array.astype("S" if each.dtype == "string" else each.dtype)
        for each, array in zip(inputs, chosen, strict=True)
    ]
