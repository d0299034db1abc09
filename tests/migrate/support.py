"""Before-and-after cases, written as diffs.

A line starts with `-`, `+` or a space. One that ends in `# left: IDIOM` must be reported, and no other
may be. A case with no import gets those of an old script, and what `migrate` does to them is not compared.
A case need not show the comment lines that give a rewrite's reason.
"""

import contextlib
import io
import os
import re
import textwrap
from pathlib import Path

from compat_callbacks.cli import main
from compat_callbacks.dating.options import Asked
from compat_callbacks.migrate.checking import check
from compat_callbacks.migrate.migration import migrate
from compat_callbacks.migrate.project.files import file_of
from compat_callbacks.migrate.project.standing import set_contexts
from compat_callbacks.migrate.project.workers import Workers
from compat_callbacks.migrate.source.script import Script

OLD_IMPORTS = """\
from __future__ import print_function
import contextlib
import io
import os
import compat_callbacks
import keras
import numpy as np
import tensorflow as tf
from keras import backend as K
from keras.layers.core import Dense
"""
_PREAMBLE = re.compile(
    r"\s*$|import |from |tf\.compat\.v1\.disable_v2_behavior|os\.environ\[.TF_USE_LEGACY|kept\.reshuffle_each"
)


def _file(text):
    return file_of(Path(os.devnull, "script.py"), text.encode())


def rewrite(step, *arguments):
    """Write the files with no proof, and accept them. Gives the exit code of showing the diff."""
    command = ["migrate", "--to", step, *map(str, arguments)]
    code = _quietly(command)
    written = main([*command, "--write", "--unproved"])
    _quietly(["migrate", "--accept", *(word for word in command[3:] if not word.startswith("--"))])
    return 2 if written == 2 else code


def _quietly(command):
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        return main(command)


def migrated(text, to, **asked):
    """The new text, and what is left as (line, idiom) pairs."""
    file = _file(text)
    assert not migrate([file], to, Asked(**asked), Workers())
    return file.text, sorted({(finding.line, finding.idiom.name) for finding in file.findings})


def findings(text, to="keras3", **asked):
    file = _file(text)
    assert not set_contexts([file], Asked(**asked))
    return check(Script(text, file.context), to)


def sides(diff, imports):
    """The text before and after, and whether it had to be given the `imports`."""
    lines = diff.strip("\n").rstrip().splitlines()
    margin = min(line.find(line.strip()[0]) - (line.strip()[0] not in "+-") for line in lines if line.strip())
    lines = [line[margin:] for line in lines]
    before, after = ("".join(line[1:] + "\n" for line in lines if line[:1] != other) for other in "+-")
    lacks_imports = not re.search(r"^\s*(import|from) ", before, re.MULTILINE)
    return (imports + before if lacks_imports else before), after, lacks_imports


def without_preamble(text):
    return [line for line in text.splitlines() if not _PREAMBLE.match(line)]


def without_reasons(text, known=""):
    lines = text.splitlines(keepends=True)
    return "".join(line for line in lines if not line.lstrip().startswith("# ") or line.strip() in known)


def assert_migrates(diff, to, imports=OLD_IMPORTS):
    before, after, lacks_imports = sides(diff, imports)
    text, left = migrated(before, to)
    shown = without_reasons(text, known=before + after)
    if lacks_imports:
        assert without_preamble(shown) == without_preamble(after)
    else:
        assert shown == after
    marks = ((number, re.search(r"# left: (.*)", line)) for number, line in enumerate(text.splitlines(), 1))
    assert left == sorted((number, name) for number, mark in marks if mark for name in mark[1].split())
    assert migrated(text, to)[0] == text, "a second run changed it"
    assert migrated(text, to, assume_old=True)[0] == text or text == before, "a second run changed it"


def dedent(text):
    return textwrap.dedent(text).lstrip("\n")
