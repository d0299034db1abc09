"""`ab` for tests: its sides are forked from a process that has imported TensorFlow already."""

from compat_callbacks.ab.experiment import Experiment, run_experiment
from compat_callbacks.cli import MIGRATOR
from compat_callbacks.compare.settings import Settings
from tests.processes import PythonProcess


class _Forked:
    def __init__(self, arguments, environment, output):
        self._process, self._output, self._code = PythonProcess(*arguments, env=environment), output, None

    def poll(self):
        if self._code is None and not self._process.is_running():
            finished = self._process.wait()
            self._output.write_text(finished.stdout + finished.stderr)
            self._code = finished.returncode
        return self._code

    def kill(self):
        if self._code is None:
            self._process.kill()
            self._process.wait()


def fork(command, environment, output):
    return _Forked(command[1:], environment, output)


def ab(old, new=None, *, cwd, args=(), settings=None, **options):
    """The Comparison of `ab OLD [NEW] -- ARGS`, run in `cwd`. `options` are the other fields of Experiment.

    A side that crashes raises SideFailedError, with its output as the message.
    """
    options = {"old_folder": str(cwd), "new_folder": str(cwd), "migrator": MIGRATOR, **options}
    experiment = Experiment(str(old), new and str(new), [str(arg) for arg in args], **options)
    return run_experiment(experiment, settings or Settings(), start=fork)
