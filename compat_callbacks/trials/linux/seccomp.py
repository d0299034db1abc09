"""Tells the kernel which system calls stop for the tracer. All others run at full speed."""

import ctypes
import errno
import os
import struct
from collections.abc import Iterable

from . import kernel

# Hollow files get these descriptors, so that reads of other files need not stop. `select` takes no higher.
WATCHED_DESCRIPTORS = range(960, 1024)
SET_FILE_FLAGS = (0x40086602, 0x401C5820)  # the `ioctl`s of `chattr`
EMPTY_PATH = 0x1000
MORE_THAN_READING = os.O_ACCMODE | os.O_CREAT | os.O_TRUNC
# Given as the folder of an absolute path, which needs none, it lets a call that only reads go without a stop.
UNTRACED = -77_777
# Where a call has a second descriptor to read from.
SOURCE_ARGUMENT = {"mmap": 4, "sendfile": 1, "ioctl": 2}
# A call that is newer than this, or that hides its paths, seems not to exist. Programs then use older ones.
_NEWEST_KNOWN, _HIDING_PATHS = "fchmodat2", ("io_uring_setup", "openat2")
# The C library's `fstat`.
_FLAGS_ARGUMENT = {"newfstatat": 3, "statx": 2}

_LOAD, _IF_EQUAL, _IF_ABOVE, _IF_ANY_BIT, _RETURN = 0x20, 0x15, 0x25, 0x45, 0x06
_ALLOW, _TRACE, _FAIL, _KILL = 0x7FFF0000, 0x7FF00000, 0x00050000, 0x80000000
_NUMBER, _PROCESSOR, _ARGUMENTS = 0, 4, 16
_SET_FILTER = 1

Code = list[tuple[int, int, int, int]]


def stop_at(names: Iterable[str]) -> None:
    code = b"".join(struct.pack("HBBI", *instruction) for instruction in _filter(names))
    buffer = ctypes.create_string_buffer(code)
    kernel.call_with("seccomp", _SET_FILTER, 0, struct.pack("HP", len(code) // 8, ctypes.addressof(buffer)))


def _filter(names: Iterable[str]) -> Code:
    numbers, missing = kernel.numbers(), _return(_FAIL | errno.ENOSYS)
    code = [*_load(_PROCESSOR), (_IF_EQUAL, 1, 0, kernel.processor().audit_number), *_return(_KILL)]
    code += [*_load(_NUMBER), *_if(_IF_ABOVE, numbers[_NEWEST_KNOWN], missing)]

    def for_call(name: str, then: Code) -> Code:
        return [*_load(_NUMBER), *_if(_IF_EQUAL, numbers[name], then)] if name in numbers else []

    for name in _HIDING_PATHS:
        code += for_call(name, missing)
    for name, place in _FLAGS_ARGUMENT.items():
        code += for_call(name, [*_argument(place), *_if(_IF_ANY_BIT, EMPTY_PATH, _return(_ALLOW))])
    untraced = UNTRACED & 0xFFFFFFFF
    unless_it_writes = [*_argument(2), (_IF_ANY_BIT, 1, 0, MORE_THAN_READING), *_return(_ALLOW)]
    for name, then in (("newfstatat", _return(_ALLOW)), ("openat", unless_it_writes)):
        code += for_call(name, [*_argument(0), *_if(_IF_EQUAL, untraced, then)])
    for request in SET_FILE_FLAGS:
        code += for_call("ioctl", [*_argument(1), *_if(_IF_EQUAL, request, _return(_TRACE))])
    for name, place in SOURCE_ARGUMENT.items():
        code += for_call(name, _trace_if_watched(place))
    for name in names:
        code += for_call(name, _return(_TRACE))
    return [*code, *_trace_if_watched(0), *_return(_ALLOW)]


def _trace_if_watched(place: int) -> Code:
    unless_above = [(_IF_ABOVE, 1, 0, WATCHED_DESCRIPTORS[-1]), *_return(_TRACE)]
    return [*_argument(place), *_if(_IF_ABOVE, WATCHED_DESCRIPTORS[0] - 1, unless_above)]


def _if(test: int, value: int, then: Code) -> Code:
    return [(test, 0, len(then), value), *then]


def _load(offset: int) -> Code:
    return [(_LOAD, 0, 0, offset)]


def _argument(place: int) -> Code:
    return _load(_ARGUMENTS + 8 * place)


def _return(action: int) -> Code:
    return [(_RETURN, 0, 0, action)]
