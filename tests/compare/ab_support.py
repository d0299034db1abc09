"""`ab` for tests: its sides are forked from a process that has imported TensorFlow already."""

import itertools

from compat_callbacks.ab.experiment import Experiment, run_experiment, sides_of
from compat_callbacks.ab.sides import run_sides
from compat_callbacks.ab.tries import Tries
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


class OldSide:
    """Runs a project's old.py once, for many ports to follow.

    A is not run again to look for a race, which could only turn a DIFFER into exit 2.
    """

    def __init__(self, project, scratch):
        self._new, self._numbers = project / "new.py", itertools.count()
        experiment = Experiment("old.py", "new.py", old_folder=str(project), new_folder=str(project))
        self._a, self._b = (
            side.changed(takes_turns=True) for side in sides_of(experiment, Settings(), scratch)
        )
        self._tries = Tries(Settings(), (), None, fork)
        run_sides([self._a], fork)

    def against(self, port):
        self._new.write_text(port, encoding="utf-8")
        b = self._b.changed(scratch=f"{self._b.plan.scratch}{next(self._numbers)}")
        run_sides([b], fork)
        return self._tries.best(self._a, b).comparison
