"""A notebook's code cells as one Python text, and the way back."""

import json
import re
from collections.abc import Sequence
from typing import Any

from ...sources.notebooks import NotebookFile, hides_python, is_python
from ...sources.text import BadFileError, Place, split_lines

_CELL_MARK = "'__cell__'\n"
_CELL_MARKS = re.compile(rf"^{_CELL_MARK}", re.MULTILINE)
_SOURCE_KEY = re.compile(r'"source"\s*:\s*')


class Notebook(NotebookFile):
    def __init__(self, content: bytes) -> None:
        super().__init__(content)
        self._sources: dict[int, str] = {}
        self.text, unreadable = "", []
        for number, source in self.cells.items():
            try:
                if is_python(source):
                    self.text += _CELL_MARK + self.as_python(number, source)
                    self._sources[number] = source
                elif hides_python(source):
                    raise BadFileError(
                        f"the Python under `{source.split()[0]}` is not read", Place(number, 1)
                    )
            except BadFileError as error:
                unreadable.append(
                    BadFileError(f"{error}. This cell is left out: see to it by hand", error.place)
                )
        self.unreadable: Sequence[BadFileError] = unreadable

    def place(self, text: str, line: int) -> Place:
        cells = _CELL_MARKS.split("".join(split_lines(text)[:line]))[1:]
        return Place(list(self._sources)[len(cells) - 1], len(split_lines(self.with_magics(cells[-1]))))

    def parts(self, text: str) -> dict[int | None, str]:
        cells = _CELL_MARKS.split(text)[1:]
        return {
            number: self.with_magics(code).removesuffix("\n")
            for number, code in zip(self._sources, cells, strict=True)
        }

    def encode(self, text: str) -> bytes:
        """Only the sources that changed are written anew, so that every other byte stays as it was."""
        parts, pieces, done, searched = self.parts(text), [], 0, 0
        for number, cell in enumerate(self._notebook["cells"], start=1):
            start, searched = self._find_source(cell["source"], searched)
            if parts.get(number) != self._sources.get(number):
                pieces += [self._json[done:start], _dump(parts[number], like=self._json[start:searched])]
                done = searched
        return "".join([*pieces, self._json[done:]]).encode()

    def _find_source(self, source: Any, position: int) -> tuple[int, int]:
        for key in _SOURCE_KEY.finditer(self._json, position):
            value, end = json.JSONDecoder().raw_decode(self._json, key.end())
            if value == source:
                return key.end(), end
        raise BadFileError("its cells are not written as Jupyter writes them")


def _dump(source: str, like: str) -> str:
    """JSON for a cell's source, laid out as the old one was."""
    escapes = like.isascii() and "\\u" in like
    if not like.startswith("["):
        return json.dumps(source, ensure_ascii=escapes)
    inner = like[1:-1]
    opening, closing = inner[: len(inner) - len(inner.lstrip())], inner[len(inner.rstrip()) :]
    lines = [json.dumps(line, ensure_ascii=escapes) for line in split_lines(source)]
    separator = "," + (opening or " ")
    return f"[{opening}{separator.join(lines)}{closing}]" if lines else "[]"
