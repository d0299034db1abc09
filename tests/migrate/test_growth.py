"""The work grows with the code that matters, and no faster."""

import cProfile
import pstats
import runpy
from pathlib import Path

import pytest

from compat_callbacks.migrate.project.files import read
from compat_callbacks.migrate.project.programs import with_neighbours

LONG = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "long_scripts.py"))


@pytest.mark.parametrize("style", LONG["STYLES"])
def test_calls_grow_in_proportion_to_the_lines(style):
    def calls(blocks):
        profile = cProfile.Profile()
        profile.runcall(LONG["run"], "check", LONG["script"](style, blocks))
        return pstats.Stats(profile).total_calls

    calls(1)  # loads the rules
    few, more, most = map(calls, (10, 40, 70))
    assert most - more < 1.1 * (more - few)


def test_only_the_programs_of_a_file_are_read(tmp_path):
    texts = {
        "setup.py": "",
        "common.py": "",
        "one/model.py": "import common",
        "one/train.py": "from model import (\n    build)\nimport os, data",
        "one/data.py": "",
        "one/study.ipynb": '{"nbformat": 4, "metadata": {}, "cells": [{"cell_type": "code", '
        '"source": "from os import path\\nimport train"}]}',
        "two/model.py": "import common",
        "two/train.py": "import model",
        "two/plot.py": "from keras import model",
    }
    for name, text in texts.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    found = {
        str(file.real.relative_to(tmp_path)) for file in with_neighbours([read(tmp_path / "one/model.py")])
    }
    assert found == {"common.py", *(name for name in texts if name.startswith("one/"))}
