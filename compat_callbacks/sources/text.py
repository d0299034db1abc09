"""Python's text, and places in a file."""

import ast
import os
import re
import warnings
from dataclasses import dataclass
from difflib import SequenceMatcher
from pathlib import Path

from ..errors import BadInputError

_MOST_BYTES = 2**21  # of a module; larger ones hold data


@dataclass(frozen=True, order=True)
class Place:
    cell: int | None  # from 1, among all of a notebook's cells
    line: int


class BadFileError(BadInputError):
    """Bad input that may have a place in its file."""

    def __init__(self, message: str, place: Place | None = None) -> None:
        super().__init__(message)
        self.place = place


def syntax_error(error: SyntaxError, place: Place) -> BadFileError:
    return BadFileError(f"it does not parse: {error.msg}", place)


def module_bytes(path: Path, is_entry: bool = False) -> bytes:
    """Of a file that is only looked at for what it shows of another. Empty if it cannot show anything."""
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return b""
    return path.read_bytes() if is_entry or path.stat().st_size <= _MOST_BYTES else b""


def parse(text: str) -> ast.Module:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # the compiler's remarks on old escapes are not ours to make
        return ast.parse(text)


def split_lines(text: str) -> list[str]:
    """Lines as Python counts them. `str.splitlines` also breaks at form feeds."""
    return re.findall(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+", text)


def line_before(old: str, new: str, line: int) -> int | None:
    """Where a line of a rewritten text was in the old one. None if it is new."""
    before, after, index = split_lines(old), split_lines(new), line - 1
    for kind, old_start, old_end, start, end in SequenceMatcher(
        None, before, after, autojunk=False
    ).get_opcodes():
        if start <= index < end and old_start < old_end:
            aligned = old_start + index - start
            if kind == "equal":
                return aligned + 1
            return 1 + max(
                range(old_start, old_end),
                key=lambda at: (SequenceMatcher(None, before[at], after[index]).ratio(), -abs(at - aligned)),
            )
    return None
