"""Which parts of a call's result the script can see, by its bytecode. In doubt it sees all."""

from __future__ import annotations

import dis
import functools
from types import CodeType, FrameType
from typing import Container, Iterator, NamedTuple

_STORES = ("STORE_FAST", "STORE_NAME", "STORE_GLOBAL", "STORE_DEREF")
_CONSTANTS = ("LOAD_CONST", "LOAD_SMALL_INT")
_FILLERS = ("EXTENDED_ARG", "NOP", "CACHE")


class Uses(NamedTuple):
    # The positions or keys that are read, or None for all.
    parts: Container[object] | None = None
    # False if the result is given a name that nothing reads.
    is_read: bool = True

    def sees(self, part: object, length: int) -> bool:
        from_the_end = part - length if isinstance(part, int) else part
        return self.parts is None or part in self.parts or from_the_end in self.parts


def uses_in(frame: FrameType) -> Uses:
    """Of the call that `frame` is making."""
    uses = _uses(frame.f_code, frame.f_lasti)
    while uses is None and frame.f_back is not None:
        frame = frame.f_back
        uses = _uses(frame.f_code, frame.f_lasti)
    return uses or Uses()


@functools.lru_cache(None)
def _uses(code: CodeType, offset: int) -> Uses | None:
    """None if the result is returned."""
    following = [each for each in _instructions(code) if each.offset > offset]
    first = following[0]
    if first.opname == "RETURN_VALUE":
        return Uses() if code.co_name == "<lambda>" else None
    if first.opname == "POP_TOP" or (first.opname in _STORES and first.argval == "_"):
        return Uses((), is_read=False)
    if first.opname == "UNPACK_SEQUENCE":
        return _unpacked(following[1:], first.argval)
    if first.opname not in _STORES:
        key = _key_in(following)
        return Uses() if key is None else Uses({key})
    keys = list(_keys_read(code, first.argval))
    if not keys:
        return Uses(is_read=first.opname == "STORE_GLOBAL")
    return Uses() if None in keys or first.opname == "STORE_GLOBAL" else Uses(set(keys))


@functools.lru_cache(None)
def _instructions(code: CodeType) -> list[dis.Instruction]:
    return [each for each in dis.get_instructions(code) if each.opname not in _FILLERS]


def _unpacked(following: list[dis.Instruction], count: int) -> Uses:
    names: list[str] = []
    for each in following:
        if len(names) >= count:
            break
        if each.opname in _STORES:
            names.append(each.argval)
        elif each.opname.startswith("STORE_FAST_"):  # Python 3.13 joins two instructions
            names += each.argval
        else:
            return Uses()
    return Uses({position for position, name in enumerate(names[:count]) if name.strip("_")})


def _key_in(following: list[dis.Instruction]) -> object:
    """The constant by which the value on the stack, or its `history`, is indexed at once."""
    if following and following[0].opname == "LOAD_ATTR" and following[0].argval == "history":
        following = following[1:]
    if len(following) < 2 or following[0].opname not in _CONSTANTS:
        return None
    is_indexed = following[1].opname == "BINARY_SUBSCR" or following[1].argrepr == "[]"
    return following[0].argval if is_indexed and isinstance(following[0].argval, (int, str)) else None


def _keys_read(code: CodeType, name: str) -> Iterator[object]:
    """For each read of the name, its key or None."""
    instructions = _instructions(code)
    for index, each in enumerate(instructions):
        if "LOAD_" in each.opname and each.opname not in ("LOAD_ATTR", "LOAD_METHOD", *_CONSTANTS):
            names = each.argval if isinstance(each.argval, tuple) else (each.argval,)
            if name in names:
                yield _key_in(instructions[index + 1 : index + 4]) if names == (name,) else None
    for inner in code.co_consts:
        if isinstance(inner, CodeType) and name not in inner.co_varnames:
            yield from _keys_read(inner, name)
