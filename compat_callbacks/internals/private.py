"""Access to what Keras and TensorFlow do not promise to keep."""

import importlib
import importlib.util
from typing import Any

from . import frames
from .installed import SUPPORTED, TENSORFLOW_PACKAGES, described, versions_of

KERAS_PACKAGES = ("keras", "tf_keras")


class UnsupportedVersionError(RuntimeError):
    pass


def installed_versions() -> str:
    return described(versions_of(*TENSORFLOW_PACKAGES, *KERAS_PACKAGES))


def unsupported(problem: str) -> UnsupportedVersionError:
    """The error to raise. `problem` goes on from "compat_callbacks"."""
    return UnsupportedVersionError(
        f"compat_callbacks {problem}. Installed: {installed_versions()}. Supported: {SUPPORTED}."
    )


def private(owner: Any, name: str) -> Any:
    try:
        return getattr(owner, name)
    except AttributeError as error:
        owner_name = getattr(owner, "__name__", type(owner).__name__)
        raise unsupported(f"needs {owner_name}.{name}, which is missing") from error


def real_keras_packages() -> list[str]:
    """Those that can be imported. Under `run`, `keras` names an original, or has no file of its own."""
    files = {name: getattr(importlib.util.find_spec(name), "origin", None) for name in KERAS_PACKAGES}
    return [name for name, file in files.items() if file and frames.owner({"__file__": file}) != "original"]


def is_standalone(instance: Any) -> bool:
    """Whether the original standalone Keras made this layer or model. Later ones have `src` packages."""
    modules = [cls.__module__ for cls in keras_classes(instance)]
    return bool(modules) and modules[-1].startswith("keras.engine.")


def is_keras_module(module_name: str) -> bool:
    return module_name.partition(".")[0] in KERAS_PACKAGES


def keras_classes(instance: Any) -> list[type]:
    return [cls for cls in type(instance).__mro__ if is_keras_module(cls.__module__)]


def is_keras(instance: Any, class_name: str) -> bool:
    """`isinstance`, for whichever Keras made the object."""
    return any(
        cls.__name__ == class_name and is_keras_module(cls.__module__) for cls in type(instance).__mro__
    )


def keras_module(model: Any, name: str) -> Any:
    """A module of the Keras that made `model`. On TensorFlow 2.15, Keras 2 has both package names."""
    package = keras_classes(model)[0].__module__.partition(".")[0]
    return importlib.import_module(f"{package}.{name}")
