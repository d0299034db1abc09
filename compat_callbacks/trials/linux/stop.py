"""A thread that has stopped at a system call: its arguments, its memory and its result."""

import ctypes
import os
import struct
from collections.abc import Generator

from . import kernel

_GET_REGISTERS, _SET_REGISTERS, _GET_SIGNAL_MASK, _SET_SIGNAL_MASK = 0x4204, 0x4205, 0x420A, 0x420B
_GENERAL_REGISTERS = 1
_RED_ZONE, _USUAL_PATH, _LONGEST_PATH = 128, 256, 4096

# Code that handles a call. At each `yield` the thread runs until a call of it begins or ends.
Steps = Generator[None, None, None]


class RefusalError(Exception):
    """What the script tried, which cannot be kept private."""


class Stop:
    def __init__(self, thread: int) -> None:
        self.thread, self._processor = thread, kernel.processor()
        self._registers = (ctypes.c_int64 * self._processor.register_count)()
        self._vector = (ctypes.c_uint64 * 2)(
            ctypes.addressof(self._registers), ctypes.sizeof(self._registers)
        )
        self._transfer(_GET_REGISTERS)
        self.number: int = self._registers[self._processor.number]
        self.arguments: list[int] = [self._registers[place] for place in self._processor.arguments]
        self._free_below = self._registers[self._processor.stack] - _RED_ZONE
        self._changed: list[int] = []
        self._error = 0

    def integer(self, place: int) -> int:
        """An argument of C's type `int`, whose register may hold anything in its upper half."""
        return ctypes.c_int32(self.arguments[place]).value

    def text(self, place: int) -> str:
        for count in (_USUAL_PATH, _LONGEST_PATH):
            text, end, _ = self.read(self.arguments[place], count).partition(b"\0")
            if end:
                break
        return os.fsdecode(text)

    def link(self, descriptor: int | None) -> str:
        """The kernel's link to an open file, or to the working folder."""
        return f"/proc/{self.thread}/" + ("cwd" if descriptor is None else f"fd/{descriptor}")

    def read(self, address: int, count: int) -> bytes:
        memory = os.open(f"/proc/{self.thread}/mem", os.O_RDONLY)
        try:
            return os.pread(memory, count, address)
        except OSError:  # a bad address, for which the call itself fails
            return b""
        finally:
            os.close(memory)

    def write(self, address: int, content: bytes) -> None:
        with open(f"/proc/{self.thread}/mem", "r+b") as memory:
            memory.seek(address)
            memory.write(content)

    def change(self, place: int, value: int | bytes) -> None:
        """Gives the call another argument. Bytes go below the thread's stack."""
        if isinstance(value, bytes):
            self._free_below = (self._free_below - len(value) - 1) & ~15
            self.write(self._free_below, value + b"\0")
            value = self._free_below
        self._registers[self._processor.arguments[place]] = value
        self._changed.append(place)

    def fail(self, path_place: int, error: int) -> None:
        self.change(path_place, 0)
        self._error = error

    @property
    def is_changed(self) -> bool:
        return bool(self._changed)

    def run(self) -> Steps:
        """Makes the call. Its caller relies on finding the arguments as they were."""
        if self._changed:
            self._transfer(_SET_REGISTERS)
        yield
        self._transfer(_GET_REGISTERS)
        if self._changed:
            result = -self._error or self.result
            for place in self._changed:
                self._registers[self._processor.arguments[place]] = self.arguments[place]
            self.result = result

    @property
    def result(self) -> int:
        return int(self._registers[self._processor.result])

    @result.setter
    def result(self, value: int) -> None:
        self._registers[self._processor.result] = value
        self._transfer(_SET_REGISTERS)

    def also_call(self, name: str, *arguments: int) -> Generator[None, None, int]:
        """After `run`: has the thread make one more call, during which its signals wait."""
        before, mask = bytes(self._registers), ctypes.c_uint64()
        kernel.call("ptrace", _GET_SIGNAL_MASK, self.thread, 8, ctypes.addressof(mask))
        kernel.call_with("ptrace", _SET_SIGNAL_MASK, self.thread, 8, struct.pack("q", -1))
        self._registers[self._processor.counter] -= self._processor.call_length
        self._registers[self._processor.next_number] = kernel.numbers()[name]
        for place, value in zip(self._processor.arguments, arguments, strict=False):
            self._registers[place] = value
        self._transfer(_SET_REGISTERS)
        yield
        yield
        self._transfer(_GET_REGISTERS)
        result = self.result
        ctypes.memmove(self._registers, before, len(before))
        self._transfer(_SET_REGISTERS)
        kernel.call("ptrace", _SET_SIGNAL_MASK, self.thread, 8, ctypes.addressof(mask))
        return result

    def _transfer(self, request: int) -> None:
        kernel.call("ptrace", request, self.thread, _GENERAL_REGISTERS, ctypes.addressof(self._vector))
