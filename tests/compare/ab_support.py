"""`ab` for tests: its two sides are forked from a process that has imported TensorFlow already."""

from compat_callbacks.ab.experiment import Experiment, run_experiment
from compat_callbacks.compare.settings import Settings
from tests.processes import run_python


def ab(old, new=None, *, cwd, args=(), settings=None, **options):
    """The Comparison of `ab OLD [NEW] -- ARGS`, run in `cwd`. `options` are the other fields of Experiment.

    A side that crashes raises SideFailedError, with its output as the message.
    """

    def start(arguments, output):
        finished = run_python(*arguments, cwd=cwd)
        output.write_text(finished.stdout + finished.stderr)
        return finished.returncode

    experiment = Experiment(str(old), new and str(new), [str(arg) for arg in args], **options)
    return run_experiment(experiment, settings or Settings(), start=start)
