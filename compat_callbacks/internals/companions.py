"""Tells by what they declare which installed packages are old, as tensorflow-hub 0.7 is."""

import functools
import os
import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from importlib.metadata import Distribution

_SITES = ("site-packages", "dist-packages")
# What TensorFlow and we depend on needs today's libraries, or is too often asked about to be looked up.
_TODAYS = re.compile(
    "PIL|absl|astunparse|compat_callbacks|gast|google|h5py|keras|matplotlib|numpy|pandas|pasta|scipy|six"
    "|skimage|sklearn|tensorboard|tensorflow|tensorflow_model_optimization|tf_keras|tf_slim|wrapt|yaml"
)
_LATER_PYTHON = re.compile(r"Python :: 3\.(9|\d\d)|>=? ?3\.([89]|\d\d)")
_LATER_TENSORFLOW = re.compile(r"tf[-_]keras|tensorflow\S* ?\(?[>~=]= ?2")


def holds(file: str) -> bool:
    """Whether a file belongs to a package that shows no knowledge of Python 3.9 or of TensorFlow 2."""
    parts = file.split(os.sep)
    top = next((place + 1 for place in reversed(range(len(parts) - 1)) if parts[place] in _SITES), None)
    return top is not None and _is_old(os.sep.join(parts[:top]), parts[top].removesuffix(".py"))


@functools.cache
def _is_old(site: str, name: str) -> bool:
    if _TODAYS.fullmatch(name):
        return False
    from importlib.metadata import distributions  # slow to load

    owners = list(distributions(name=name, path=[site])) or _owners(site).get(name, [])
    return bool(owners) and not any(map(_is_later, owners))


@functools.cache
def _owners(site: str) -> "dict[str, list[Distribution]]":
    """For a package that is imported by another name than it is installed by."""
    from importlib.metadata import distributions

    owners: dict[str, list[Distribution]] = {}
    for found in distributions(path=[site]):
        listed = found.read_text("top_level.txt") or found.read_text("RECORD") or ""
        for name in set(re.findall(r"^\w+(?=/|\.py,|$)", listed, re.MULTILINE)):
            owners.setdefault(name, []).append(found)
    return owners


def _is_later(distribution: "Distribution") -> bool:
    said = distribution.metadata
    pythons = [*(said.get_all("Classifier") or ()), *(said.get_all("Requires-Python") or ())]
    return any(map(_LATER_PYTHON.search, pythons)) or any(
        map(_LATER_TENSORFLOW.match, said.get_all("Requires-Dist") or ())
    )
