"""Files that take text and bytes alike, whatever their mode."""

import builtins
import io
import pickle
import re
import sys
from collections.abc import Callable, Iterable
from typing import Any

from .text import ESCAPE, to_bytes

_SAMPLE = 4096
_NOT_IN_TEXT = re.compile(rb"[\x00-\x06\x0e-\x19]")


def _is_text(sample: bytes) -> bool:
    return not _NOT_IN_TEXT.search(sample[:_SAMPLE])


def _decoded(content: bytes, encoding: str) -> str:
    if not content.isascii() and getattr(sys.stdout, "errors", None) == "strict":
        getattr(sys.stdout, "reconfigure", dict)(errors=ESCAPE)  # so that any byte can be printed
    return content.decode(encoding, ESCAPE)


def as_string(value: Any, encoding: str = "ascii") -> Any:
    """Bytes from a library as a string, if they are text in UTF-8. `encoding` is as for `File`."""
    is_text = (
        isinstance(value, bytes) and _is_text(value) and value.decode("utf-8", "ignore").encode() == value
    )
    return _decoded(value, encoding) if is_text else value


class File:
    """Wraps a binary file. What is read from it is a string if the file starts as text, and bytes otherwise.

    `read(size)` of a file in a binary mode always gives bytes.

    Args:
        binary: The open file.
        mode: The mode in which Python 2 opened it.
        encoding: With "ascii", each byte of the file is one character, as in Python 2.
    """

    def __init__(self, binary: Any, mode: str = "rb", encoding: str = "utf-8") -> None:
        self.binary, self.mode, self._encoding = binary, mode, encoding
        self._holds_text: bool | None = None

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "binary"), name)

    def __enter__(self) -> "File":
        return self

    def __exit__(self, *failure: object) -> None:
        self.binary.close()

    def __iter__(self) -> "File":
        return self

    def __next__(self) -> Any:
        if line := self.readline():
            return line
        raise StopIteration

    next, xreadlines = __next__, __iter__

    def _sample(self) -> bytes:
        if hasattr(self.binary, "peek"):
            return self.binary.peek(_SAMPLE)
        start, sample = self.binary.tell(), self.binary.read(_SAMPLE)
        self.binary.seek(start)
        return sample

    def _read(self, method: Any, size: int) -> Any:
        if self._holds_text is None:
            self._holds_text = _is_text(self._sample())
        content = method(size)
        return self._as_text(content) if self._holds_text else content

    def _as_text(self, content: bytes) -> str:
        if "U" in self.mode:
            content = re.sub(rb"\r\n?", b"\n", content)
        return _decoded(content, self._encoding)

    def read(self, size: int | None = -1) -> Any:
        if size is not None and size >= 0 and "b" in self.mode:
            return self.binary.read(size)
        return self._read(self._whole_characters, -1 if size is None else size)

    def _whole_characters(self, size: int) -> bytes:
        content = self.binary.read(size)
        while self._holds_text and self._encoding != "ascii" and b"\x80" <= self._sample()[:1] < b"\xc0":
            content += self.binary.read(1)
        return content

    def readline(self, size: int = -1) -> Any:
        return self._read(lambda most: self.binary.readline(*[most] * (most >= 0)), size)  # GFile takes none

    def readlines(self, hint: int = -1) -> list[Any]:
        lines, size = [], 0
        while not 0 < hint <= size and (line := self.readline()):
            lines.append(line)
            size += len(line)
        return lines

    def write(self, content: Any) -> int:
        return self.binary.write(to_bytes(content))

    def writelines(self, lines: Iterable[Any]) -> None:
        self.binary.writelines(map(to_bytes, lines))


class StringIO(File):
    """A file in memory, for text or for an image.

    Args:
        content: What it holds at first.
    """

    def __init__(self, content: str | bytes = b"") -> None:
        super().__init__(io.BytesIO(to_bytes(content)))

    def getvalue(self) -> Any:
        content = self.binary.getvalue()
        return self._as_text(content) if _is_text(content) else content


def open_text(name: Any, mode: str = "r", buffering: int = -1) -> File:
    """`open`, for code that knows of Unicode: a character of UTF-8 is read as one."""
    return _open(name, mode, buffering, "utf-8")


def open(name: Any, mode: str = "r", buffering: int = -1) -> File:
    """Opens a `File`, in which each byte is one character."""
    return _open(name, mode, buffering, "ascii")


def _open(name: Any, mode: str, buffering: int, encoding: str) -> File:
    access = (mode.replace("U", "")[:1] or "r") + "+" * ("+" in mode)
    is_unbuffered = buffering in (0, 1) and access in ("w", "a")
    return File(builtins.open(name, f"{access}b", 0 if is_unbuffered else -1), mode, encoding)


def opened_by(opener: Callable[[str, str], Any], name: str, mode: str = "r") -> File:
    """For `tf.gfile.GFile` and its like."""
    return File(opener(name, mode if "b" in mode else f"{mode[0]}b{mode[1:]}"), mode)


def load_pickle(file: Any, **options: Any) -> Any:
    """Also loads what Python 2 saved, whose strings it takes for Latin-1, as NumPy's arrays need."""
    return pickle.load(file.binary if isinstance(file, File) else file, **{"encoding": "latin1", **options})


def loads_pickle(content: str | bytes, **options: Any) -> Any:
    """The same, from a string."""
    return load_pickle(io.BytesIO(to_bytes(content)), **options)
