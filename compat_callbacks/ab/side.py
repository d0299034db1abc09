"""The process of one side: `python -m compat_callbacks.ab.side PLAN_FILE`."""

import os
import runpy
import sys
import traceback

from .pins import chance, layers, log_folders
from .pins.training import Training
from .plan import Journal, Plan


def main(plan: Plan) -> int:
    # Each pin waits for the script's own import of TensorFlow or Keras, which may follow settings for them.
    journal = Journal(plan)
    chance.pin(journal)
    layers.pin(journal)
    log_folders.redirect(plan.logs)
    training = Training(plan, journal)
    training.pin()
    try:
        return _run(plan)
    finally:
        training.check_pinned()


def _run(plan: Plan) -> int:
    if plan.mode == "plain":
        return _run_as_python(plan.script, plan.args)
    from ..legacy.launch import run_script

    return run_script(plan.script, plan.args, mode=plan.mode, include=plan.include, quiet=True)


def _run_as_python(script: str, args: list[str]) -> int:
    path = os.path.abspath(script)
    sys.argv = [script, *args]
    sys.path[0] = os.path.dirname(os.path.realpath(path))
    try:
        runpy.run_path(path, run_name="__main__")
    except Exception as error:
        frames = error.__traceback__
        while frames and frames.tb_frame.f_code.co_filename != path:
            frames = frames.tb_next
        traceback.print_exception(type(error), error, frames)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main(Plan.load(sys.argv[1])))
