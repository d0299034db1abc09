"""Reads a code object that any Python from 2.7 on has marshalled. `marshal` itself reads only its own."""

import io
import struct
from dataclasses import dataclass
from typing import Any, Literal

from .errors import UnreadableError

# The first Python that had each layout.
Layout = Literal["2.7", "3.0", "3.8", "3.11"]
_REFERENCED = 0x80
_DEEPEST = 40
_SINGLETONS = {"N": None, "T": True, "F": False, ".": ...}
_NUMBERS = {"i": "<i", "I": "<q", "g": "<d"}


@dataclass(frozen=True)
class Code:
    layout: Layout
    name: str
    file: str
    argument_count: int
    has_plain_arguments: bool
    bytecode: bytes
    constants: tuple[Any, ...]
    names: tuple[str, ...]
    # Arguments first.
    variables: tuple[str, ...]
    free_variables: tuple[str, ...]
    line_table: bytes


def read_code(data: bytes) -> Code:
    try:
        code = _Reader(data).value(0)
    except (struct.error, IndexError, TypeError, UnicodeError) as error:
        raise UnreadableError("is damaged") from error
    if not isinstance(code, Code):
        raise UnreadableError("is not Python's bytecode")
    return code


def _text(value: str | bytes) -> str:
    return value if isinstance(value, str) else str(value, "utf-8")


class _Reader:
    def __init__(self, data: bytes) -> None:
        self._data = data
        self._stream = io.BytesIO(data)
        self._referenced: list[Any] = []
        self._interned: list[bytes] = []
        # The count of whole numbers before the bytecode gives the layout away.
        self._header = next((n for n in (4, 5, 6) if data[1 + 4 * n : 2 + 4 * n] in (b"s", b"\xf3", b"t")), 0)

    def _number(self, form: str = "<i") -> Any:
        return struct.unpack(form, self._stream.read(struct.calcsize(form)))[0]

    def _length(self, form: str = "<i") -> int:
        length: int = self._number(form)
        if not 0 <= length <= len(self._data) - self._stream.tell():
            raise UnreadableError("is cut off")
        return length

    def value(self, depth: int) -> Any:
        if depth > _DEEPEST:
            raise UnreadableError("is nested too deeply")
        marker = self._number("B")
        place = len(self._referenced)
        if marker & _REFERENCED:
            self._referenced.append(None)
        value = self._value_of(chr(marker & ~_REFERENCED), depth + 1)
        if marker & _REFERENCED:
            self._referenced[place] = value
        return value

    def _value_of(self, kind: str, depth: int) -> Any:
        if kind in _SINGLETONS:
            return _SINGLETONS[kind]
        if kind in _NUMBERS:
            return self._number(_NUMBERS[kind])
        if kind in "stuaAzZ":
            data = self._stream.read(self._length("B" if kind in "zZ" else "<i"))
            if kind == "t" and self._header == 4:
                self._interned.append(data)
            return data if kind == "s" or (kind == "t" and self._header == 4) else _text(data)
        if kind == "y":
            return complex(self._number("<d"), self._number("<d"))
        if kind == ":":  # from Python 3.14
            return slice(self.value(depth), self.value(depth), self.value(depth))
        if kind == ">":
            return frozenset(self.value(depth) for _ in range(self._length()))
        if kind in "()":
            return tuple(self.value(depth) for _ in range(self._length("B" if kind == ")" else "<i")))
        if kind in "rR":
            return (self._referenced if kind == "r" else self._interned)[self._number("<I")]
        if kind == "l":
            count = self._number()
            size = sum(self._number("<H") << 15 * place for place in range(min(abs(count), _DEEPEST)))
            return size if count >= 0 else -size
        if kind == "c" and self._header:
            return self._code(depth)
        raise UnreadableError("is damaged, or holds an unusual constant")

    def _code(self, depth: int) -> Code:
        header = [self._number() for _ in range(self._header)]
        bytecode, constants, names, variables, following = (self.value(depth) for _ in range(5))
        layout: Layout = "2.7" if self._header == 4 else "3.8" if self._header == 6 else "3.0"
        if isinstance(following, bytes):
            layout = "3.11"
            free = tuple(name for name, kind in zip(variables, following, strict=False) if kind & 0x80)
            file, name, _ = (self.value(depth) for _ in range(3))
        else:
            free = following
            _, file, name = (self.value(depth) for _ in range(3))
        self._number()
        line_table = self.value(depth)
        if layout == "3.11":
            self.value(depth)
        if not (isinstance(bytecode, bytes) and isinstance(constants, tuple)):
            raise UnreadableError("is damaged")
        keyword_only = {"2.7": 0, "3.0": header[1]}.get(layout, header[2])
        return Code(
            layout=layout,
            name=_text(name),
            file=file.decode("latin-1") if isinstance(file, bytes) else _text(file),
            argument_count=header[0],
            has_plain_arguments=not keyword_only and not header[-1] & 0x2C,  # *args, **kwargs, yield
            bytecode=bytecode,
            constants=constants,
            names=tuple(map(_text, names)),
            variables=tuple(map(_text, variables)),
            free_variables=tuple(map(_text, free)),
            line_table=bytes(line_table) if isinstance(line_table, bytes) else b"",
        )
