"""Tells a file's format by its content, and reads it."""

import bz2
import contextlib
import gzip
import hashlib
import json
import lzma
import re
import sqlite3
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any

import numpy as np

from ..internals.old_yaml import parse_yaml
from . import checkpoints, graphs, hdf5, pickles, records
from .contents import Array, Model, Picture, Text, Unread, UnreadableError, require_small

_HEAD, _MOST_UNPACKED_BYTES, _MOST_NESTED = 1 << 16, 8 << 30, 4
_MOST_JSON_BYTES, _MOST_PIXELS = 32 << 20, 64 << 20
_PACKERS: dict[bytes, Callable[..., Any]] = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}
_ZLIB = (b"x\x01", b"x^", b"x\x9c", b"x\xda")
_BINARY = re.compile(rb"[\x00-\x06\x0e-\x1a]")
_PICTURES = ("PNG", "JPEG", "GIF", "BMP", "TIFF", "WEBP", "PPM")


@contextlib.contextmanager
def opened(path: Path) -> Iterator[Any]:
    """What the file holds. For a checkpoint give its `.index`, and for a SavedModel its `saved_model.pb`."""
    with contextlib.ExitStack() as stack:
        yield _Reader(stack).read(path)


class _Reader:
    def __init__(self, stack: contextlib.ExitStack) -> None:
        self._stack, self._folder = stack, ""
        self._unpacked_bytes = self._unpacked_files = 0

    def read(self, path: Path, depth: int = 0) -> Any:
        try:
            if depth > _MOST_NESTED:
                raise UnreadableError("it is packed too many times")
            return self._by_content(path, depth)
        except UnreadableError as error:
            reason = str(error)
        except Exception as error:  # a dozen libraries read here, and a damaged file can raise anything
            reason = f"it is damaged, or of an unknown kind ({type(error).__name__}: {str(error)[:100]})"
        return Unread(reason, _digest(path) if depth else None)

    def _by_content(self, path: Path, depth: int) -> Any:
        with path.open("rb") as file:
            head = file.read(_HEAD)
        if hdf5.SIGNATURE in (head[:8], head[512:520]):
            return hdf5.read(path, self._stack)
        if head.startswith(b"\x93NUMPY"):
            return _npy(path)
        if head.startswith(b"MATLAB 5"):
            return _mat(path)
        if head.startswith(b"SQLite format 3\0"):
            return _database(path)
        if head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
            return self._zip(path, depth)
        if head[257:262] == b"ustar":
            with tarfile.open(path) as archive:
                files = ((m.name, archive.extractfile(m)) for m in archive if m.isfile())
                return {name: self.read(self._unpack(_chunks(f)), depth + 1) for name, f in files if f}
        if records.has_records(head):
            return records.Records(path)
        if checkpoints.is_index(path):
            return checkpoints.read(path)
        if pickles.is_pickle(head):
            return pickles.read(path)
        if _BINARY.search(head):
            return self._binary(path, head, depth)
        return _text(path, head)

    def _binary(self, path: Path, head: bytes, depth: int) -> Any:
        for start, unpacker in _PACKERS.items():
            if head.startswith(start):
                with unpacker(path) as file:
                    return self.read(self._unpack(_chunks(file)), depth + 1)
        if head.startswith(_ZLIB):
            return self.read(self._unpack(_inflated(path)), depth + 1)
        if path.name == graphs.SAVED_MODEL:
            return graphs.read_saved_model(path)
        if graphs.is_graph(head):
            return graphs.read_graph(path)
        return _picture(path)

    def _zip(self, path: Path, depth: int) -> Any:
        members = {}
        with zipfile.ZipFile(path) as archive:
            for member in (member for member in archive.infolist() if not member.is_dir()):
                with archive.open(member) as file:
                    name = member.filename.removesuffix(".npy")
                    members[name] = self.read(self._unpack(_chunks(file)), depth + 1)
        weights, layers = members.get("model.weights.h5"), members.get("config.json")
        if isinstance(weights, Model) and isinstance(layers, Model):
            return Model(".keras file", weights.weights, weights.optimizer, layers.description)
        return members

    def _unpack(self, chunks: Iterator[bytes]) -> Path:
        self._folder = self._folder or self._stack.enter_context(tempfile.TemporaryDirectory())
        self._unpacked_files += 1
        with (path := Path(self._folder, str(self._unpacked_files))).open("wb") as file:
            for chunk in chunks:
                self._unpacked_bytes += file.write(chunk)
                if self._unpacked_bytes > _MOST_UNPACKED_BYTES:
                    raise UnreadableError(f"it unpacks to more than {_MOST_UNPACKED_BYTES >> 30} GB")
        return path


