"""Spreads the work on many files over the cores, and shows how far it is."""

import contextlib
import copyreg
import multiprocessing
import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import TypeVar

from ...internals.progress import StderrProgress
from ...old_apis.idioms import IDIOMS, Idiom

Task = TypeVar("Task")
Result = TypeVar("Result")
_FILES_PER_PROCESS = 25  # starting one takes as long as a few files


def _idiom_named(name: str) -> Idiom:
    return IDIOMS[name]


copyreg.pickle(Idiom, lambda idiom: (_idiom_named, (idiom.name,)))  # idioms are compared by identity


def _end_with_parent() -> None:
    """A worker would wait for tasks for ever, if the command were killed."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


class Workers(contextlib.ExitStack):
    def __init__(self) -> None:
        super().__init__()
        self._pool: ProcessPoolExecutor | None = None
        self._progress = StderrProgress()

    def map(self, title: str, work: Callable[[Task], Result], tasks: Sequence[Task]) -> list[Result]:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        if not self._pool and (processes := min(cores, len(tasks) // _FILES_PER_PROCESS, 32)) > 1:
            self._pool = ProcessPoolExecutor(
                processes, multiprocessing.get_context("spawn"), _end_with_parent
            )
            self.callback(self._pool.shutdown, cancel_futures=True)
        self._progress.begin(title, len(tasks))
        results = []
        for result in self._pool.map(work, tasks, chunksize=4) if self._pool else map(work, tasks):
            results.append(result)
            self._progress.advance(1)
        self._progress.close()
        return results
