"""Loads TensorFlow and makes it behave as 1.15 did.

This waits for the script's own import of it, since scripts set environment variables before that.
"""

import threading

_lock = threading.RLock()
_started = False


def is_active() -> bool:
    return _started


def activate() -> None:
    global _started
    with _lock:
        if _started:
            return
        _started = True
        try:
            from ..tensorflow_1 import behaviour
            from ..tf_keras_1_15.patches import apply as adjust_keras
        except BaseException:
            _started = False
            raise
        behaviour.restore()
        adjust_keras()
