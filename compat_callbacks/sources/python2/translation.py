"""Turns Python 2 into Python 3 of the same meaning, line for line."""

import os
from pathlib import Path
from typing import NamedTuple

from ..text import split_lines
from .draft import Change, Draft
from .flow import translate_flow
from .members import translate_classes, translate_members
from .names import translate_imports, translate_names
from .operators import translate_divisions, translate_orderings
from .spelling import Spelling
from .syntax import respelled


class Translation(NamedTuple):
    text: str
    changes: list[Change]


def translate(text: str, path: Path, spelling: Spelling, is_in_package: bool = False) -> Translation:
    """`is_in_package` says that the file is imported as a part of the package in its folder.

    Raises:
        SyntaxError: If the text is neither Python 2 nor 3.
    """

    def is_beside(module: str) -> bool:
        return any(os.path.isfile(path.parent / name) for name in (f"{module}.py", f"{module}/__init__.py"))

    draft = Draft(respelled(text))
    pairs = enumerate(zip(split_lines(text), split_lines(draft.text), strict=False), start=1)
    if line := next((number for number, (old, new) in pairs if old != new), None):
        draft.changes.append(Change(line, "this is the first line in Python 2's syntax", is_silent=False))
    translate_imports(draft, spelling, is_beside, is_in_package)
    translate_orderings(draft, spelling)
    translate_members(draft, spelling)
    translate_divisions(draft, spelling)
    translate_names(draft, spelling)
    translate_classes(draft, spelling)
    translate_flow(draft)
    return Translation(draft.edited(), sorted(draft.changes, key=lambda change: change.line))
