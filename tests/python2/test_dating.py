import json

import pytest

from compat_callbacks.dating.options import Asked
from compat_callbacks.dating.programs import date_script
from tests.legacy.scripts import write

HALF = "\ndef half(n):\n    return n / 2\n"
USED = "def count():\n    return xrange(3)\ncount()"


def dated(folder, code, others=(), **asked):
    for name, text in dict(others).items():
        write(folder / name, text)
    return date_script(write(folder / "main.py", code), Asked(**asked))


@pytest.mark.parametrize(
    ("code", "others", "evidence"),
    [
        ("print 'a'", {}, "`print 'a'`"),
        ("import helper", {"helper.py": "mode = 0755"}, "helper.py:1"),
        ("import cPickle as pickle", {}, "cPickle"),
        ("from itertools import izip", {}, "izip"),
        ("for pair in {}.iteritems(): pass", {}, ".iteritems()"),
        ("import sys\nprint >>sys.stderr, 1", {}, "print >>"),
        ("size = len(zip([], []))", {}, "zip() as a list"),
        (USED, {}, "`xrange`"),
        ("#!/usr/bin/env python2.7", {}, "the first line"),
        ("", {"environment.yml": "dependencies:\n  - python=2.7.15"}, "environment.yml"),
        ("", {"Pipfile": 'python_version = "2.7"'}, "Pipfile"),
        (USED + HALF, {".python-version": "3.11.2"}, "`xrange`"),
        ("# translated from Python 2\nimport helper", {"helper.py": HALF}, "the mark"),
    ],
)
def test_python_2_is_recognized(code, others, evidence, tmp_path):
    release = dated(tmp_path, code, others).settled()
    assert release.python == 2 and release.is_shown and evidence in str(release)


@pytest.mark.parametrize(
    ("code", "others"),
    [
        ("from six.moves import xrange\nxrange(3)", {}),
        ("try:\n    import cPickle\nexcept ImportError:\n    pass", {}),
        ("try:\n    xrange\nexcept NameError:\n    pass", {}),
        ("import six\nkind = unicode if six.PY2 else str", {}),
        ("import pandas as pd\npd.Series().iteritems()", {}),
        ("import six\nsix.iteritems({})", {}),
        ("import commands", {"commands.py": ""}),
        ("from helper import *\nxrange(3)", {"helper.py": "from six.moves import xrange"}),
        (f"{USED}{HALF}f'{{half}}'", {}),
        (f"{USED}{HALF}print(1, end='')", {}),
        (f"import helper{HALF}f'{{half}}'", {"helper.py": "print 'a'"}),
        (HALF, {"environment.yml": "  - python=3.6"}),
        (f"# translated from Python 2{HALF}", {"environment.yml": "  - python=2.7"}),
        (f"from __future__ import division{HALF}", {}),
        ("import numpy as np\nx = np.ones(2)\nx = x.astype('float32')\nx /= 255", {}),
    ],
)
def test_python_3_is_taken_without_a_doubt(code, others, tmp_path):
    release = dated(tmp_path, code, others).settled()
    assert (release.python, release.python_doubt) == (3, "")


@pytest.mark.parametrize(
    "code",
    [
        HALF,
        f"def unused():\n    return xrange(3){HALF}",
        "round(2.5)",
        "x = 1.0\nfor _ in 'ab':\n    y = x / 2\n    x = 3",
        "x = 3\nif input():\n    x = 1.0\nx / 2",
    ],
)
def test_a_difference_that_nothing_settles_is_named(code, tmp_path):
    release = dated(tmp_path, code)
    assert release.python == 3 and "--python 2" in release.python_doubt
    assert not dated(tmp_path, code, python="3").python_doubt


@pytest.mark.parametrize(
    ("code", "others"),
    [
        (USED + HALF, {".python-version": "3.6.8"}),
        (f"print f'{{1}}'{HALF}", {}),
        ("import model", {"model.py": HALF, "test.py": "import model\nprint 'a'"}),
    ],
)
def test_a_conflict_that_matters_is_asked_about(code, others, tmp_path):
    assert "`--python 2` or `--python 3`" in dated(tmp_path, code, others).question
    assert dated(tmp_path, code, others, python="2").settled().python == 2


def test_a_notebooks_kernel_counts(tmp_path):
    notebook = {
        "cells": [{"cell_type": "code", "source": HALF}],
        "metadata": {"kernelspec": {"name": "python2"}},
    }
    assert date_script(write(tmp_path / "a.ipynb", json.dumps(notebook)), Asked()).python == 2


def test_the_keras_of_a_python_2_file_is_dated_too(tmp_path):
    assert dated(tmp_path, "from keras import initializations\nprint 'a'").keras == "1.2.2"
