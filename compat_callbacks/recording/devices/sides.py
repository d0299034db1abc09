"""Makes a side of `ab` compute alike on any device, and tells what that hides."""

from __future__ import annotations

import functools
import importlib
import os
from typing import Any

from .. import events
from ..hooks import PACKAGE, Function, callers, wrap
from ..journal import Journal
from . import without_gpu


def before_tensorflow() -> None:
    """NVIDIA's libraries read these, whatever the script asks of TensorFlow."""
    os.environ.update(NVIDIA_TF32_OVERRIDE="0", TF_CUDNN_DETERMINISTIC="1")


def install(tf: Any, journal: Journal) -> None:
    experimental = tf.config.experimental
    if hasattr(experimental, "enable_tensor_float_32_execution"):
        experimental.enable_tensor_float_32_execution(False)
    functions = importlib.import_module("tensorflow.python.eager.def_function")
    wrap(functions.Function, "__init__", functools.partial(_without_xla, journal))

    def tell(what: str) -> None:
        journal.add_once(events.MovedToCpu(what, runs_anyway=what == without_gpu.LAYOUTS and _runs_anyway()))

    # The ops that call Python have only a kernel for the CPU, and may be made inside any `tf.device`.
    without_gpu.install(tell, always_places_softly=True)


def _runs_anyway() -> bool:
    """oneDNN has kernels for `channels_first`, and Keras 3 compiles a plain convolution with XLA.

    It does not do so for a transposed one, whose gradient then fails.
    """
    names = (f"{frame.f_globals.get('__name__')}.{frame.f_code.co_name}" for frame in callers())
    if any(name.startswith("keras.src.backend.tensorflow.") and name.endswith("_conv_xla") for name in names):
        return True
    return bool(importlib.import_module("tensorflow.python.framework.test_util").IsMklEnabled())


def _without_xla(journal: Journal, original: Function, *args: Any, **kwargs: Any) -> None:
    """XLA cannot compile the ops that call Python."""
    if kwargs.get("jit_compile") and _compiles_scripts_code():
        journal.add_once(events.XlaSwitchedOff())
    original(*args, **{key: None if key == "jit_compile" else value for key, value in kwargs.items()})


def _compiles_scripts_code() -> bool:
    """Keras also compiles a few small functions of its own."""
    modules = (str(frame.f_globals.get("__name__")) for frame in callers())
    maker = next((name for name in modules if not name.startswith(("tensorflow", PACKAGE))), "")
    return maker.partition(".")[0] not in ("keras", "tf_keras") or maker.endswith((".trainer", ".training"))
