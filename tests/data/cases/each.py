"""Runs the main.py of each folder in a fork of this process, which has loaded Keras: each.py FOLDER...

A folder's output and errors go to `stdout` and `stderr` in it. A process each would take four times as long.
"""
import contextlib
import gc
import multiprocessing
import os
import runpy
import signal
import sys

import keras  # noqa: F401


def run(folder):
    os.setsid()
    os.chdir(folder)
    for descriptor, name in ((1, 'stdout'), (2, 'stderr')):
        os.dup2(os.open(name, os.O_WRONLY | os.O_CREAT), descriptor)
    sys.path[0], sys.argv = folder, ['main.py']
    runpy.run_path(os.path.join(folder, 'main.py'), run_name='__main__')


if __name__ == '__main__':
    gc.freeze()
    for folder in sys.argv[1:]:
        process = multiprocessing.get_context('fork').Process(target=run, args=(os.path.abspath(folder),))
        process.start()
        process.join(120)
        # A pool's idle workers would hold the output open for minutes.
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
