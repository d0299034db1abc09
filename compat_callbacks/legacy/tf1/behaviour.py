"""Switches TensorFlow to its version 1 behaviour."""

import importlib
import logging
import os
import sys
import warnings

import tensorflow.compat.v1 as tf
from tensorflow.python.util import deprecation

from ...runtimes.private import private
from .. import settings

# Each says that an old API is old. The closing notice says so once, for all of them.
_DEPRECATIONS = (
    r"`[\w.]+(\(\))?` (is deprecated|will be removed)",
    r"The `lr` argument is deprecated",
    r"You are saving your model as an HDF5 file",
    r"The `keras.initializers.serialize\(\)` API should only",
    r"The initializer \w+ is unseeded",
)


def _is_no_deprecation(record: logging.LogRecord) -> bool:
    return not (f"{os.sep}tf_keras{os.sep}" in record.pathname and " is deprecated" in str(record.msg))


def _mend_legacy_layers() -> None:
    """`tensorflow.python.layers`, which tf-slim builds on, looks for these modules in the wrong place."""
    for part in ("", ".base", ".convolutional", ".core", ".normalization", ".pooling"):
        module = importlib.import_module(f"tf_keras.src.legacy_tf_layers{part}")
        sys.modules.setdefault(f"tf_keras.legacy_tf_layers{part}", module)


def restore() -> None:
    private(deprecation, "_PRINT_DEPRECATION_WARNINGS")
    deprecation._PRINT_DEPRECATION_WARNINGS = False
    for message in _DEPRECATIONS:
        warnings.filterwarnings("ignore", message, UserWarning)
    tf.get_logger().addFilter(_is_no_deprecation)
    _mend_legacy_layers()
    tf.disable_v2_behavior()
    if settings.current.mode == "eager":
        tf.enable_eager_execution()
