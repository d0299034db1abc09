"""The versions that a project asks for, in its requirements or environment file."""

import json
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from ..old_apis.behaviours import numbers
from ..sources.imports import project_folders, shown

if TYPE_CHECKING:
    from packaging.specifiers import SpecifierSet

_FILES = ("requirements.txt", "*requirements*.txt", "requirements/*.txt", "env*.y*ml", "conda*.y*ml")
_FILES_OF_TOOLS = ("Pipfile", "setup.py")
_BOUND = r"(===?|[<>!~]=|[<>=])\s*v?(\d+(?:\.\d+)*)(\.?\*)?(?:\.?(?:rc|a|b|post|dev)\d+)?"
# pip's `keras[tests]>=2,<2.2`, conda's `defaults::keras-gpu=2.2.4=0` and Pipfile's `keras = "==2.2.4"`.
_REQUIREMENT = (
    r"""(?:^|[\s'"\[,:]){name}(?:[-_](?:gpu|cpu|base|mkl))?(?:\[[\w, ]*\])?"""
    r"""(?:"? = (?:{{ ?version = )?["']|\s*\(?)((?:{bound}\s*,?\s*)+)"""
)


@dataclass(frozen=True)
class Pin:
    package: str
    specifier: "SpecifierSet"
    file: Path

    @property
    def lowest(self) -> tuple[int, ...]:
        """The lowest version that it names."""
        return min(numbers(bound.version.removesuffix(".*")) for bound in self.specifier)

    @property
    def is_exact(self) -> bool:
        return any(bound.operator == "==" for bound in self.specifier)

    def allows_series(self, version: str) -> bool:
        """Whether it allows any patch of this minor version."""
        series = ".".join(version.split(".")[:2])
        return any(self.specifier.filter(f"{series}.{patch}" for patch in range(6)))

    def __str__(self) -> str:
        return f"{self.package}{self.specifier} in {shown(self.file)}"


def pinned(script: str | os.PathLike[str], package: str) -> Pin | None:
    """What the nearest file that bounds `package` asks for. `script` may be a folder."""
    for folder in project_folders(Path(script).resolve()):
        files = (file for pattern in (*_FILES, *_FILES_OF_TOOLS) for file in sorted(folder.glob(pattern)))
        seen: set[Path] = set()
        if pins := [pin for file in files for pin in _pins_in(file, package, seen)]:
            return next((pin for pin in pins if pin.is_exact), pins[0])
    return None


def _pins_in(file: Path, package: str, seen: set[Path]) -> Iterator[Pin]:
    if file.resolve() in seen or not (os.path.isfile(file) and os.access(file, os.R_OK)):
        return
    seen.add(file.resolve())
    content = file.read_bytes()
    # `pip freeze >` writes UTF-16 in PowerShell.
    lines = content.decode(json.detect_encoding(content), "replace").splitlines()
    requirement = re.compile(_REQUIREMENT.format(name=package, bound=_BOUND), re.IGNORECASE)
    for line in (line.partition("#")[0] for line in lines):
        if included := re.fullmatch(r"\s*(?:- )?(?:-r|--requirement)[ =]*(?:file:)?(\S+)\s*", line):
            yield from _pins_in(file.parent / included[1], package, seen)
        elif found := requirement.search(line):
            yield Pin(package, _specifier(found[1]), file)


def _specifier(text: str) -> "SpecifierSet":
    from packaging.specifiers import SpecifierSet  # slow to load, and `run` often finds no pin

    bounds: list[str] = []
    for operator, version, star in re.findall(_BOUND, text):
        if operator == "=" and bounds:  # conda's build number
            break
        if operator in ("=", "==", "===", "!="):
            # To conda, `=2.2` is any 2.2.
            is_prefix = star or (operator == "=" and version.count(".") < 2)
            bounds.append(f"{'!=' if operator == '!=' else '=='}{version}{'.*' if is_prefix else ''}")
        else:
            bounds.append(f"{'>=' if operator == '~=' and '.' not in version else operator}{version}")
    return SpecifierSet(",".join(bounds))
