"""Mutates faithful ports. `ab` must agree with each port, and with no mutant that changes a result."""

import argparse
import functools
import itertools
import multiprocessing
import os
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from compat_callbacks.trials.processes import end_with_parent

from . import oracle, score
from .mutants import in_seeded_order, ports_in
from .trials import BY_CHANCE, CHANGES, try_mutant, try_port


def parser():
    parser = argparse.ArgumentParser(prog="python -m tests.mutation", description=__doc__)
    add = parser.add_argument
    add("--programs", type=Path, default=Path(__file__).with_name("programs"), help="has NAME/{old,new}.py")
    add("--only", nargs="+", metavar="NAME", help="take only these programs")
    add("--count", type=int, default=300, help="how many mutants must change a result (default: 300)")
    add("--seed", type=int, default=0, help="chooses the mutants")
    add("--jobs", type=int, default=2)
    add("--mutants", nargs="+", metavar="NAME", help="try just these, and show each in full")
    add("--no-ports", action="store_true", help="leave out the unmutated ports")
    add("--oracle-only", action="store_true", help="class the mutants and fill the cache, without ab")
    add("--list", action="store_true", help="show all mutants in the order of the seed, and run nothing")
    add("--cache", type=Path, default=oracle.CACHE, help="for the plain runs (default: %(default)s)")
    return parser


def chosen(everything, names, what):
    if unknown := set(names or ()) - {each.name for each in everything}:
        parser().error(f"no such {what}: {', '.join(sorted(unknown))}")
    return [each for each in everything if not names or each.name in names]


def shown(trials, in_full=False):
    for trial in trials:
        is_notable = in_full or score.is_failure(trial) or trial.group == BY_CHANCE
        print(score.details_of(trial) if is_notable else score.line_for(trial), flush=True)
        yield trial


def main():
    options = parser().parse_args()
    ports = chosen(ports_in(options.programs), options.only, "program")
    if not ports:
        parser().error(f"{options.programs} holds no NAME/new.py")
    mutants = chosen(in_seeded_order(ports, options.seed), options.mutants, "mutant")
    if options.list:
        print("\n".join(f"{mutant.name}, line {mutant.line}\n{mutant.diff()}" for mutant in mutants))
        return 0
    if options.no_ports or options.oracle_only or options.mutants:
        ports = []

    os.environ.update(PYTHONHASHSEED="0", TF_CPP_MIN_LOG_LEVEL="3", OPENBLAS_NUM_THREADS="1")
    multiprocessing.set_forkserver_preload([f"{__package__}.preloaded"])
    missing, waiting, tried = len(mutants) if options.mutants else options.count, iter(mutants), []
    with (
        tempfile.TemporaryDirectory() as scratch,
        ProcessPoolExecutor(options.jobs, multiprocessing.get_context("fork"), end_with_parent) as pool,
    ):
        attempt = functools.partial(
            try_mutant, cache=options.cache.resolve(), scratch=scratch, asks_ab=not options.oracle_only
        )
        unmutated = list(shown(pool.map(try_port, ports)))
        # Never more at once than may still count, so that the choice does not depend on the jobs.
        while batch := list(itertools.islice(waiting, missing)):
            tried += (trials := list(shown(pool.map(attempt, batch), in_full=bool(options.mutants))))
            missing -= sum(trial.group == CHANGES for trial in trials)

    print()
    print(score.summary(unmutated, tried))
    if is_short := bool(missing and not options.mutants):
        print(f"The programs have only {options.count - missing} mutants that change a result.")
    return int(is_short or any(map(score.is_failure, unmutated + tried)))


if __name__ == "__main__":
    try:
        sys.exit(main())
    except oracle.UnusablePortError as error:
        sys.exit(str(error))
