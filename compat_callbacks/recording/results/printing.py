"""Records what a script prints, and leaves out what libraries say by themselves.

What comes through Python's streams has a known author. It goes straight to the side's output, so that
descriptor 1 can lead to a file of strays: all that other programs and compiled code print.
"""

from __future__ import annotations

import atexit
import codecs
import functools
import gc
import importlib
import io
import os
import re
import subprocess
import sys
import threading
from typing import Any

from ..chance.streams import chosen
from ..hooks import Function, wrap
from ..lines import is_generated, line_of, scripts_line
from ..recorder import Recorder
from . import printed
from .authors import author

_BLOCK = 1 << 16
_TENSORFLOWS_LOG = re.compile(
    r"^([IWEF]\d{4} [\d:.]+ +\d+ \S+\.(cc|h):\d+\]|[\d-]+ [\d:.]+: [IWEF] \S+:\d+\]"
    r"|WARNING: All log messages before absl|To enable the following instructions).*\n",
    re.MULTILINE,
)


class Printing:
    def __init__(self, recorder: Recorder) -> None:
        self._recorder, self._lines = recorder, printed.Writer(recorder.plan)
        self._outputs = {descriptor: os.dup(descriptor) for descriptor in (1, 2)}
        path = recorder.plan.file("strays")
        self._stray_sink, self._strays = path.open("ab", buffering=0), path.open("rb", buffering=0)
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._stray_place, self._held = "stdout", b""
        # The descriptors that the script has led elsewhere.
        self._diverted: set[int] = set()

    def install(self) -> None:
        for descriptor, stream in ((1, sys.stdout), (2, sys.stderr)):
            stream.flush()
            self._watch(stream, descriptor)
        os.dup2(self._stray_sink.fileno(), 1)
        wrap(os, "dup2", self._dup2)
        wrap(os, "fdopen", self._fdopen)
        wrap(os, "system", self._start_program)
        wrap(subprocess.Popen, "__init__", self._start_program)
        self._recorder.after_step.append(self._take_strays)
        atexit.register(self.end)

    def watch_print_ops(self) -> None:
        ops = importlib.import_module("tensorflow.python.ops.gen_logging_ops")
        for name in ("print_v2", "_print"):
            wrap(ops, name, self._print_op)

    def end(self) -> None:
        self._take_strays()
        self._lines.end_lines()
        self._show(1, b"")

    def _watch(self, stream: Any, descriptor: int) -> None:
        if "write" in vars(stream):
            return
        stream.write = functools.partial(self._write, stream, descriptor)
        stream.write.autograph_info__ = None
        if not isinstance(stream, io.TextIOWrapper):
            stream.writable = functools.partial(self._find_wrappers, stream, descriptor)
        elif stream.buffer is not None:
            self._watch(stream.buffer, descriptor)

    def _find_wrappers(self, buffer: Any, descriptor: int) -> bool:
        """A new text stream asks its buffer whether it is writable. Scripts make one to set an encoding."""
        for holder in gc.get_referrers(buffer):
            if isinstance(holder, io.TextIOWrapper):
                self._watch(holder, descriptor)
        return True

    def _fdopen(self, original: Function, descriptor: int, *args: Any, **kwargs: Any) -> Any:
        stream = original(descriptor, *args, **kwargs)
        if descriptor in self._outputs:
            self._watch(stream, descriptor)
        return stream

    def _dup2(self, original: Function, *args: Any, **kwargs: Any) -> Any:
        result = original(*args, **kwargs)
        for descriptor, output in self._outputs.items():
            is_ours = any(os.path.sameopenfile(descriptor, own) for own in (output, self._strays.fileno()))
            (self._diverted.discard if is_ours else self._diverted.add)(descriptor)
        return result

    def _write(self, stream: Any, descriptor: int, given: Any) -> int:
        is_text = isinstance(stream, io.TextIOWrapper)
        if descriptor in self._diverted or is_text != isinstance(given, str):
            return type(stream).write(stream, given)
        data = given.encode(stream.encoding, stream.errors) if is_text else bytes(given)
        frame = author(sys._getframe().f_back) if data else None
        if frame is not None:
            text = given if is_text else data.decode(errors="replace")
            if not self._lines.goes_on(descriptor, text):
                self._take_strays()
                place = scripts_line() if is_generated(frame) else line_of(frame)
                self._lines.add(self._lane(), self._recorder.steps, descriptor, place, text)
            # `print` writes each argument by itself, and a system call for each would cost the most.
            if descriptor == 1 and not data.endswith(b"\n") and len(self._held) < _BLOCK:
                self._held += data
                return len(given)
        self._show(descriptor, data)
        return len(given)

    def _show(self, descriptor: int, data: bytes) -> None:
        held, self._held = self._held, b""
        if held and descriptor != 1:
            os.write(self._outputs[1], held)
        os.write(self._outputs[descriptor], held + data if descriptor == 1 else data)

    def _lane(self) -> str:
        if chosen.value:
            return printed.READERS
        is_main = threading.current_thread() is threading.main_thread() and self._recorder.is_here
        return printed.MAIN if is_main else printed.BESIDE

    def _start_program(self, original: Function, *args: Any, **kwargs: Any) -> Any:
        self._expect_strays()
        return original(*args, **kwargs)

    def _print_op(self, original: Function, *args: Any, **kwargs: Any) -> Any:
        """These ops write to descriptor 2, which otherwise has only TensorFlow's own logs."""
        if str(kwargs.get("output_stream")).startswith("file://"):
            return original(*args, **kwargs)
        self._expect_strays()
        if 2 not in self._diverted:
            os.dup2(self._stray_sink.fileno(), 2)
        return original(*args, **kwargs)

    def _expect_strays(self) -> None:
        self._take_strays()
        self._stray_place = scripts_line() or self._stray_place

    def _take_strays(self) -> None:
        while self._lane() == printed.MAIN:
            data = self._strays.read(_BLOCK)
            if not data:
                return
            self._show(1, data)
            text = _TENSORFLOWS_LOG.sub("", self._decoder.decode(data))
            self._lines.add(printed.MAIN, self._recorder.steps, printed.UNKNOWN, self._stray_place, text)
