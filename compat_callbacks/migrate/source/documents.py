"""Finding, reading and writing the user's files."""

import io
import os
import tokenize
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from ...sources.imports import is_skipped
from ...sources.text import BadFileError, Place

SIZE_LIMITS = {".py": 2 * 2**20, ".ipynb": 200 * 2**20}


class PythonFile:
    """A file as one Python `text`. A `Notebook` has the same members."""

    unreadable: Sequence[BadFileError] = ()  # parts that the text leaves out

    def __init__(self, content: bytes) -> None:
        try:
            self._encoding, _ = tokenize.detect_encoding(io.BytesIO(content).readline)
            self.text = content.decode(self._encoding)
        except UnicodeDecodeError as error:
            place = Place(None, content.count(b"\n", 0, error.start) + 1)
            raise BadFileError(
                f"it is not valid {self._encoding}, and declares no other encoding", place
            ) from error
        except (SyntaxError, LookupError) as error:
            raise BadFileError(f"Python cannot decode it: {error}", Place(None, 1)) from error

    def place(self, text: str, line: int) -> Place:
        """Where a line of the text, or of a rewritten one, is in the file."""
        return Place(None, line)

    def parts(self, text: str) -> dict[int | None, str]:
        """A text as the user knows it: each cell's source, or all of it under None."""
        return {None: text}

    def encode(self, text: str) -> bytes:
        """The file's content with a rewritten text in it."""
        return text.encode(self._encoding)


def find_files(paths: Iterable[Path]) -> Iterator[Path]:
    """Each file once. One that is named is given whatever it is, so that a mistake gets its message."""
    seen = set()
    for path in paths:
        for found in _files_below(path) if path.is_dir() else [path]:
            if (real := os.path.realpath(found)) not in seen:
                seen.add(real)
                yield found


def _files_below(folder: Path) -> Iterator[Path]:
    unreadable: list[OSError] = []
    for root, folders, names in os.walk(folder, onerror=unreadable.append):
        folders[:] = sorted(name for name in folders if not is_skipped(Path(root, name)))
        paths = (Path(root, name) for name in sorted(names) if not name.startswith("."))
        yield from (path for path in paths if path.suffix.lower() in SIZE_LIMITS)
    yield from (Path(error.filename) for error in unreadable)


def read_bytes(path: Path) -> bytes:
    limit = SIZE_LIMITS.get(path.suffix.lower(), SIZE_LIMITS[".py"])
    try:
        if path.is_fifo():  # opening it would wait for a writer
            raise BadFileError("expected a file, and this is a pipe")
        with path.open("rb") as file:
            content = file.read(limit + 1)
    except OSError as error:
        raise BadFileError(f"cannot read it: {error.strerror}") from error
    if path.suffix.lower() not in SIZE_LIMITS and not content.startswith(b"#!"):
        raise BadFileError("expected a .py file, a notebook or a folder")
    if len(content) > limit:
        raise BadFileError(f"it is larger than the limit of {limit // 2**20} MiB")
    return content
