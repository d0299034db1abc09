"""Checks of callback arguments. Each error names the argument and the value."""

import numbers
import os
from typing import Any


def refusal(name: str, value: Any, demand: str) -> ValueError:
    return ValueError(f"Expected {name} to {demand}, received {name}={value!r}.")


def whole_number(name: str, value: Any, minimum: int = 0) -> int:
    is_whole = isinstance(value, numbers.Real) and float(value).is_integer()
    if not is_whole or value < minimum:
        raise refusal(name, value, f"be a whole number from {minimum} up")
    return int(value)


def frequency(name: str, value: Any) -> int:
    """Old scripts also switch things off with None."""
    return whole_number(name, 0 if value is None else value)


def count(name: str, value: Any) -> int | None:
    return None if value is None else whole_number(name, value, 1)


def update_frequency(value: Any, minimum: int) -> int | str:
    if value == "epoch":
        return "epoch"
    if isinstance(value, str) and value != "batch":
        raise refusal("update_freq", value, "be 'epoch', 'batch' or a number")
    return 1 if value == "batch" else whole_number("update_freq", value, minimum)


def step_rate(name: str, value: Any, *words: str) -> int | str:
    """A number of steps, or one of `words`."""
    if isinstance(value, str) and value in words:
        return value
    if isinstance(value, str | bool):
        raise refusal(name, value, f"be {', '.join(map(repr, words))} or a number of steps")
    return whole_number(name, value, 1)


def folder(name: str, value: Any) -> str:
    if not isinstance(value, str | os.PathLike):
        raise refusal(name, value, "be a path")
    return os.fspath(value) or "."


def batch_range(value: Any) -> range:
    """The batches, counted from 1, that `profile_batch` names: one, `(start, stop)` or `"start,stop"`."""
    problem = refusal(
        "profile_batch", value, "be a batch number, or a (start, stop) pair with 0 <= start <= stop"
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
