"""The process of a side on today's TensorFlow: `python -m compat_callbacks.ab.side PLAN_FILE`."""

import functools
import importlib
import os
import sys

from .recording.plan import Plan
from .recording.side import VIEW_VARIABLE, run_as_python, run_side


def real_path(path: str) -> str:
    """The user's file that a path in this side's scratch view stands for."""
    return os.path.abspath(path).removeprefix(os.environ.get(VIEW_VARIABLE, ""))


def main(plan: Plan) -> int:
    return run_side(plan, functools.partial(_run, plan))


def _run(plan: Plan, script: str) -> int:
    if plan.preload:
        importlib.import_module(plan.preload).install(plan.results)
    if plan.mode == "plain":
        return run_as_python(script, plan.args)
    from ..legacy.launch import run_script
    from ..legacy.settings import DEFAULT_MODE

    # Left to itself, `run` follows the TensorFlow that the project pins.
    mode = DEFAULT_MODE if plan.mode == "run" else plan.mode
    return run_script(script, plan.args, mode=mode, include=plan.include, quiet=True)


if __name__ == "__main__":
    sys.exit(main(Plan.load(sys.argv[1])))
