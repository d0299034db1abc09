"""`keras.applications`: tf-keras's architectures, built from Keras 2.2.4's layers."""

import functools
import importlib
import sys
from collections.abc import Callable
from typing import Any

from tf_keras.api._v1.keras import applications
from tf_keras.src.applications import imagenet_utils

from . import layers, models


@functools.cache
def _from_old_layers(build: Callable[..., Any]) -> Callable[..., Any]:
    module = sys.modules[build.__module__]

    @functools.wraps(build)
    def wrapper(*args: Any, **kwargs: Any) -> Any:
        before = module.layers, module.training
        vars(module).update(layers=layers, training=models)
        try:
            return build(*args, **kwargs)
        finally:
            vars(module).update(layers=before[0], training=before[1])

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
