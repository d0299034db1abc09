"""`keras.applications`: tf-keras's architectures, built from Keras 2.2.4's layers."""

import functools
import importlib
import sys
from collections.abc import Callable
from typing import Any

from tf_keras.api._v1.keras import applications
from tf_keras.src.applications import imagenet_utils, resnet

from . import layers, models


@functools.cache
def _from_old_layers(build: Callable[..., Any]) -> Callable[..., Any]:
    # The V2 ResNets are built by `resnet`. Some modules choose their `layers` anew at each call.
    namespaces = [vars(sys.modules[build.__module__]), vars(resnet)]
    ours = {"layers": layers, "training": models, "VersionAwareLayers": lambda: layers}

    @functools.wraps(build)
    def wrapper(*args: Any, **kwargs: Any) -> Any:
        before = [{name: names[name] for name in ours if name in names} for names in namespaces]
        for names, replaced in zip(namespaces, before, strict=True):
            names.update({name: ours[name] for name in replaced})
        try:
            return build(*args, **kwargs)
        finally:
            for names, replaced in zip(namespaces, before, strict=True):
                names.update(replaced)

    return wrapper


_obtain_input_shape = imagenet_utils.obtain_input_shape


def keras_modules_injection(base_fun: Callable[..., Any]) -> Callable[..., Any]:
    """Architectures written for Keras-Applications take Keras's modules as keywords."""
    modules = {
        name: importlib.import_module(f"keras.{name}") for name in ("backend", "layers", "models", "utils")
    }
    return functools.wraps(base_fun)(functools.partial(base_fun, **modules))


def __getattr__(name: str) -> Any:
    if not (name[0].isupper() and hasattr(applications, name)):
        raise AttributeError(f"module 'keras.applications' has no attribute {name!r}")
    return _from_old_layers(getattr(applications, name))
