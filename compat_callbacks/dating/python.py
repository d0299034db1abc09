"""Chooses between Python 2 and Python 3."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from ..sources.imports import project_folders, shown
from ..sources.python2.evidence import PythonSigns, Trace

_PINS = {
    ".python-version": r"\A\s*([23])\.",
    "runtime.txt": r"\Apython-([23])\.",
    "env*.y*ml": r"(?m)^\s*-\s*python\s*=+\s*([23])\b",
    "conda*.y*ml": r"(?m)^\s*-\s*python\s*=+\s*([23])\b",
    "Pipfile": r"""(?m)^python(?:_full)?_version\s*=\s*["']([23])\b""",
    "setup.py": r"""python_requires\s*=\s*["'](?:[~=]=\s*(2)|>=?\s*(3))\b""",
}
_CHOICE = "Say which it was written for: `--python 2` or `--python 3`."


class Python(NamedTuple):
    version: int = 3
    evidence: str = ""
    doubt: str = ""  # why the choice may be wrong, where nothing shows it and it matters
    question: str = ""


def choose_python(
    files: Mapping[Path, PythonSigns], asked: str | None, relatives: Callable[[], Mapping[Path, PythonSigns]]
) -> Python:
    """For a program, whose entry is the first of its `files`. `relatives` share a module with it."""
    if asked:
        return Python(int(asked), f"--python {asked}")
    entry = next(iter(files))
    old = {path: signs for path, signs in files.items() if not signs.is_translated}
    syntax = _first((path, signs.syntax) for path, signs in files.items())
    newer = _first((path, signs.only_3) for path, signs in old.items())
    if files[entry].syntax or (syntax and not (entry in old and old[entry].only_3)):
        doubt = _first((path, signs.doubt) for path, signs in old.items())
        trouble = f"{syntax} is Python 2, {newer} is Python 3, and {doubt} may differ between them"
        return Python(2, syntax, question=f"{trouble}. {_CHOICE}" if newer and doubt else "")
    if newer and len(old) == len(files):
        return Python()
    old = {path: signs for path, signs in old.items() if signs.may_be_python_2}
    certain, likely, idle = _traces(old, files.values())
    doubt = _first((path, signs.doubt) for path, signs in old.items())
    if marked := next((path for path, signs in files.items() if signs.is_translated), None):
        return Python(2, f"the mark in {marked}") if doubt or certain or likely else Python()
    if certain:
        return Python(2, certain)
    declared = files[entry].declared
    version, words = (declared[0], f"{declared[1]} of {entry}") if declared else _pinned(entry)
    if version == 3 and likely and doubt:
        return Python(question=f"{likely} is Python 2, {words} says 3, and {doubt} may differ. {_CHOICE}")
    if likely or version == 2:
        return Python(2, likely or words)
    if version == 3 or not doubt:
        return Python()
    if relative := _first((path, signs.syntax) for path, signs in relatives().items()):
        trouble = f"{relative} is Python 2 and shares a module with this, and {doubt} may differ there"
        return Python(question=f"{trouble}. {_CHOICE}")
    return Python(
        doubt=f"{f'Only {idle}, which seems unused, shows' if idle else 'Nothing shows'} which Python this "
        f"is for, so it is taken for Python 3. On Python 2, {doubt} may have given another number: for "
        "that, add `--python 2`."
    )


def _first(traces: Iterable[tuple[Path, Trace | None]]) -> str:
    for path, trace in traces:
        if trace:
            return f"`{trace.shown}` " + (
                f"in {path}" if path.suffix == ".ipynb" else f"at {path}:{trace.line}"
            )
    return ""


def _traces(old: Mapping[Path, PythonSigns], program: Iterable[PythonSigns]) -> tuple[str, str, str]:
    """The first that Python 3 would meet as a file loads, in a function that is used, and in any other."""
    used, provided = set[str](), set[str]()
    for signs in program:
        used |= signs.used
        provided |= signs.defined
    provided |= {".iteritems"} if "pandas" in provided else set()
    provided |= {path.parent.name + ".py" if path.stem == "__init__" else path.name for path in old}
    found = [
        (path, each) for path, signs in old.items() for each in signs.only_2 if each.unless not in provided
    ]
    return (
        _first((path, trace) for path, trace in found if not trace.within),
        _first((path, trace) for path, trace in found if trace.within in used),
        _first(found),
    )


def _pinned(entry: Path) -> tuple[int | None, str]:
    return next(_pins(entry), (None, ""))


def _pins(entry: Path) -> Iterator[tuple[int, str]]:
    """A pin of Python 3.9 or later is the owner's change, as TensorFlow 1 never ran there."""
    for folder in project_folders(entry.resolve()):
        for pattern, version in _PINS.items():
            for file in sorted(folder.glob(pattern)):
                is_readable = os.path.isfile(file) and os.access(file, os.R_OK)
                text = file.read_text("utf-8-sig", "replace") if is_readable else ""
                found = re.search(version, text)
                if found and not re.match(r"3\.(9|\d\d)", text[found.start(found.lastindex or 0) :]):
                    yield int(found[found.lastindex or 0]), f"the Python in {shown(file)}"
