"""Python's text, and places in a file."""

import ast
import re
import warnings
from dataclasses import dataclass

from ..errors import BadInputError
from ..old_apis.idioms import PYTHON2_SYNTAX
from ..old_apis.python2 import is_python2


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
    if is_python2(error):
        return BadFileError(
            f"{PYTHON2_SYNTAX.name}: this is Python 2; convert it first ({PYTHON2_SYNTAX.command})", place
        )
    return BadFileError(f"it does not parse: {error.msg}", place)


def parse(text: str) -> ast.Module:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # the compiler's remarks on old escapes are not ours to make
        return ast.parse(text)


def split_lines(text: str) -> list[str]:
    """Lines as Python counts them. `str.splitlines` also breaks at form feeds."""
    return re.findall(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+", text)
