"""Pickles of Python 2 and 3, and joblib's. Each class or function in one becomes a note of how it is used."""

import io
import pickle
import pickletools
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np

from .contents import Array, Instance, Unread, require_small

_FEWEST_OPCODES = 50
_PLAIN = (str, bytes, bytearray, int, float, complex, type(None))


def is_pickle(head: bytes) -> bool:
    """Protocols 0 and 1 have no signature, but text does not read as opcodes for long."""
    if head[:1] == b"\x80" and head[1:2] in (b"\2", b"\3", b"\4", b"\5"):
        return True
    if not head.startswith((b"(dp", b"(lp", b"((", b"(", b"c", b"}q", b"]q")):
        return False
    try:
        for count, (opcode, _, _) in enumerate(pickletools.genops(head)):
            if count >= _FEWEST_OPCODES or (opcode.name == "STOP" and count > 2):
                return True
    except ValueError:
        return head.startswith((b"cnumpy", b"ccopy_reg\n", b"(dp0\n", b"(lp0\n", b"(dp1\n", b"(lp1\n"))
    return False


class _Use:
    """What a pickle does with a name: it calls it, and gives the result a state, items or elements."""

    module = name = ""
    arguments: tuple[Any, ...]
    state: Any
    entries: list[tuple[Any, Any]]
    elements: list[Any]

    def __new__(cls, *arguments: Any, **keywords: Any) -> "_Use":
        use = super().__new__(cls)
        use.arguments, use.state, use.entries, use.elements = arguments, None, list(keywords.items()), []
        return use

    def __setstate__(self, state: Any) -> None:
        self.state = state

    def __setitem__(self, key: Any, value: Any) -> None:
        self.entries.append((key, value))

    def extend(self, elements: list[Any]) -> None:
        self.elements += elements

    def append(self, element: Any) -> None:
        self.elements.append(element)


class _Unpickler(pickle.Unpickler):
    def __init__(self, file: io.BufferedReader) -> None:
        # Without `peek` nothing is read ahead, and joblib's raw arrays can be taken from between opcodes.
        source: Any = SimpleNamespace(read=file.read, readline=file.readline, readinto=file.readinto)
        super().__init__(source, encoding="latin-1")
        self._file = file

    def find_class(self, module: str, name: str) -> Any:
        members: dict[str, Any] = {"module": module, "name": name}
        if name == "NumpyArrayWrapper":
            members["__setstate__"] = lambda use, state: _Use.__setstate__(use, self._raw_array(state))
        return type("Use", (_Use,), members)

    def _raw_array(self, state: dict[str, Any]) -> Any:
        dtype, shape = _dtype(state["dtype"]), state["shape"]
        if dtype.hasobject:
            return _Unpickler(self._file).load()
        if state.get("numpy_array_alignment_bytes"):
            self._file.read(self._file.read(1)[0])
        data = self._file.read(int(np.prod(shape)) * dtype.itemsize)
        return Array.of(np.frombuffer(data, dtype).reshape(shape, order=state["order"]))


def read(path: Path, start: int = 0) -> Any:
    """Several pickles in a row give a list."""
    require_small(path)
    with path.open("rb") as file:
        file.seek(start)
        found = [_Values().of(_Unpickler(file).load()) for _ in iter(lambda: file.peek(1), b"")]
    return found[0] if len(found) == 1 else found


def _bytes(data: Any) -> bytes:
    if isinstance(data, _Use):  # `_codecs.encode`, `bytes` or `bytearray`
        return _bytes(data.arguments[0]) if data.arguments else b""
    return data.encode("latin-1") if isinstance(data, str) else bytes(memoryview(data))


def _dtype(use: _Use) -> np.dtype:
    _, order, _, names, members, size, *rest = use.state
    if names:
        formats, offsets = [_dtype(members[name][0]) for name in names], [members[name][1] for name in names]
        return np.dtype({"names": names, "formats": formats, "offsets": offsets, "itemsize": size})
    code = use.arguments[0]
    if code[0] in "Mm":
        code += f"[{_bytes(rest[-1][1][0]).decode()}]"
    return np.dtype("O" if code[0] == "O" else code).newbyteorder(order)


class _Values:
    """Turns the notes into dicts, lists, arrays and instances."""

    def __init__(self) -> None:
        self._known: dict[int, tuple[Any, Any]] = {}

    def of(self, found: Any) -> Any:
        if isinstance(found, (*_PLAIN, Array)):
            return found
        if id(found) not in self._known:
            self._known[id(found)] = found, "the object that holds this"
            self._known[id(found)] = found, self._new(found)
        return self._known[id(found)][1]

    def _new(self, found: Any) -> Any:
        if isinstance(found, dict):
            return {self._key(key): self.of(value) for key, value in found.items()}
        if isinstance(found, set | frozenset):
            return dict.fromkeys(map(self._key, found))
        if isinstance(found, list | tuple):
            return [self.of(value) for value in found]
        if isinstance(found, type):
            return f"the class or function {vars(found)['name']}"
        return self._used(found)

    def _key(self, key: Any) -> Any:
        value = self.of(key)
        return value if isinstance(value, _PLAIN) else repr(value)

    def _used(self, use: _Use) -> Any:
        module, name, arguments = use.module, use.name, use.arguments
        if name in ("_reconstructor", "__newobj__"):
            module, name, arguments = arguments[0].module, arguments[0].name, arguments[2:]
            arguments = tuple(argument for argument in arguments if argument is not None)
        package = module.partition(".")[0]
        if package == "numpy" and (value := self._of_numpy(use)) is not None:
            return value
        if name == "NumpyArrayWrapper":
            return self.of(use.state)
        if name in ("encode", "bytes", "bytearray") and package in ("_codecs", "builtins", "__builtin__"):
            return _bytes(use)
        if name in ("set", "frozenset"):
            return self.of(set(*arguments))
        if package == "collections" and name in ("OrderedDict", "defaultdict", "Counter"):
            return self.of({**dict(*arguments[: name != "defaultdict"]), **dict(use.entries)})
        if name in ("_unpickle_model", "deserialize_model_from_bytecode") or (
            isinstance(use.state, dict) and "model_config" in use.state
        ):
            return Unread("it is a pickled Keras model")
        parts = self.of(use.state if isinstance(use.state, dict) else {"state": use.state})
        others = {"arguments": arguments, "items": dict(use.entries), "elements": use.elements}
        return Instance(module, name, {**parts, **{f"({k})": self.of(v) for k, v in others.items() if v}})

    def _of_numpy(self, use: _Use) -> Any:
        if use.name == "dtype":
            return str(_dtype(use))
        if use.name == "scalar":
            return np.frombuffer(_bytes(use.arguments[1]), _dtype(use.arguments[0]))[0].item()
        if use.name == "_frombuffer" and len(use.arguments) == 4:
            data, dtype, shape, order = use.arguments
        elif use.name == "_reconstruct":
            shape, dtype, is_by_columns, data = use.state[-4:]
            order = "F" if is_by_columns else "C"
        else:
            return None
        if not isinstance(data, list):
            return Array.of(np.frombuffer(_bytes(data), _dtype(dtype)).reshape(shape, order=order))
        return Array.of(np.fromiter(map(self.of, data), object, len(data)).reshape(shape))
