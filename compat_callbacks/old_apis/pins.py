"""The versions that a project asks for, in its requirements or environment file."""

import json
import os
import re
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from packaging.specifiers import SpecifierSet
from packaging.version import Version

from .packages import KERAS_VERSIONS
from .versions import KERAS_VERSION

_FILES = ("requirements.txt", "*requirements*.txt", "requirements/*.txt", "env*.y*ml", "conda*.y*ml")
_FILES_OF_TOOLS = ("Pipfile", "setup.py")
_ROOT_MARKS = (".git", ".hg")
_BOUND = r"(===?|[<>!~]=|[<>=])\s*v?(\d+(?:\.\d+)*)(\.?\*)?(?:\.?(?:rc|a|b|post|dev)\d+)?"
# pip's `keras[tests]>=2,<2.2`, conda's `defaults::keras-gpu=2.2.4=0` and Pipfile's `keras = "==2.2.4"`.
_REQUIREMENT = (
    r"""(?:^|[\s'"\[,:]){name}(?:[-_](?:gpu|cpu|base|mkl))?(?:\[[\w, ]*\])?"""
    r"""(?:"? = (?:{{ ?version = )?["']|\s*\(?)((?:{bound}\s*,?\s*)+)"""
)


@dataclass(frozen=True)
class Pin:
    specifier: SpecifierSet
    file: Path

    @property
    def version(self) -> Version:
        """The lowest version that it names."""
        return min(Version(bound.version.removesuffix(".*")) for bound in self.specifier)

    @property
    def is_exact(self) -> bool:
        return any(bound.operator == "==" for bound in self.specifier)

    def best_of(self, versions: Sequence[str], usual: str) -> str | None:
        """`usual` if the pin allows it, or else the last of `versions` that it allows."""
        return next(iter(self.specifier.filter([usual, *reversed(versions)])), None)


@dataclass(frozen=True)
class KerasChoice:
    version: str
    reason: str  # goes on from "Keras 2.2.4, "
    # Why a script must not run on it unasked, with the way forward. Empty if it meets the pin.
    refusal: str = ""


def pinned(script: str | os.PathLike[str], package: str) -> Pin | None:
    """What the nearest file that bounds `package` asks for. `script` may be a folder."""
    for folder in project_folders(Path(script).resolve()):
        files = (file for pattern in (*_FILES, *_FILES_OF_TOOLS) for file in sorted(folder.glob(pattern)))
        seen: set[Path] = set()
        if pins := [pin for file in files for pin in _pins_in(file, package, seen)]:
            return next((pin for pin in pins if pin.is_exact), pins[0])
    return None


def keras_for(script: str | os.PathLike[str], asked: str | None = None) -> KerasChoice:
    """The standalone Keras that `run` picks for this script or folder."""
    if asked:
        return KerasChoice(asked, "as asked")
    pin = pinned(script, "keras")
    if pin is None:
        return KerasChoice(KERAS_VERSION, "the default")
    if version := pin.best_of(KERAS_VERSIONS, KERAS_VERSION):
        return KerasChoice(version, f"for keras{pin.specifier} in {pin.file}")
    if pin.version.major >= 3:
        return KerasChoice(KERAS_VERSION, f"the default, since {pin.file} pins today's Keras")
    family = [known for known in KERAS_VERSIONS if Version(known).major == max(pin.version.major, 1)]
    is_below = any(
        bound.operator == "<" and Version(bound.version) <= Version("2") for bound in pin.specifier
    )
    nearest = next((known for known in family if Version(known) >= pin.version), family[-1])
    nearest, source = KERAS_VERSIONS[0] if is_below else nearest, f"keras{pin.specifier} in {pin.file}"
    refusal = (
        f"The project asks for {source}, which is not on offer, and another release may train differently. "
        f"To accept the nearest, pin keras=={nearest} there, or give `run` the option `--keras {nearest}`."
    )
    if pin.version >= Version("2.4"):
        refusal += " From 2.4 on, Keras was part of TensorFlow 2: pin the TensorFlow that it ran on instead."
    return KerasChoice(nearest, f"the nearest to {source}", refusal)


def project_folders(path: Path) -> Iterator[Path]:
    """Upwards to the checkout's top. A file in a folder that holds many projects belongs to none."""
    start = path if path.is_dir() else path.parent
    shared = (
        Path(os.path.expanduser("~")).resolve(),
        Path(tempfile.gettempdir()).resolve(),
        Path(path.anchor),
    )
    for folder in (start, *start.parents):
        if folder in shared and folder != start:
            return
        yield folder
        if folder in shared or any(os.path.exists(folder / mark) for mark in _ROOT_MARKS):
            return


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
            yield Pin(_specifier(found[1]), file)


def _specifier(text: str) -> SpecifierSet:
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
