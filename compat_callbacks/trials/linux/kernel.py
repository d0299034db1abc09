"""System calls that Python has no function for, and what differs between processors."""

import ctypes
import functools
import os
import platform
from dataclasses import dataclass

import system_calls

SET_PARENT_DEATH_SIGNAL, SET_NO_NEW_PRIVILEGES = 1, 38


@dataclass(frozen=True)
class Processor:
    """All but the first two are places in the list of registers that ptrace gives."""

    audit_number: int
    call_length: int  # of the instruction that makes a system call
    arguments: tuple[int, ...]
    number: int  # of the call that has begun
    next_number: int  # of a call that is about to
    result: int
    stack: int
    counter: int
    register_count: int


PROCESSORS = {
    "x86_64": Processor(0xC000003E, 2, (14, 13, 12, 7, 9, 8), 15, 10, 10, 19, 16, 27),
    "aarch64": Processor(0xC00000B7, 4, (0, 1, 2, 3, 4, 5), 8, 8, 0, 31, 32, 34),
}


@functools.cache
def processor() -> Processor:
    return PROCESSORS[platform.machine()]


@functools.cache
def numbers() -> dict[str, int]:
    """Of the system calls that this processor has."""
    return system_calls.syscalls().load_arch_table(platform.machine().replace("aarch64", "arm64"))


@functools.cache
def _syscall() -> "ctypes._NamedFuncPointer":
    function = ctypes.CDLL(None, use_errno=True).syscall
    function.restype, function.argtypes = ctypes.c_long, [ctypes.c_long] * 6
    return function


def call(name: str, first: int = 0, second: int = 0, third: int = 0, fourth: int = 0) -> int:
    result: int = _syscall()(numbers()[name], first, second, third, fourth, 0)
    if result == -1:
        raise OSError(ctypes.get_errno(), f"{name}: {os.strerror(ctypes.get_errno())}")
    return result


def call_with(name: str, *arguments: int | bytes) -> int:
    """Bytes are passed by their address."""
    held = [ctypes.create_string_buffer(each) if isinstance(each, bytes) else each for each in arguments]
    return call(name, *(each if isinstance(each, int) else ctypes.addressof(each) for each in held))
