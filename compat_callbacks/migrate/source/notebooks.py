"""A notebook's code cells as one Python text, and the way back."""

import json
import re
from typing import Any

from .documents import BadFileError, Place, syntax_error
from .script import parse, split_lines

_CELL_MARK = "'__cell__'\n"
_CELL_MARKS = re.compile(rf"^{_CELL_MARK}", re.MULTILINE)
_MAGIC_MARKS = re.compile(r"__magic_(\d+)__(?:; )?")
_PYTHON_CELL_MAGICS = ("%%time", "%%timeit", "%%capture", "%%prun")
# The indentation, and the part of a line that is IPython's and not Python's.
_MAGIC = re.compile(
    r"(\s*)(%time +(?=[A-Za-z_])|(?:[\w, ]+= *)?[%!?].*|[\w.]+\?\??\s*?$|(?:cd|ls|pip|pwd) .*)"
)
_SOURCE_KEY = re.compile(r'"source"\s*:\s*')


class Notebook:
    def __init__(self, content: bytes) -> None:
        try:
            self._json = content.decode("utf-8")
            self._notebook = json.loads(self._json.removeprefix("\ufeff"))
        except json.JSONDecodeError as error:
            raise BadFileError(f"it is not valid JSON: {error.msg}", Place(None, error.lineno)) from error
        except UnicodeDecodeError as error:
            raise BadFileError("a notebook must be UTF-8") from error
        self._magics: list[str] = []
        self._sources = {
            number: source
            for number, source in self._code_cells().items()
            if not source.lstrip().startswith("%%") or source.split()[0] in _PYTHON_CELL_MAGICS
        }
        self.text = "".join(_CELL_MARK + self._as_python(*cell) for cell in self._sources.items())

    def _code_cells(self) -> dict[int, str]:
        match self._notebook:
            case {"metadata": {"kernelspec": {"language": str(language)}}} if language.lower() != "python":
                return {}
            case {"cells": list(cells)} if all(map(_is_cell, cells)):
                numbered = enumerate(cells, start=1)
                return {
                    number: "".join(cell["source"])
                    for number, cell in numbered
                    if cell["cell_type"] == "code"
                }
        raise BadFileError(
            "it is not a notebook of format 4: `jupyter nbconvert --to notebook` converts older ones"
        )

    def _as_python(self, number: int, source: str) -> str:
        """Hide IPython's syntax, but only where Python refuses it: `%` may also continue an expression."""
        lines = split_lines(source + "\n")
        while True:
            try:
                parse("".join(lines))
                return "".join(lines)
            except SyntaxError as error:
                line = min(error.lineno or 1, len(lines))
                # The tokenizer may trip over a later line's quotes or brackets before the parser has begun.
                found = ((index, _MAGIC.match(lines[index])) for index in range(line - 1, -1, -1))
                index, magic = next(((index, match) for index, match in found if match), (0, None))
                if not magic:
                    raise syntax_error(error, Place(number, line)) from error
                self._hide(lines, index, magic)

    def _hide(self, lines: list[str], index: int, magic: re.Match[str]) -> None:
        hidden, rest = magic[2], lines[index][magic.end() :]
        while hidden.endswith("\\") and index + 1 < len(lines):
            continued = lines.pop(index + 1)
            hidden, rest = hidden + rest + continued.rstrip("\n"), "\n"
        lines[index] = f"{magic[1]}__magic_{len(self._magics)}__{'; ' if rest.strip() else ''}{rest}"
        self._magics.append(hidden)

    def _restored(self, code: str) -> str:
        return _MAGIC_MARKS.sub(lambda mark: self._magics[int(mark[1])], code)

    def place(self, text: str, line: int) -> Place:
        cells = _CELL_MARKS.split("".join(split_lines(text)[:line]))[1:]
        return Place(list(self._sources)[len(cells) - 1], len(split_lines(self._restored(cells[-1]))))

    def parts(self, text: str) -> dict[int | None, str]:
        cells = _CELL_MARKS.split(text)[1:]
        return {
            number: self._restored(code).removesuffix("\n")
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


def _is_cell(cell: object) -> bool:
    match cell:
        case {"cell_type": str(), "source": str() | list() as source}:
            return all(isinstance(line, str) for line in source)
    return False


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
