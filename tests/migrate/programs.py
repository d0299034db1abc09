"""Puts the generated programs through a step: `python -m tests.migrate.programs STEP [PATTERN...]`."""

import collections
import sys
import tempfile

from tests import programs
from tests.migrate.support import migrated
from tests.processes import PythonProcess


def outcomes(step, *patterns):
    """For each program: automatic, reported, wrong, or needless if it was reported and gave the same."""
    texts = {
        name: migrated(source, step, assume_old=True) for name, source in programs.programs(*patterns).items()
    }
    with tempfile.TemporaryDirectory() as folder:
        found = programs.results({name: text for name, (text, _) in texts.items()}, folder, _start)
    recorded = programs.recorded()
    titles = {(True, False): "automatic", (True, True): "needless", (False, True): "reported"}
    return {
        name: titles.get((programs.agree(found[name], recorded[name]), bool(left)), "wrong")
        for name, (_, left) in texts.items()
    }


def _start(*arguments):
    return PythonProcess(*arguments).wait(timeout=3600)


if __name__ == "__main__":
    results = outcomes(*sys.argv[1:])
    print(*(f"{outcome:10}{name}" for name, outcome in results.items() if outcome != "automatic"), sep="\n")
    print(dict(collections.Counter(results.values())))
