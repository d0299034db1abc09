"""Runs each measurement in a process that has imported TensorFlow and done nothing else."""

import multiprocessing
import os
import resource
import statistics
import tempfile
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
REPEATS = int(os.environ.get("REPEATS", "3"))
_context = multiprocessing.get_context("forkserver")
_context.set_forkserver_preload(["tensorflow", "tf_keras", "keras"])


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float

    def __sub__(self, other: "Cost") -> "Cost":
        return Cost(self.seconds - other.seconds, self.megabytes - other.megabytes)

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def _quietly(function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    import tensorflow as tf

    from compat_callbacks import LoggingWarning

    tf.get_logger().setLevel("ERROR")
    warnings.simplefilter("ignore")
    # A callback that gave up would look cheap.
    warnings.simplefilter("error", LoggingWarning)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        return function(*arguments)


def in_fresh_process(function: Callable[..., Any], *arguments: Any) -> Any:
    with _context.Pool(1) as pool:
        return pool.apply(_quietly, (function, arguments))


def timed(action: Callable[[], object]) -> Cost:
    start = time.perf_counter()
    action()
    return Cost(time.perf_counter() - start, peak_megabytes())


def median_costs(function: Callable[..., Cost], variants: list[tuple[Any, ...]]) -> list[Cost]:
    """The variants take turns, so that a change in the machine's load reaches them all."""
    rounds = [[in_fresh_process(function, *variant) for variant in variants] for _ in range(REPEATS)]
    return [
        Cost(statistics.median(c.seconds for c in costs), statistics.median(c.megabytes for c in costs))
        for costs in zip(*rounds, strict=True)
    ]


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(*cells: str) -> None:
    print()
    print_row(*cells)
    print_row(*["---"] * len(cells))
