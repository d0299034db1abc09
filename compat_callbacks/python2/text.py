"""Python 2's `str` was both text and bytes. Here it is text, and a byte that is not has a surrogate."""

import builtins
import codecs
from typing import Any

ESCAPE = "surrogateescape"
_FIRST_SURROGATE = 0xDC00
_OF_BYTES = ("base64", "hex", "zlib", "bz2")

basestring = (str, bytes)


def to_bytes(value: Any) -> Any:
    """A string's bytes, or those of each in a list, for a library that takes no text."""
    if isinstance(value, list | tuple):
        return list(map(to_bytes, value))
    return value.encode("utf-8", ESCAPE) if isinstance(value, str) else value


def decode(value: str | bytes, encoding: str = "utf-8", errors: str = "strict") -> Any:
    codec = codecs.lookup(encoding.replace("string", "unicode")).name
    if codec in _OF_BYTES:
        return codecs.decode(to_bytes(value), codec)
    return to_bytes(value).decode(codec, errors)


def encode(value: str | bytes, encoding: str = "utf-8", errors: str = "strict") -> str:
    codec = codecs.lookup(encoding.replace("string", "unicode")).name
    if codec in _OF_BYTES:
        return codecs.encode(to_bytes(value), codec).decode()
    text = to_bytes(value).decode("utf-8", ESCAPE)
    return text if codec == "utf-8" else text.encode(codec, errors).decode("utf-8", ESCAPE)


def unicode(value: Any = "", encoding: str = "utf-8", errors: str = "strict") -> str:
    """Text, which is decoded if it comes as a string."""
    if isinstance(value, str | bytes):
        return decode(value, encoding, errors)
    return value.__unicode__() if hasattr(value, "__unicode__") else str(value)


def ord(character: Any) -> int:
    """Also takes an item of bytes, which is a number now."""
    if isinstance(character, int):
        return character
    number = builtins.ord(character)
    return number - _FIRST_SURROGATE if 0x80 <= number - _FIRST_SURROGATE <= 0xFF else number


def maketrans(old: str, new: str) -> dict[int, int]:
    """`string.maketrans`."""
    return str.maketrans(old, new)
