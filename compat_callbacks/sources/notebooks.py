"""A notebook's code cells, and the Python in them."""

import json
import os
import re
from collections.abc import Callable
from pathlib import Path

from . import cells
from .python2.syntax import readable
from .text import BadFileError, Place, split_lines, syntax_error

_MAGIC_MARKS = re.compile(r"__magic_(\d+)__(?:; )?")
_ASSIGNMENT = re.compile(r"[\w, ]+= *(?=[%!])")
_PYTHON_CELL_MAGICS = ("%%time", "%%timeit", "%%capture", "%%prun")
_FOR_ANOTHER_PYTHON = re.compile(r"%%((write)?file .*\.py\b|(script +\S*)?python)")
# The indentation, and the part of a line that is IPython's and not Python's.
_MAGIC = re.compile(
    r"(\s*)(%time +(?=[A-Za-z_])|(?:[\w, ]+= *)?[%!?].*|[\w.]+\?\??\s*?$|(?:cd|ls|pip|pwd) .*)"
)
# Such as "Python 3", "python3", "ipython", "py" and "pyspark".
_PYTHON = re.compile(r"python|^py", re.IGNORECASE)


class NoCodeError(BadFileError):
    """A notebook of text alone."""


class NotebookFile:
    """It holds Python code. Any other notebook is refused, so that none passes for checked or run."""

    def __init__(self, content: bytes) -> None:
        try:
            self._json = content.decode("utf-8")
            self._notebook = json.loads(self._json.removeprefix("\ufeff"))
        except json.JSONDecodeError as error:
            raise BadFileError(f"it is not valid JSON: {error.msg}", Place(None, error.lineno)) from error
        except UnicodeDecodeError as error:
            raise BadFileError("a notebook must be UTF-8") from error
        self._magics: list[str] = []
        self.cells = self._code_cells()  # by number, from 1, among cells of all kinds
        if not _PYTHON.search(language := self._language()):
            raise BadFileError(f"its language is {language!r}, and only Python is understood")
        lines = (line.strip() for source in self.cells.values() for line in split_lines(source))
        if all(line[:1] in ("", "#") for line in lines):
            raise NoCodeError("it has no code")

    def _language(self) -> str:
        match self._notebook.get("metadata"):
            case {"kernelspec": {"language": str(name)}} if name.strip():
                return name
            case {"language_info": {"name": str(name)}} if name.strip():
                return name
            case {"kernelspec": {"name": "ir"}}:  # Much of R parses as Python.
                return "R"
        return "Python"

    def python(self) -> tuple[int, str] | None:
        """The major version of the kernel that it was last saved with, if that was Python 2."""
        match self._notebook.get("metadata"):
            case {"language_info": {"version": str(version)}}:
                return (2, "the kernel") if version.startswith("2.") else None
            case {"kernelspec": {"name": "python2"}}:
                return 2, "the kernel"
        return None

    def _code_cells(self) -> dict[int, str]:
        match self._notebook:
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

    def as_python(self, number: int, source: str) -> str:
        """Hide IPython's syntax, but only where Python refuses it: `%` may also continue an expression."""
        lines = split_lines(source + "\n")
        while True:
            try:
                readable("".join(lines))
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

    def with_magics(self, code: str, spell: Callable[[str], str] = str) -> str:
        """Put back what `as_python` hid."""
        return _MAGIC_MARKS.sub(lambda mark: spell(self._magics[int(mark[1])]), code)

    def runnable(self) -> list[tuple[int, str]]:
        """Each cell as plain Python, for `cells.run`. A magic that cannot be run is refused here."""
        return [(number, self._runnable(number, source)) for number, source in self.cells.items()]

    def _runnable(self, number: int, source: str) -> str:
        def spell(magic: str) -> str:
            target = found[0] if (found := _ASSIGNMENT.match(magic)) else ""
            line = magic.removeprefix(target).replace("\\\n", " ")
            if reason := cells.obstacle(line):
                above = source.partition(magic)[0].count("\n")
                raise BadFileError(reason, Place(number, above + 1))
            if line.strip() == "%time":
                return target
            return f"{target}{cells.MAGIC}({line!r}{', True' * bool(target)})" + "\n" * magic.count("\n")

        if is_python(source):
            return self.with_magics(self.as_python(number, source), spell)
        return spell(source.lstrip())

    def tensorflow_version(self) -> str | None:
        """What Colab's `%tensorflow_version` asks for, such as `1.x`."""
        found = re.search(
            r"^\s*%tensorflow_version +(\d[\w.]*)", "\n".join(self.cells.values()), re.MULTILINE
        )
        return found[1] if found else None


def is_notebook(path: str | os.PathLike[str]) -> bool:
    return os.fspath(path).lower().endswith(".ipynb")


def hides_python(cell: str) -> bool:
    """Whether a cell magic writes its text to a module, or hands it to another Python."""
    return bool(_FOR_ANOTHER_PYTHON.match(cell.lstrip()))


def is_python(cell: str) -> bool:
    return not cell.lstrip().startswith("%%") or cell.split()[0] in _PYTHON_CELL_MAGICS


def as_script(notebook: Path) -> str:
    """A script that runs the notebook, and needs nothing of ours. It works on Python 3.7 too."""
    runnable = NotebookFile(notebook.read_bytes()).runnable()
    # In a module of its own, so that the notebook's names cannot replace its names.
    return (
        f"__cells__ = {{'__name__': {cells.__name__!r}}}\n"
        f"exec({Path(cells.__file__).read_text(encoding='utf-8')!r}, __cells__)\n"
        f"__cells__['run']({notebook.name!r}, {runnable!r}, globals())\n"
    )


def _is_cell(cell: object) -> bool:
    match cell:
        case {"cell_type": str(), "source": str() | list() as source}:
            return all(isinstance(line, str) for line in source)
    return False
