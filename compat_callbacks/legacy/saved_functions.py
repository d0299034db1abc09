"""The functions of saved `Lambda` layers, which a file holds as the bytecode of the Python that saved it."""

import base64
import binascii
import re
import struct
from collections.abc import Mapping
from types import CellType, FunctionType
from typing import Any

from ..internals.patching import Function
from ..internals.private import is_keras_module
from ..old_apis import idioms
from .errors import explain


def load_function(
    func_load: Function, code: Any, defaults: Any = None, closure: Any = None, globs: Any = None
) -> Function:
    """Replaces Keras's `func_load`. `globs` includes the custom objects."""
    if isinstance(code, tuple | list):
        code, defaults, closure = code
    defaults = None if defaults is None else tuple(defaults)
    if given := _given_function(_marshalled(code), globs or {}):
        if len(closure or ()) != len(given.__code__.co_freevars):
            return given
        cells = tuple(map(CellType, closure or ()))
        return FunctionType(given.__code__, given.__globals__, None, defaults or given.__defaults__, cells)
    try:
        return func_load(code, defaults, closure, globs)
    except (EOFError, SystemError, TypeError, ValueError) as error:
        raise ValueError(
            explain(
                "This model has a `Lambda` layer that another version of Python saved as bytecode",
                "Pass its function in `custom_objects`, under the name in its `def`. Or build the model "
                "again in code, and call `load_weights` on the file.",
                idioms.LAMBDA_BYTECODE,
            )
        ) from error


def _marshalled(code: str) -> bytes:
    """Before Keras 2.1.2, the bytes were not in Base64."""
    try:
        return base64.b64decode(code.replace("\n", "").encode("raw_unicode_escape"), validate=True)
    except binascii.Error:
        return code.encode("raw_unicode_escape")


def _given_function(code: bytes, names: Mapping[str, Any]) -> FunctionType | None:
    functions = {
        name: value
        for name, value in names.items()
        if isinstance(value, FunctionType) and not is_keras_module(str(value.__module__))
    }
    by_own_name = {f.__name__: f for f in functions.values() if f.__name__.isidentifier()}
    return next((f for name, f in (by_own_name | functions).items() if _is_named(code, name)), None)


def _is_named(code: bytes, name: str) -> bool:
    """Up to Python 3.10, marshalled code ends with its name, its first line and its table of lines."""
    text = name.encode()
    lengths = (
        b"[zZ\xfa\xda]" + re.escape(bytes([len(text) % 256])),
        b"t" + re.escape(struct.pack("<i", len(text))),
    )
    pattern = b"(?s)(?:%b|%b)%b.{4}(.)(.{4})" % (*lengths, re.escape(text))
    return any(
        len(code) - found.end() == (0 if found[1] == b"r" else struct.unpack("<i", found[2])[0])
        for found in re.finditer(pattern, code)
    )
