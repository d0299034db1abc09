"""A saved model as files: one file, a checkpoint's several, or a folder of them."""

import hashlib
import itertools
import os
import re
from collections.abc import Iterator, Mapping

import tensorflow as tf

_CHECKPOINT_ENDING = r"(\.index|\.data-\d+-of-\d+)?"
_BLOCK_BYTES = 1 << 24


def checksums_of(path: str) -> dict[str, str]:
    """For each of its files, by what that file's path adds to `path`. Empty if nothing is saved there."""
    return {ending: checksum(path + ending) for ending in _endings(path)}


def checksum(file_path: str) -> str:
    digest = hashlib.sha256()
    with tf.io.gfile.GFile(file_path, "rb") as file:
        while block := file.read(_BLOCK_BYTES):
            digest.update(block)
    return digest.hexdigest()[:16]


def is_ending(text: str) -> bool:
    """Whether a path stays a part of its model with this added."""
    is_inside = text.startswith("/") and ".." not in re.split(r"[/\\]", text)
    return is_inside or re.fullmatch(_CHECKPOINT_ENDING, text) is not None


def write_model(path: str, sources: Mapping[str, str]) -> None:
    """`sources` has a file for each ending."""
    for ending, source in sources.items():
        tf.io.gfile.makedirs(os.path.dirname(path + ending) or ".")
        tf.io.gfile.copy(source, path + ending, overwrite=True)


def copy_aside(path: str) -> str | None:
    """Copy the model, if there is one, to a free name that Keras can load it by."""
    if not (endings := _endings(path)):
        return None
    folder, name = os.path.split(path)
    names = (os.path.join(folder, f"before-resume-{number}.{name}") for number in itertools.count(1))
    copy = next(each for each in names if not _endings(each))
    write_model(copy, {ending: path + ending for ending in endings})
    return copy


def _endings(path: str) -> list[str]:
    folder, name = os.path.split(path)
    beside = (re.fullmatch(re.escape(name) + _CHECKPOINT_ENDING, each) for each in _names_in(folder or "."))
    return sorted(file[len(path) :] for match in beside if match for file in _files(path + (match[1] or "")))


def _files(path: str) -> Iterator[str]:
    if not tf.io.gfile.isdir(path):
        yield path
    for name in _names_in(path):
        yield from _files(f"{path}/{name}")


def _names_in(folder: str) -> list[str]:
    return [name.rstrip("/") for name in tf.io.gfile.listdir(folder)] if tf.io.gfile.isdir(folder) else []
