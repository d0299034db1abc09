"""Which TensorFlow and Keras are installed, and whether they fit. install.py runs this file by itself."""

import functools
import importlib.metadata
import re
import warnings

TENSORFLOW_PACKAGES = (
    "tensorflow",
    "tensorflow-cpu",
    "tensorflow-intel",
    "tensorflow-macos",
    "tensorflow-rocm",
)
Release = tuple[int, ...]
_TENSORFLOWS = ((2, 15), (2, 22))
_KERAS_3S = ((3, 6), (3, 16))  # 3.3 loses the gradients
_FIRST_UNFIT_NUMPY = (2, 6)  # no supported TensorFlow can be imported with it


def _span(first: Release, last: Release) -> str:
    return "{}.{} to {}.{}".format(*first, *last)


SUPPORTED = (
    f"TensorFlow {_span(*_TENSORFLOWS)}, with the tf-keras of the same number and Keras {_span(*_KERAS_3S)}"
)


def versions_of(*packages: str) -> dict[str, str]:
    """Those that are installed, each with the version that `import` finds."""
    found = {name: next(iter(importlib.metadata.distributions(name=name)), None) for name in packages}
    return {name: package.version for name, package in found.items() if package}


def release_of(version: str) -> Release:
    return tuple(map(int, re.findall(r"\d+", version)[:2]))


def described(versions: dict[str, str]) -> str:
    return ", ".join(f"{name} {version}" for name, version in versions.items())


def tensorflow_problem(tensorflows: dict[str, str]) -> str | None:
    releases = set(map(release_of, tensorflows.values()))
    if len(releases) > 1:
        return f"Several TensorFlows have overwritten each other's files: {described(tensorflows)}."
    if any(not _TENSORFLOWS[0] <= release <= _TENSORFLOWS[1] for release in releases):
        return f"{described(tensorflows)} is outside the supported {_span(*_TENSORFLOWS)}."
    return None


def numpy_problem() -> str | None:
    found = versions_of("numpy")
    if release_of(found.get("numpy", "0")) < _FIRST_UNFIT_NUMPY:
        return None
    return f"TensorFlow cannot be imported with {described(found)}."


def _problem() -> str | None:
    tensorflows, others = versions_of(*TENSORFLOW_PACKAGES), versions_of("tf_keras", "keras")
    if problem := tensorflow_problem(tensorflows):
        return f"{problem} Install compat_callbacks in a new virtual environment."
    mend = "`python install.py`, in a clone of compat_callbacks, mends that and keeps your TensorFlow."
    if problem := numpy_problem():
        return f"{problem} {mend}"
    tf_keras = others.get("tf_keras")
    if tf_keras and any(release_of(version) != release_of(tf_keras) for version in tensorflows.values()):
        return f"tf-keras {tf_keras} does not go with {described(tensorflows)}. {mend}"
    keras = release_of(others.get("keras", "0"))
    if keras >= (3,) and not _KERAS_3S[0] <= keras <= _KERAS_3S[1]:
        return f"Keras {others['keras']} is outside the supported {_span(*_KERAS_3S)}. {mend}"
    return None


@functools.cache
def warn_of_mismatch() -> None:
    """A warning and no error, since some such pairs work."""
    if problem := _problem():
        warnings.warn(problem, RuntimeWarning, stacklevel=2)
