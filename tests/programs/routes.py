"""The ways by which a program reaches today's TensorFlow, and what becomes of it on each.

`python -m tests.programs.routes ROUTE [PATTERN...]` measures the programs, and updates gaps.json.
"""

import collections
import json
import sys
import tempfile
from pathlib import Path

from compat_callbacks.old_apis.idioms import STEPS
from tests.migrate.support import migrated
from tests.processes import PythonProcess

from . import agree, programs, recorded, results

GAPS = Path(__file__).with_name("gaps.json")
ROUTES = ("run graph", "run eager", *STEPS)
SAME = "same"


def programs_on(route, *patterns):
    """`run --mode eager` runs standalone Keras by the step `eager`, which is a route of its own."""
    found = programs(*patterns)
    return {name: found[name] for name in found if route != "run eager" or name.startswith("tf_keras.")}


def gaps():
    """Route: program: its outcome, and after a colon the reason, if it is not a finding."""
    return json.loads(GAPS.read_text())


def expected(route, names):
    known = gaps()[route]
    return {name: known.get(name, SAME).partition(":")[0] for name in names}


def outcomes(route, sources):
    """For each program: `same`, `differs`, `raises ERROR`, or `reported IDIOM...`, which is not run."""
    reported, command = {}, ("-m", "compat_callbacks", "run", "--mode", route.removeprefix("run "))
    if route in STEPS:
        done = {name: migrated(source, route, assume_old=True) for name, source in sources.items()}
        sources, command = {name: text for name, (text, left) in done.items() if not left}, ()
        reported = {name: sorted({idiom for _, idiom in left}) for name, (_, left) in done.items() if left}
    with tempfile.TemporaryDirectory() as folder:
        found = results(
            sources, folder, lambda *rest: PythonProcess(*command, *rest, cwd=folder).wait(timeout=3600)
        )
    values = recorded()
    return {
        **{name: _outcome(found[name], values[name]) for name in sources},
        **{name: " ".join(["reported", *idioms]) for name, idioms in reported.items()},
    }


def _outcome(found, expected):
    if isinstance(found, dict) and "raised" in found:
        return f"raises {found['raised']}"
    return SAME if agree(found, expected) else "differs"


def main(route, *patterns):
    found, known = outcomes(route, programs_on(route, *patterns)), gaps()
    for name, before in expected(route, found).items():
        if found[name] != before:
            print(f"{name}: {before} -> {found[name]}")
            known[route][name] = found[name]
    known[route] = {name: outcome for name, outcome in sorted(known[route].items()) if outcome != SAME}
    GAPS.write_text(json.dumps(known, indent=1) + "\n")
    print(dict(collections.Counter(outcome.split()[0] for outcome in found.values())))


if __name__ == "__main__":
    main(*sys.argv[1:])
