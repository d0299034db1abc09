"""The `tensorflow` and the `keras` that such a script imports."""

import dataclasses
import functools
from collections.abc import Callable
from types import ModuleType
from typing import Any

from .. import settings
from ..hooks.facade import OURS, Recipe, link
from ..tf_keras_1_15 import modules as keras_modules

# `tf.optimizers` is `tf.keras.optimizers`.
_KERAS_ALIASES = ("initializers", "losses", "metrics", "optimizers")


def recipe(path: str, root: Callable[[], ModuleType]) -> Recipe | None:
    """For the few modules that are not today's own."""

    def version() -> str:
        return settings.current.tensorflow

    if path.removeprefix("tensorflow.").partition(".")[0] in _KERAS_ALIASES:
        return keras_modules.recipe(path.replace("tensorflow.", "tensorflow.keras.", 1))
    links: dict[str, dict[str, Callable[[], Any]]] = {
        "tensorflow": {"__version__": version},
        "tensorflow.compat": {"v2": root},
        "tensorflow.summary": {"create_file_writer": link(f"{OURS}tensorflow_2.logging:create_file_writer")},
        "tensorflow.version": {"VERSION": version},
    }
    return Recipe([path.replace(".", ":", 1)], links[path]) if path in links else None


@functools.cache
def keras_recipe(name: str) -> Recipe | None:
    """`keras` had the layout of `tensorflow.python.keras`."""
    found = keras_modules.recipe(f"tensorflow.python.{name.replace('keras_', 'keras.', 1)}")
    return found and dataclasses.replace(found, idiom=None)
