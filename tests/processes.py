"""Real Python processes that skip TensorFlow's slow import, by forking from one that has done it.

Use `subprocess` instead where start-up itself, or what gets imported, is under test.
"""

import atexit
import multiprocessing
import os
import runpy
import subprocess
import sys
import tempfile
import traceback
from pathlib import Path

_context = multiprocessing.get_context("forkserver")
_context.set_forkserver_preload(["tensorflow", "tf_keras", "keras"])


def _act_as_python(arguments, cwd, env, outputs):
    os.chdir(cwd)
    os.environ.update(env)
    for descriptor, path in enumerate(outputs, start=1):
        os.dup2(os.open(path, os.O_WRONLY | os.O_APPEND), descriptor)
    multiprocessing.set_start_method(None, force=True)
    try:
        if arguments[0] == "-m":
            sys.argv = arguments[1:]
            sys.path.insert(0, os.getcwd())
            runpy.run_module(arguments[1], run_name="__main__", alter_sys=True)
        else:
            sys.argv = arguments
            sys.path.insert(0, os.path.dirname(os.path.abspath(arguments[0])))
            runpy.run_path(arguments[0], run_name="__main__")
    except Exception:
        traceback.print_exc()
        sys.exit(1)
    finally:
        atexit._run_exitfuncs()


class PythonProcess:
    """`python ARGUMENTS...`, started in the background. The arguments are a script or `-m MODULE`."""

    def __init__(self, *arguments, cwd=".", env=None):
        self._arguments = [str(argument) for argument in arguments]
        self._folder = tempfile.TemporaryDirectory()
        self._outputs = [Path(self._folder.name, name) for name in ("stdout", "stderr")]
        for path in self._outputs:
            path.touch()
        self._process = _context.Process(
            target=_act_as_python, args=(self._arguments, os.path.abspath(cwd), env or {}, self._outputs)
        )
        self._process.start()

    def is_running(self):
        return self._process.is_alive()

    def kill(self):
        self._process.kill()

    def wait(self, timeout=240):
        self._process.join(timeout)
        timed_out = self._process.is_alive()
        if timed_out:
            self._process.kill()
            self._process.join()
        stdout, stderr = (path.read_text(errors="replace") for path in self._outputs)
        self._folder.cleanup()
        assert not timed_out, f"{self._arguments} still ran after {timeout} s:\n{stderr}"
        return subprocess.CompletedProcess(self._arguments, self._process.exitcode, stdout, stderr)


def run_python(*arguments, cwd=".", env=None):
    return PythonProcess(*arguments, cwd=cwd, env=env).wait()
