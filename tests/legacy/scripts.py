"""Starts `compat-callbacks run` on a script."""

import subprocess
import sys
import textwrap
from pathlib import Path

from tests.processes import run_python

DATA = Path(__file__).parents[1] / "data"


def write(path, source):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(textwrap.dedent(source))
    return path


def run(*arguments, cwd):
    """In a process that has TensorFlow loaded already."""
    return run_python("-m", "compat_callbacks", "run", *arguments, cwd=cwd)


def run_source(folder, source, *options):
    return run(*options, write(folder / "script.py", source), cwd=folder)


def run_fresh(*arguments, cwd, **options):
    """In a new interpreter. That is quick as long as the script imports no TensorFlow."""
    command = [sys.executable, "-m", "compat_callbacks", "run", *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=240, **options)


def output_of(done):
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def last_words(done):
    """The error or the advice that a failed run ends with, before any offer of the original."""
    return next(line for line in reversed(done.stderr.splitlines()) if "run --original` runs" not in line)
