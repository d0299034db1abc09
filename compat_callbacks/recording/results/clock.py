"""Gives both sides' scripts one clock, one process id, and the same temporary names and UUIDs.

The script's k-th reading is the real one of whichever side gets there first. Libraries keep the real clock.
"""

from __future__ import annotations

import atexit
import collections
import ctypes
import datetime
import functools
import gc
import importlib
import linecache
import logging
import os
import random
import struct
import sys
import tempfile
import threading
import time
import uuid
from pathlib import Path
from typing import Any, Callable, Container

from ..chance.streams import chosen
from ..hooks import Function, on_import, wrap, wrap_if_present
from .authors import author, is_scripts_call

_ROW = struct.Struct("3q")
_wall_ns, _steady_ns, _real_pid = time.time_ns, time.monotonic_ns, os.getpid


class _Readings:
    """Both sides append to one file, and the first row with a number counts. So they need no lock."""

    def __init__(self, path: Path, read: Callable[[], tuple[int, int]]) -> None:
        self._sink, self._source = path.open("ab", buffering=0), path.open("rb", buffering=0)
        self._read, self._count, self._pid, self._lock = read, 0, _real_pid(), threading.RLock()

    def next(self) -> tuple[int, int]:
        if _real_pid() != self._pid:
            return self._read()
        with self._lock:
            while True:
                row = self._source.read(_ROW.size)
                if len(row) < _ROW.size:
                    self._source.seek(-len(row), os.SEEK_CUR)
                    self._sink.write(_ROW.pack(self._count, *self._read()))
                    continue
                number, first, second = _ROW.unpack(row)
                if number == self._count:
                    self._count += 1
                    return first, second


class _ForScript:
    """Stands in for a built-in function. It is no function itself, which a class would bind as a method."""

    autograph_info__ = None

    def __init__(self, module: Any, name: str, shared: Function) -> None:
        self._real, self._shared = getattr(module, name), shared
        functools.update_wrapper(self, self._real)
        self.__module__, self._name = module.__name__, name
        setattr(module, name, self)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        is_shared = is_scripts_call(sys._getframe().f_back)
        return (self._shared if is_shared else self._real)(*args, **kwargs)

    def __reduce__(self) -> str:
        return self._name


def share(folder: Path, lone_lines: Container[str]) -> collections.Counter[str]:
    """`folder` is the same for both sides. Lines with a text in `lone_lines` keep the real clock.

    Gives the main thread's count of readings by their line's text, which grows as the script runs.
    """
    counts: collections.Counter[str] = collections.Counter()

    def readings(name: str) -> _Readings:
        return _Readings(folder / f"clock-{name}", lambda: (_wall_ns(), _steady_ns()))

    # Readers of data run ahead by chance, which must not shift the readings of the main thread.
    main, beside = readings("main"), readings("beside")

    def now() -> tuple[int, int]:
        is_main = threading.current_thread() is threading.main_thread() and not chosen.value
        if not is_main:
            return beside.next()
        frame = author(sys._getframe())
        line = linecache.getline(frame.f_code.co_filename, frame.f_lineno).strip() if frame else ""
        counts[line] += 1
        return (_wall_ns(), _steady_ns()) if line in lone_lines else main.next()

    pid, began = _Readings(folder / "clock-start", lambda: (_real_pid(), _wall_ns())).next()
    _share_time(now)
    _share_dates(lambda: now()[0] / 1e9)
    _share_log_records(readings("logs"), pid, began)
    _share_pid(pid)
    _share_names(began)
    return counts


