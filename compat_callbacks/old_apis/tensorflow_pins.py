"""Which release of TensorFlow a script was written for."""

import itertools
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from packaging.version import Version

from .pins import Pin, pinned
from .recorded import TENSORFLOW
from .versions import TENSORFLOW_RELEASES, TENSORFLOW_VERSION

DEFAULT_REASON = "the default"
# Colab's two choices. It gave `2.x` this meaning until it dropped the other.
_SERIES = {"1.x": TENSORFLOW_VERSION, "2.x": "2.8.4"}
# TensorFlow 2 has these, but its record leaves them out.
_KERAS_AND_ESTIMATOR = ("keras", "estimator", "initializers", "losses", "metrics", "optimizers")
_MOST_FILES, _MOST_BYTES = 300, 2**20


class Choice(NamedTuple):
    version: str
    reason: str  # goes on from "TensorFlow 1.15.5, "


def release_named(name: str) -> str | None:
    """The whole version for `1.12`, `1.12.0` or `1.x`. None if `run` does not stand in for it."""
    if not (found := re.fullmatch(r"(\d+\.\d+)(\.\d+)?", name)):
        return _SERIES.get(name)
    last = next((known for known in TENSORFLOW_RELEASES if known.startswith(f"{found[1]}.")), None)
    return last and (name if found[2] else last)


def tensorflow_for(script: str | os.PathLike[str], asked: str | None = None) -> Choice:
    """`script` may be a folder."""
    if asked is not None:
        if version := release_named(asked):
            return Choice(version, "as asked")
        raise ValueError(f"tensorflow must be a version from 1.0 to 2.15, such as '1.12', not {asked!r}")
    pin = pinned(script, "tensorflow")
    version = _allowed(pin) if pin else None
    if not pin or not version or version.startswith("1.15."):
        return Choice(TENSORFLOW_VERSION, DEFAULT_REASON)
    source = f"tensorflow{pin.specifier} in {pin.file}"
    # Bots have raised the pins of many projects whose code never ran on TensorFlow 2.
    if version.startswith("2.") and (sign := _sign_of_version_1(Path(script))):
        return Choice(TENSORFLOW_VERSION, f"since the code has `{sign}`, despite {source}")
    return Choice(version, f"for {source}")


def _allowed(pin: Pin) -> str | None:
    if pin.specifier.contains(TENSORFLOW_VERSION):
        return TENSORFLOW_VERSION
    if pin.is_exact and pin.specifier.contains(pin.version) and len(pin.version.release) == 3:
        return release_named(str(pin.version))
    if pin.is_exact:
        return release_named(f"{pin.version.major}.{pin.version.minor}")
    allowed = list(pin.specifier.filter(TENSORFLOW_RELEASES))
    has_floor = any(bound.operator in (">", ">=", "~=") for bound in pin.specifier)
    return allowed[0 if has_floor else -1] if allowed else None


def _sign_of_version_1(script: Path) -> str | None:
    keras = pinned(script, "keras")
    is_keras_tensorflows = keras is not None and keras.version >= Version("2.4")
    for text in _texts_beside(script):
        for name in re.findall(r"\btf\.(\w+(?:\.\w+)?)", text):
            is_old = not TENSORFLOW.offers(name) and TENSORFLOW.offers(f"compat.v1.{name}")
            if name.startswith("contrib") or (is_old and not name.startswith(_KERAS_AND_ESTIMATOR)):
                return f"tf.{name}"
        if not is_keras_tensorflows and re.search(r'^[\s"]*(from|import) keras\b', text, re.MULTILINE):
            return "import keras"
    return None


def _texts_beside(script: Path) -> Iterator[str]:
    folder = script if script.is_dir() else script.parent
    files = itertools.chain([script], folder.glob("*.py"), folder.glob("*/*.py"))
    for file in itertools.islice(files, _MOST_FILES):
        if os.path.isfile(file) and os.access(file, os.R_OK):
            with file.open(encoding="utf-8", errors="replace") as stream:
                yield re.sub("#.*", "", stream.read(None if file == script else _MOST_BYTES))
