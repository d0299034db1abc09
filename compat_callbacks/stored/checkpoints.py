"""The checkpoints of `Saver` and `Checkpoint`: an index, which is a LevelDB table, and raw data files."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from .contents import Array, Model, UnreadableError, require_small
from .wire import dtype_of, fields, varint

_MAGIC, _FOOTER = bytes.fromhex("57fb808b247547db"), 48
_OBJECT_GRAPH, _VALUE = "_CHECKPOINTABLE_OBJECT_GRAPH", "/.ATTRIBUTES/VARIABLE_VALUE"
# The fields of the index's header, and of its entries.
_SHARDS = 1
_DTYPE, _SHAPE, _SHARD, _OFFSET, _SLICES = 1, 2, 3, 4, 7
_OF_OPTIMIZER = re.compile(
    r"(^|/)(\.OPTIMIZER_SLOT|beta\d_power|(Proximal)?(Ada(m|mW|max|grad|gradDA|delta)|Nadam|Momentum|SGD"
    r"|RMS[Pp]rop|Ftrl))(_\d+)?(/|$)"
)
_STEP_COUNT = re.compile(r"(.+/)(_?iterations|iter)")
_BOOKKEEPING = re.compile(r"(^|/)(save_counter$|_?(compile_)?metrics/|_?seed_generators?/)")


def is_index(path: Path) -> bool:
    with path.open("rb") as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - len(_MAGIC)))
        return file.read() == _MAGIC


def read(index: Path) -> Model:
    if index.suffix != ".index":
        raise UnreadableError("it is a checkpoint in the format of TensorFlow 0.11")
    require_small(index)
    entries = dict(_table(index.read_bytes()))
    shards = sum(fields(entries.pop(b""))[_SHARDS])
    arrays, parts = {}, []
    for key, value in entries.items():
        entry = fields(value)
        dtype = dtype_of(sum(entry[_DTYPE]))
        if dtype is None or entry[_SLICES]:
            continue
        shape = tuple(sum(fields(axis)[1]) for axis in fields(b"".join(entry[_SHAPE]))[2])
        data = index.with_suffix(f".data-{sum(entry[_SHARD]):05}-of-{shards:05}")
        array = Array.in_file(data, sum(entry[_OFFSET]), shape, dtype)
        if key.startswith(b"\0"):  # a slice of a partitioned variable
            parts.append((key[1:].partition(b"\0")[0].decode(), array))
        else:
            arrays[key.decode()] = array
    for name in dict(parts):
        arrays[name] = _joined([array for own, array in parts if own == name])
    arrays = {name.removesuffix(_VALUE): array for name, array in arrays.items()}
    optimizers = tuple(found[1] for name in arrays if (found := _STEP_COUNT.fullmatch(name)))
    model = Model("object checkpoint" if _OBJECT_GRAPH.encode() in entries else "Saver checkpoint")
    for name, array in arrays.items():
        # Keras 3's optimizer refers to the weights that it trains, so they may be stored under its name.
        is_state = name.startswith(optimizers) and "/_trainable_variables/" not in name
        if is_state or _OF_OPTIMIZER.search(name):
            model.optimizer[name] = array
        elif not _BOOKKEEPING.search(name):
            model.weights[name] = array
    return model


def _joined(slices: list[Array]) -> Array:
    """TensorFlow's partitioners cut a variable between its rows."""
    if len({piece.shape[1:] for piece in slices}) > 1:
        raise UnreadableError("it has a variable that is partitioned by columns")

    def part(start: int, stop: int) -> np.ndarray:
        found = []
        for piece in slices:
            found.append(piece.part(*(min(max(end, 0), piece.size) for end in (start, stop))))
            start, stop = start - piece.size, stop - piece.size
        return np.concatenate(found)

    return Array((sum(piece.shape[0] for piece in slices), *slices[0].shape[1:]), slices[0].dtype, part)


def _table(data: bytes) -> Iterator[tuple[bytes, bytes]]:
    footer = data[-_FOOTER:]
    _, after_first_handle = varint(footer, varint(footer, 0)[1])
    for _, handle in _block(data, footer[after_first_handle:]):
        yield from _block(data, handle)


def _block(data: bytes, handle: bytes) -> Iterator[tuple[bytes, bytes]]:
    """Each key tells how much of the one before it shares. The block ends with places to restart from."""
    position, rest = varint(handle, 0)
    end = position + varint(handle, rest)[0]
    if data[end]:
        raise UnreadableError("its index is compressed")
    end -= 4 * (1 + int.from_bytes(data[end - 4 : end], "little"))
    key = b""
    while position < end:
        shared, position = varint(data, position)
        own, position = varint(data, position)
        length, position = varint(data, position)
        key = key[:shared] + data[position : position + own]
        position += own + length
        yield key, data[position - length : position]
