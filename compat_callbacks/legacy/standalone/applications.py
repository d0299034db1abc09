"""`keras.applications`: tf-keras's architectures, built from Keras 2.2.4's layers."""

import functools
import sys
from collections.abc import Callable
from typing import Any

from tf_keras.api._v1.keras import applications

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


def __getattr__(name: str) -> Any:
    if not (name[0].isupper() and hasattr(applications, name)):
        raise AttributeError(f"module 'keras.applications' has no attribute {name!r}")
    return _from_old_layers(getattr(applications, name))
