"""Follows a process and all that it starts, and hands each system call that stops to its handler."""

import contextlib
import os
import signal
from collections.abc import Callable

from . import kernel
from .stop import RefusalError, Steps, Stop

_GO_ON, _GO_TO_NEXT_CALL, _SEIZE, _LISTEN = 7, 24, 0x4206, 0x4208
_EXEC_EVENT, _SECCOMP_EVENT, _STOP_EVENT = 4, 7, 128
# Mark the stops at calls; follow fork, vfork, clone and exec; stop for seccomp; kill all if the tracer ends.
_OPTIONS = 0x1 | 0x2 | 0x4 | 0x8 | 0x10 | 0x80 | 0x100000
_AT_CALL, _ALL_THREADS = signal.SIGTRAP | 0x80, 0x40000000


def seize(process: int) -> None:
    kernel.call("ptrace", _SEIZE, process, 0, _OPTIONS)


class Tracer:
    def __init__(self, handle: Callable[[Stop], Steps]) -> None:
        self._handle = handle
        self._threads: set[int] = set()
        self._unfinished: dict[int, Steps] = {}

    def follow(self, process: int) -> int:
        """Gives its exit code. Whatever it leaves running is ended."""
        self._threads.add(process)
        try:
            while True:
                thread, status = os.waitpid(-1, _ALL_THREADS)
                if os.WIFSTOPPED(status):
                    self._threads.add(thread)
                    self._on_stop(thread, os.WSTOPSIG(status), status >> 16)
                    continue
                self._threads.discard(thread)
                self._unfinished.pop(thread, None)
                if os.waitstatus_to_exitcode(status) == -signal.SIGSYS:
                    raise RefusalError("run a 32-bit program, whose writes cannot be followed")
                if thread == process:
                    return os.waitstatus_to_exitcode(status)
        finally:
            self._end_all()

    def _on_stop(self, thread: int, number: int, event: int) -> None:
        try:
            if event == _STOP_EVENT and number != signal.SIGTRAP:
                kernel.call("ptrace", _LISTEN, thread)  # it stays stopped, as it would untraced
                return
            if event == _EXEC_EVENT:
                self._unfinished.pop(thread, None)
            elif event == _SECCOMP_EVENT and thread not in self._unfinished:
                self._advance(thread, self._handle(Stop(thread)))
            elif number == _AT_CALL:
                self._advance(thread, self._unfinished.pop(thread))
            request = _GO_TO_NEXT_CALL if thread in self._unfinished else _GO_ON
            kernel.call("ptrace", request, thread, 0, 0 if event or number == _AT_CALL else number)
        except OSError as error:
            if _is_stopped(thread):  # or else it was killed meanwhile
                raise RefusalError(f"do something that could not be kept private ({error})") from error

    def _advance(self, thread: int, steps: Steps) -> None:
        for _ in steps:
            self._unfinished[thread] = steps
            return

    def _end_all(self) -> None:
        """And waits, so that nothing writes to the scratch folder any more."""
        with contextlib.suppress(ChildProcessError):  # none is left
            while True:
                for thread in self._threads:
                    with contextlib.suppress(ProcessLookupError):  # it has ended by itself
                        os.kill(thread, signal.SIGKILL)
                thread, status = os.waitpid(-1, _ALL_THREADS)
                self._threads = {thread} if os.WIFSTOPPED(status) else set()


def _is_stopped(thread: int) -> bool:
    try:
        Stop(thread)
    except ProcessLookupError:
        return False
    return True
