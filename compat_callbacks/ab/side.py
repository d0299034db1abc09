"""The process of a side: `python -m compat_callbacks.ab.side PLAN_FILE [ORIGINAL_PYTHON]`."""

import functools
import os
import subprocess
import sys
from pathlib import Path

from ..originals.environment import process_environment
from ..recording import events, unwatched
from ..recording.journal import Journal
from ..recording.plan import Plan
from ..recording.results import printed
from ..trials import guarding
from ..trials.processes import end_with, end_with_parent
from ..trials.scratch import Scratch


def main(plan_file: str, original_python: str | None = None) -> int:
    plan = Plan.load(plan_file)
    os.chdir(plan.folder)
    script = plan.script
    if plan.in_place:
        end_with_parent()
    else:
        script = guarding.enter(Scratch.load(plan.scratch), script)
    if original_python and not plan.is_watched:
        command = [original_python, "-B", unwatched.__file__, printed.main_file(plan), script, *plan.args]
        end_with(subprocess.call(command, env={"PYTHONIOENCODING": "utf-8", **process_environment()}))
    if not plan.is_watched:
        unwatched.prepare(printed.main_file(plan))
        return _run(plan, script)
    if original_python:
        command = [original_python, str(Path(__file__).parents[1] / "recording" / "on_original.py")]
        end_with(subprocess.call([*command, plan_file, script], env=process_environment()))
    from ..recording.side import run_side

    return run_side(plan, script, functools.partial(_run, plan))


def _run(plan: Plan, script: str) -> int:
    if plan.mode == "plain":
        from ..recording.side import run_as_python

        return run_as_python(script, plan.args)
    from ..legacy.hooks import python2
    from ..legacy.launch.script import run_script
    from ..legacy.settings import DEFAULT_MODE

    if plan.observes:
        journal = Journal(plan.journal_file)
        python2.report_operands_to(
            lambda file, site, seen: journal.add(events.OperandsSeen(file, list(site), seen))
        )
    mode = DEFAULT_MODE if plan.mode == "run" else plan.mode
    return run_script(
        script,
        plan.args,
        mode=mode,
        include=plan.include,
        quiet=True,
        migrator=plan.migrator,
        keras=plan.keras,
        tensorflow=plan.tensorflow,
        python=plan.python,
    )


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
