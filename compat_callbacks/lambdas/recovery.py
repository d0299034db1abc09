"""From what Keras saved of a function, `[code, defaults, closure]`, to its formula."""

import ast
import base64
import re
from collections.abc import Mapping
from typing import Any

from ..old_apis.recorded import TENSORFLOW
from . import instructions, vocabulary
from .decompiling import formula_of, literal
from .errors import UnreadableError
from .formulas import Formula
from .unmarshalling import Code, read_code

_MOST_CHARACTERS = 1 << 20


def _parts(saved: Any) -> tuple[Code, Any, Any]:
    if isinstance(saved, dict):  # tf.keras marks tuples
        saved = saved.get("items")
    text, defaults, closure = (
        saved if isinstance(saved, list | tuple) and len(saved) == 3 else (saved, (), ())
    )
    if not isinstance(text, str) or len(text) > _MOST_CHARACTERS:
        raise UnreadableError("is not Python's bytecode, or is too long")
    try:
        # Keras before 2.1.3 saved the bytes as characters.
        data = text.encode("raw_unicode_escape") if "\0" in text else base64.b64decode(text)
    except ValueError as error:
        raise UnreadableError("is damaged") from error
    return read_code(data), defaults or (), closure or ()


def name_of(saved: Any) -> str:
    """What the function was called: `<lambda>`, or the name in its `def`."""
    return _parts(saved)[0].name


def is_this_pythons(saved: Any) -> bool:
    return instructions.is_this_pythons(_parts(saved)[0])


def recover(saved: Any, known: Mapping[str, Any], is_tensorflow_2: bool = False) -> str:
    """The formula. `known` has the old script's globals, of which only plain data and modules are used."""
    code, defaults, closure = _parts(saved)
    if code.file.endswith("tensorflow_backend.py") and f"K.{code.name}" in vocabulary.NAMES:
        text = _call_of_backend(code, defaults)
    else:
        text = formula_of(code, defaults, closure, known)
        # A name that TensorFlow 2 lacks shows that the script's `tf` was `tensorflow.compat.v1`.
        if is_tensorflow_2 and not _lacks_a_name(later := formula_of(code, defaults, closure, known, "tf2")):
            text = later
    Formula(text)
    return text


def _lacks_a_name(text: str) -> bool:
    return any(
        f"tf.{name}" in vocabulary.NAMES and not TENSORFLOW.offers(name)
        for name in re.findall(r"\btf2\.([\w.]+)", text)
    )


def _call_of_backend(code: Code, defaults: Any) -> str:
    """`Lambda(K.mean)` saved Keras's own code."""
    first, *others = code.variables[: code.argument_count] or ("x",)
    values = [f"={ast.unparse(literal(value))}" for value in defaults]
    padded = [""] * (len(others) - len(values)) + values
    signature = ", ".join([first, *map(str.__add__, others, padded)])
    return f"lambda {signature}: K.{code.name}({', '.join([first, *(f'{name}={name}' for name in others)])})"