def _share_time(now: Callable[[], tuple[int, int]]) -> None:
    def at_the_time(real: Function, given: int, convert: Function) -> Function:
        """The time is the argument after the `given` ones."""

        def call(*args: Any) -> Any:
            is_now = len(args) == given or args[given:] == (None,)
            return real(*args[:given], convert(now()[0] / 1e9)) if is_now else real(*args)

        return call

    local = time.localtime
    for name in ("localtime", "gmtime", "ctime"):
        _ForScript(time, name, at_the_time(getattr(time, name), 0, float))
    _ForScript(time, "asctime", at_the_time(time.asctime, 0, local))
    _ForScript(time, "strftime", at_the_time(time.strftime, 1, local))
    for name in ("time", "monotonic", "perf_counter", "process_time", "thread_time", "clock"):
        which = name != "time"
        if hasattr(time, name):
            _ForScript(time, name, lambda which=which: now()[which] / 1e9)
        if hasattr(time, f"{name}_ns"):
            _ForScript(time, f"{name}_ns", lambda which=which: now()[which])
    if "timeit" in sys.modules:  # It has kept the real clock in its functions' defaults.
        importlib.reload(sys.modules["timeit"])


def _share_dates(now: Callable[[], float]) -> None:
    """The classes themselves are changed, since a subclass would show in reprs, pickles and type checks."""

    def replace(kind: type, name: str, shared: Function) -> None:
        real = vars(kind)[name]

        def read(cls: Any, *args: Any, **kwargs: Any) -> Any:
            is_shared = is_scripts_call(sys._getframe().f_back)
            return (shared if is_shared else real)(cls, *args, **kwargs)

        vars(read)["autograph_info__"] = None
        read.__name__ = name
        _set_in_built_in(kind, name, classmethod(read))
        # Python 3.14 crashes as it ends if such a class still holds a function of ours.
        atexit.register(_set_in_built_in, kind, name, real)

    utc = datetime.timezone.utc
    replace(datetime.datetime, "now", lambda cls, tz=None: cls.fromtimestamp(now(), tz))
    replace(datetime.datetime, "utcnow", lambda cls: cls.fromtimestamp(now(), utc).replace(tzinfo=None))
    replace(datetime.date, "today", lambda cls: cls.fromtimestamp(now()))


def _set_in_built_in(kind: type, name: str, value: Any) -> None:
    gc.get_referents(vars(kind))[0][name] = value
    ctypes.pythonapi.PyType_Modified(ctypes.py_object(kind))


def _share_log_records(readings: _Readings, pid: int, began: int) -> None:
    """A log's format may also show the thread and the line, which no port keeps."""

    def make(original: Function, *args: Any, **kwargs: Any) -> Any:
        record = original(*args, **kwargs)
        if author(sys._getframe()):
            moment = readings.next()[0]
            record.created, record.msecs = moment / 1e9, float(moment // 10**6 % 1000)
            record.relativeCreated = (moment - began) / 1e6
            record.process, record.thread, record.lineno = pid, 0, 0
            record.pathname, record.filename, record.module = "script.py", "script.py", "script"
        return record

    wrap(logging.Logger, "makeRecord", make)


def _share_pid(shared: int) -> None:
    own = _real_pid()

    def getpid() -> int:
        # Other programs, and the kernel's files, know only the real one.
        texts = [text for text in sys._getframe(2).f_code.co_consts if isinstance(text, str)]
        needs_real = any(text.startswith(("/proc", "kill ", "ps ", "taskset ", "renice ")) for text in texts)
        return _real_pid() if needs_real or _real_pid() != own else shared

    def with_own(original: Function, *args: Any, **kwargs: Any) -> Any:
        def real(value: Any) -> Any:
            return own if isinstance(value, int) and value == shared else value

        return original(*map(real, args), **{name: real(value) for name, value in kwargs.items()})

    _ForScript(os, "getpid", getpid)
    for name in ("kill", "getpgid", "getsid", "setpriority", "sched_getaffinity", "sched_setaffinity"):
        wrap_if_present(os, name, with_own)
    on_import("psutil", lambda psutil: wrap(psutil.Process, "__init__", with_own))


def _share_names(seed: int) -> None:
    numbers, own = random.Random(seed), _real_pid()

    def draw() -> int:
        return numbers.getrandbits(128) ^ (_real_pid() - own)

    def candidates(original: Function) -> Any:
        return iter(lambda: f"{draw():032x}"[-8:], None) if author(sys._getframe()) else original()

    wrap(tempfile, "_get_candidate_names", candidates)
    for version in (1, 4):
        _ForScript(uuid, f"uuid{version}", lambda *_, v=version, **__: uuid.UUID(int=draw(), version=v))
