"""Weight checkpoints that the model's own `load_weights` reads."""

import contextlib
import os
import tempfile

import tensorflow as tf

from ...internals.locations import local_path
from ..base import Runtime
from ..eager.keras3 import Keras3Runtime
from ..interception import replaced
from ..structure import differs_by_replica
from . import optimizers
from .state import state_variables, values_kept

_KERAS3_SUFFIX = ".weights.h5"
_SINGLE_FILE_SUFFIXES = (".h5", ".hdf5", ".keras")


def weights_path(runtime: Runtime, path: str) -> str:
    path = local_path(path) or path  # HDF5 knows no `file://`.
    needs_suffix = isinstance(runtime, Keras3Runtime) and not path.endswith(_KERAS3_SUFFIX)
    return path + _KERAS3_SUFFIX if needs_suffix else path


def _is_one_file(runtime: Runtime, path: str) -> bool:
    return runtime.saves_hdf5_always or path.endswith(_SINGLE_FILE_SUFFIXES)


def has_weights(runtime: Runtime, path: str) -> bool:
    path = weights_path(runtime, path)
    return bool(tf.io.gfile.exists(path if _is_one_file(runtime, path) else path + ".index"))


def save_weights(runtime: Runtime, path: str) -> None:
    """Every worker must call this, since reading a weight may need them all. Only the chief's files stay."""
    path = weights_path(runtime, path)
    folder, name = os.path.split(path)
    if not runtime.is_chief:
        with tempfile.TemporaryDirectory() as scratch:
            runtime.model.save_weights(os.path.join(scratch, name))
        return
    tf.io.gfile.makedirs(folder or ".")
    if not _is_one_file(runtime, path):
        runtime.model.save_weights(path)
        return
    # HDF5 is written in place, so a kill in mid-save would ruin the earlier checkpoint too.
    partial = os.path.join(folder, f".partial.{name}")
    if tf.io.gfile.exists(partial):
        tf.io.gfile.remove(partial)
    runtime.model.save_weights(partial)
    tf.io.gfile.rename(partial, path, overwrite=True)


def save_chief_weights(runtime: Runtime, path: str) -> None:
    """For a save that the other workers take no part in. Where replicas differ, the first is saved."""
    if not runtime.is_chief:
        return
    groups = state_variables(runtime).values() if runtime.worker_count > 1 else ()
    with contextlib.ExitStack() as patches:
        for variable in filter(differs_by_replica, (variable for group in groups for variable in group)):
            first = runtime.local_parts(variable)[0]
            patches.enter_context(replaced(variable, "_get_cross_replica", first.read_value))
        save_weights(runtime, path)


def load_weights(runtime: Runtime, path: str) -> None:
    """The optimizer keeps its state, though Keras stores that beside the weights."""
    held = optimizers.optimizers_of(runtime.model)
    with values_kept(runtime, [v for optimizer in held for v in optimizers.optimizer_variables(optimizer)]):
        runtime.model.load_weights(weights_path(runtime, path))
