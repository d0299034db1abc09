"""Printed tensors and variables. Where A's has no values, only its shape and its dtype are results."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_SHAPE = r"(?P<shape>\([\w?, ]*\)|<unknown>|None)"
_DTYPE = r"(?:tf\.)?(?P<dtype>\w+?)(?:_ref)?"
# A text among the values may hold any bracket.
_VALUES = r"""(?P<values>(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|[^<>'"])*?)"""
_FORMS = [
    (kind, re.compile(pattern))
    for kind, pattern in (
        ("tensor", rf'\bTensor\("[^"]*"(?:, shape={_SHAPE})?, dtype={_DTYPE}(?:, device=[^()\s]+)?\)'),
        ("tensor", rf"<tf\.Tensor '[^']*' shape={_SHAPE} dtype={_DTYPE}>"),
        ("tensor", rf"\bTensorSpec\(shape={_SHAPE}, dtype={_DTYPE}, name=(?:None|'[^']*')\)"),
        ("tensor", rf"<KerasTensor:? shape={_SHAPE},? dtype={_DTYPE}[, ][^<>]*>"),
        ("tensor", rf"\btf\.Tensor\({_VALUES}, +shape={_SHAPE}, dtype={_DTYPE}\)"),
        ("tensor", rf"<tf\.Tensor: (?:id=\d+, )?shape={_SHAPE}, dtype={_DTYPE}, numpy={_VALUES}>"),
        ("variable", rf"<tf\.Variable '[^']*' shape={_SHAPE} dtype={_DTYPE}(?:, numpy={_VALUES})?>"),
        ("variable", rf"<Variable path=[^<>,]*, shape={_SHAPE}, dtype={_DTYPE}(?:, value={_VALUES})?>"),
    )
]
_START_OF_VALUES = re.compile(r"\btf\.Tensor\(|<tf\.Tensor: |<tf\.Variable '|<Variable path=")


class _Mention(NamedTuple):
    start: int
    end: int
    has_values: bool
    words: str


def _mentions(line: str) -> Iterator[_Mention]:
    found = [(match, kind) for kind, form in _FORMS for match in form.finditer(line)]
    end = 0
    for match, kind in sorted(found, key=lambda each: each[0].start()):
        if match.start() >= end:  # and not within another's values
            end, shape = match.end(), match["shape"] or ""
            shape = shape.replace("?", "None") if shape.startswith("(") else "unknown"
            words = f"<{match['dtype']} {kind} of shape {shape}>"
            yield _Mention(match.start(), end, match.groupdict().get("values") is not None, words)


def describes(line: str) -> bool:
    """Whether the line has a tensor or a variable without its values."""
    return "dtype=" in line and not all(mention.has_values for mention in _mentions(line))


def is_unfinished(line: str) -> bool:
    """Whether the values of a tensor or a variable go on in the next line."""
    end = max((mention.end for mention in _mentions(line)), default=0)
    return _START_OF_VALUES.search(line, end) is not None


def without_names(a: str, b: str) -> tuple[str, str]:
    """Each that A only describes, and B's in the same position, as its kind, its dtype and its shape."""
    pairs = list(zip(_mentions(a), _mentions(b), strict=False))
    for in_a, in_b in reversed(pairs):
        if not in_a.has_values:
            a = a[: in_a.start] + in_a.words + a[in_a.end :]
            b = b[: in_b.start] + in_b.words + b[in_b.end :]
    return a, b
