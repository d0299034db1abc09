"""Checks of callback arguments. Each error names the argument and the value."""

import numbers
import os
from typing import Any


def whole_number(name: str, value: Any, minimum: int = 0) -> int:
    is_whole = isinstance(value, numbers.Real) and float(value).is_integer()
    if not is_whole or value < minimum:
        raise ValueError(
            f"Expected {name} to be a whole number from {minimum} up, received {name}={value!r}."
        )
    return int(value)


def frequency(name: str, value: Any) -> int:
    """Old scripts also switch things off with None."""
    return whole_number(name, 0 if value is None else value)


def update_frequency(value: Any, minimum: int) -> int | str:
    if value == "epoch":
        return "epoch"
    if isinstance(value, str) and value != "batch":
        raise ValueError(
            f"Expected update_freq to be 'epoch', 'batch' or a number, received update_freq={value!r}."
        )
    return 1 if value == "batch" else whole_number("update_freq", value, minimum)


def folder(name: str, value: Any) -> str:
    if not isinstance(value, str | os.PathLike):
        raise ValueError(f"Expected {name} to be a path, received {name}={value!r}.")
    return os.fspath(value) or "."


def batch_range(value: Any) -> range:
    """The batches, counted from 1, that `profile_batch` names: one, `(start, stop)` or `"start,stop"`."""
    problem = ValueError(
        "Expected profile_batch to be a batch number, or a (start, stop) pair with 0 <= start <= stop, "
        f"received profile_batch={value!r}."
    )
    try:
        parts = [int(part) for part in value.split(",")] if isinstance(value, str) else value
        ends = [
            frequency("profile_batch", end) for end in (parts if isinstance(parts, tuple | list) else [parts])
        ]
    except ValueError:
        raise problem from None
    if len(ends) not in (1, 2) or ends[0] > ends[-1]:
        raise problem
    return range(max(ends[0], 1), ends[-1] + 1)
