"""Loads TensorFlow and makes it behave as 1.15 did.

This waits for the script's own import of it, since scripts set environment variables before that.
"""

import functools
import importlib
import sys
import threading

from ...internals.installed import warn_of_mismatch
from ...internals.private import UnsupportedVersionError, unsupported
from .. import settings

_lock = threading.RLock()
_started = False
_failure: UnsupportedVersionError | None = None


def is_active() -> bool:
    return _started


def activate() -> None:
    """Patches cannot be undone, so after a failure every later call fails too."""
    global _started, _failure
    with _lock:
        if _failure:
            raise _failure
        if _started:
            return
        warn_of_mismatch()
        _started = True
        try:
            importlib.import_module("tensorflow")
        except BaseException:  # nothing is patched yet
            _started = False
            raise
        try:
            _patch()
        except BaseException as error:
            _failure = unsupported(f"could not give TensorFlow its old behaviour ({error!r})")
            if isinstance(error, Exception):
                raise _failure from error
            raise


@functools.cache
def _tell_of_cpu(what: str) -> None:
    print(f"compat-callbacks: TensorFlow sees no GPU, so {what} run on the CPU.", file=sys.stderr)


def _patch() -> None:
    from ...recording.devices import without_gpu

    without_gpu.install(_tell_of_cpu)
    if settings.current.migrated:
        from . import migrated_runtime

        return migrated_runtime.prepare()
    from ..tensorflow_1 import behaviour, feeds, short_steps
    from ..tf_keras_1_15 import patches

    behaviour.restore()
    short_steps.apply()
    feeds.apply()
    patches.apply()