def _chunks(file: IO[bytes]) -> Iterator[bytes]:
    return iter(lambda: file.read(_HEAD), b"")


def _inflated(path: Path) -> Iterator[bytes]:
    """joblib packs with bare zlib."""
    with path.open("rb") as file:
        yield from map(zlib.decompressobj().decompress, _chunks(file))


def _digest(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        for chunk in _chunks(file):
            digest.update(chunk)
    return digest.hexdigest()


def _npy(path: Path) -> Any:
    form = np.lib.format
    with path.open("rb") as file:
        header = form.read_array_header_1_0 if form.read_magic(file) == (1, 0) else form.read_array_header_2_0
        shape, is_by_columns, dtype = header(file)
        start = file.tell()
        if dtype.hasobject:
            return pickles.read(path, start)
        # `np.save` can add arrays to an open file.
        if start + int(np.prod(shape)) * dtype.itemsize < path.stat().st_size:
            require_small(path)
            file.seek(0)
            return [Array.of(np.load(file)) for _ in iter(lambda: file.peek(1), b"")]
    if not is_by_columns:
        return Array.in_file(path, start, shape, dtype)
    mapped = np.load(path, mmap_mode="r")
    return Array(shape, dtype, lambda first, stop: mapped.flat[first:stop])


def _mat(path: Path) -> dict[str, Array]:
    from scipy.io import loadmat

    require_small(path)
    found = loadmat(str(path), appendmat=False)
    return {name: Array.of(value) for name, value in found.items() if not name.startswith("__")}


def _database(path: Path) -> dict[str, list[Any]]:
    require_small(path)
    with contextlib.closing(sqlite3.connect(f"{path.absolute().as_uri()}?immutable=1", uri=True)) as database:
        tables = {}
        for (name,) in database.execute("select name from sqlite_master where type = 'table'").fetchall():
            rows = database.execute('select * from "{}"'.format(name.replace('"', '""')))
            tables[name] = [[column[0] for column in rows.description], *map(list, rows)]
        return tables


def _picture(path: Path) -> Picture:
    from PIL import Image, ImageSequence, UnidentifiedImageError

    try:
        image = Image.open(path, formats=_PICTURES)
    except UnidentifiedImageError:
        raise UnreadableError("its format is unknown") from None
    with image:
        if image.width * image.height * getattr(image, "n_frames", 1) > _MOST_PIXELS:
            raise UnreadableError(f"it has more than {_MOST_PIXELS >> 20} million pixels")
        frames = ImageSequence.Iterator(image)
        pixels = [np.asarray(frame if frame.mode[0] in "IF" else frame.convert("RGBA")) for frame in frames]
        return Picture(pixels, image.format in ("JPEG", "GIF", "WEBP"), str(image.info.get("Software", "")))


def _text(path: Path, head: bytes) -> Any:
    start = head.lstrip(b"\xef\xbb\xbf \t\r\n")
    if start.startswith(b"%PDF"):
        raise UnreadableError("it is a PDF")
    if start.startswith(b"node {"):
        return graphs.read_graph(path, is_text=True)
    is_yaml = re.search(rb"^class_name: ", head, re.MULTILINE)
    if (is_yaml or start.startswith((b"{", b"["))) and path.stat().st_size <= _MOST_JSON_BYTES:
        text = "".join(Text(path).lines())
        try:
            tree = parse_yaml(text) if is_yaml else json.loads(text)
        except json.JSONDecodeError:  # such as a printed list
            return Text(path)
        return Model("description", description=tree) if _describes_a_model(tree) else tree
    first, second, *_ = *head.splitlines()[:2], b"", b""
    delimiters = (mark for mark in "\t,;" if mark.encode() in first and mark.encode() in (second or first))
    return Text(path, next(delimiters, None))


def _describes_a_model(tree: Any) -> bool:
    if not (isinstance(tree, dict) and {"class_name", "config"} <= tree.keys()):
        return False
    return "module" in tree or isinstance(tree["config"], list) or "layers" in tree["config"]
