"""Runs a session's short steps on the calling thread.

A session hands each op to a pool of threads. For a small model that costs more than the ops do, and more in
TensorFlow 2 than in 1.15. A long step gains from running ops side by side, so each step is timed to choose.
The same kernels run either way.
"""

import os
import time
from collections.abc import Callable, Hashable
from typing import Any

import tensorflow.compat.v1 as tf
from tensorflow.python.client import pywrap_tf_session, session

from ...internals.patching import Function, around
from ...internals.private import private
from ...internals.shapes import Session

_SHORT_SECONDS = 0.003
_LONG_SECONDS = 0.01
_STREAK = 3  # one slow step may be the machine's doing, and one quick step a small last batch
_MOST_KNOWN_STEPS = 1000  # a script that builds ops in its loop runs each step once
_CALLING_THREAD = -1
_PACES = "_compat_callbacks_paces"


class Pace:
    """Whether one step, run again and again, is a short one."""

    def __init__(self) -> None:
        self.is_short = False
        self._streak = 0

    def timed(self, step: Callable[..., Any], *args: Any) -> Any:
        start = time.perf_counter()
        result = step(*args)
        self.observe(time.perf_counter() - start)
        return result

    def observe(self, seconds: float) -> None:
        speaks_against = seconds > _LONG_SECONDS if self.is_short else seconds < _SHORT_SECONDS
        self._streak = self._streak + 1 if speaks_against else 0
        if self._streak == _STREAK:
            self.is_short, self._streak = not self.is_short, 0


def _may_choose(running: Session) -> bool:
    """A time limit works only on the pool, and a script that set its own threads keeps them."""
    config = private(running, "_config")
    has_settings = config is not None and (
        config.operation_timeout_in_ms
        or config.session_inter_op_thread_pool
        or config.inter_op_parallelism_threads
    )
    return not has_settings and not running.sess_str


class _PacedCallable:
    """What Keras runs for each batch. Its threads are fixed when it is made, so a short step needs two."""

    def __init__(self, make: Callable[[Any], Function], options: Any) -> None:
        self._make, self._options = make, type(options).FromString(options.SerializeToString())
        self._options.run_options.inter_op_thread_pool = _CALLING_THREAD
        self._on_pool = make(options)
        self._on_caller: Function | None = None
        self._pace = Pace()

    def __call__(self, *feeds: Any, **options: Any) -> Any:
        if options.get("run_metadata"):
            return self._on_pool(*feeds, **options)
        if not self._pace.is_short:
            return self._pace.timed(self._on_pool, *feeds)
        self._on_caller = self._on_caller or self._make(self._options)
        return self._pace.timed(self._on_caller, *feeds)


def apply() -> None:
    if "TF_NUM_INTEROP_THREADS" in os.environ:
        return
    on_caller = tf.RunOptions(inter_op_thread_pool=_CALLING_THREAD).SerializeToString()
    on_caller_buffer = pywrap_tf_session.TF_NewBufferFromString(on_caller)

    @around(session.BaseSession, "_make_callable_from_options")
    def make_callable(make: Function, running: Session, options: Any) -> Function:
        if options.HasField("run_options") or not _may_choose(running):
            return make(running, options)
        return _PacedCallable(lambda chosen: make(running, chosen), options)

    @around(session.BaseSession, "_do_run")
    def run(
        original: Function,
        running: Session,
        handle: Any,
        targets: Any,
        fetches: Any,
        feeds: Any,
        options: Any,
        metadata: Any,
    ) -> Any:
        if handle is not None or options is not None or not _may_choose(running):
            return original(running, handle, targets, fetches, feeds, options, metadata)
        paces: dict[Hashable, Pace] = running.__dict__.setdefault(_PACES, {})
        if len(paces) > _MOST_KNOWN_STEPS:
            paces.clear()
        pace = paces.setdefault(tuple(map(id, (*targets, *fetches))), Pace())
        chosen = on_caller_buffer if pace.is_short else None
        return pace.timed(original, running, handle, targets, fetches, feeds, chosen, metadata)
