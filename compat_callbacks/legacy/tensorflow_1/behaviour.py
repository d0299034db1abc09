"""Switches TensorFlow to its version 1 behaviour."""

import logging
import os
import sys
import warnings
from typing import Any

import tensorflow.compat.v1 as tf
from tensorflow.python.ops import gen_nn_ops
from tensorflow.python.util import deprecation

from ...internals.fused import LEAST_FUSED_EPSILON
from ...internals.patching import Function, around
from ...internals.private import private
from ...old_apis import behaviours, idioms
from .. import settings
from ..hooks import notice
from ..release import had
from . import late_devices, modules, regularizers, seeds, source_tree, tensors, writers
from .contrib import saved_graphs
from .early import flags, names, variables
from .estimator import release, tpu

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


def _leave_control_inputs_unmarked() -> None:
    """The mark only feeds a statistic, and a session warns at length of each op that gets it after a run."""

    @around(tf.Operation, "_set_attr")
    def set_attribute(original: Function, operation: Any, attr_name: str, attr_value: Any) -> None:
        if attr_name != "_has_manual_control_dependencies":
            original(operation, attr_name, attr_value)


def _standardize_in_the_images_type() -> None:
    """The result went back to the image's type, so integers were scaled and clipped."""

    @around(tf.image, "per_image_standardization")
    def standardized(todays: Function, image: Any) -> Any:
        image = tf.convert_to_tensor(image)
        result = todays(tf.image.convert_image_dtype(image, tf.float32))
        return tf.image.convert_image_dtype(result, image.dtype, saturate=True)

    tf.compat.v2.image.per_image_standardization = tf.image.per_image_standardization
    sys.modules["tensorflow"].image.per_image_standardization = tf.image.per_image_standardization


def _raise_the_fused_epsilon() -> None:
    @around(gen_nn_ops, "fused_batch_norm_v3")
    def normalized(todays: Function, *args: Any, **kwargs: Any) -> Any:
        if kwargs.get("epsilon", LEAST_FUSED_EPSILON) < LEAST_FUSED_EPSILON:
            kwargs["epsilon"] = LEAST_FUSED_EPSILON
            notice.record(idioms.FUSED_EPSILON)
        return todays(*args, **kwargs)


def _choose_version() -> None:
    if had(behaviours.TENSORFLOW_1):
        tf.disable_v2_behavior()
    elif settings.current.mode == "graph":
        tf.disable_eager_execution()


def _restore_early_releases() -> None:
    names.add_to_source_tree(modules.import_module)
    for behaviour, restore in (
        (behaviours.ARGPARSE_FLAGS, flags.restore),
        (behaviours.CELLS_BY_SCOPE, variables.make_variables_by_scope),
        (behaviours.CELLS_WITH_INPUT_SIZE, variables.take_input_sizes),
        (behaviours.BEFORE_1_0, variables.restore_default_initializer),
    ):
        if had(behaviour):
            restore()


def hide_deprecations() -> None:
    private(deprecation, "_PRINT_DEPRECATION_WARNINGS")
    deprecation._PRINT_DEPRECATION_WARNINGS = False
    for message in _DEPRECATIONS:
        warnings.filterwarnings("ignore", message, UserWarning)
    tf.get_logger().addFilter(_is_no_deprecation)


def restore() -> None:
    hide_deprecations()
    _leave_control_inputs_unmarked()
    _choose_version()
    if settings.current.mode == "graph":
        late_devices.apply()
    if had(behaviours.EXACT_PRODUCTS):
        tf.config.experimental.enable_tensor_float_32_execution(False)
    if had(behaviours.STANDARDIZED_INTEGERS):
        _standardize_in_the_images_type()
    if had(behaviours.FUSED_EPSILON):
        _raise_the_fused_epsilon()
    source_tree.restore()
    tensors.restore()
    _restore_early_releases()
    saved_graphs.restore()
    writers.restore()
    if had(behaviours.TENSORFLOW_1):
        regularizers.restore()
        seeds.watch()
    release.offer()
    tpu.refuse()
    if settings.current.mode == "eager" and had(behaviours.TENSORFLOW_1):
        tf.enable_eager_execution()
