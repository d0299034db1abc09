"""Where the things that `ab` patches are found."""

import functools
from collections.abc import Callable
from typing import Any

from ...internals.patching import when_imported


def when_tensorflow_has(name: str, patch: Callable[[Any], None], *, also_in_v1: bool) -> None:
    """Call `patch` with each copy of `tf.NAME`. A later `import tensorflow.NAME` makes a new one."""

    def patch_copies(tf: Any) -> None:
        for api in (tf, tf.compat.v2, *[tf.compat.v1] * also_in_v1):
            patch_once(getattr(api, name))

    patch_once = functools.cache(patch)
    when_imported("tensorflow", patch_copies)
    when_imported(f"tensorflow.{name}", patch_once)


def in_every_keras(*modules: str) -> str:
    # Keras 3, tf-keras and the Keras 2 of TensorFlow 2.15 each have only some of the resulting modules.
    return " ".join(f"{package}.src.{module}" for package in ("keras", "tf_keras") for module in modules)


def is_standalone(model: Any) -> bool:
    """Whether this is `run`'s Keras 2.2.4 model, which has a training loop of its own."""
    return hasattr(model, "gives_old_logs")
