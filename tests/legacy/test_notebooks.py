"""`run study.ipynb`."""

import json
import subprocess
import sys

import pytest

from compat_callbacks.sources.notebooks import as_script
from tests.legacy.scripts import output_of, run, run_fresh, write

CELLS = [
    "%matplotlib inline\n!pip install tensorflow==1.15\nimport os, helper\nname = 'made'",
    "from __future__ import print_function\n!mkdir {name}\n%cd $name\n%env COLOUR=red",
    "%%writefile note.txt\nhello",
    "%%time\nfound = !cat note.txt\n%time count = 7 \\\n  % 4\nlen?",
    "%%bash\necho $COLOUR",
    "for n in [1]:\n    !echo {n + 1}\ndisplay(found, count, os.path.basename(os.getcwd()))",
]
PRINTED = "red\n2\n['hello'] 3 made"


def notebook(path, *sources):
    cells = [{"cell_type": "markdown", "source": "# Study"}]
    cells += [{"cell_type": "code", "source": source.splitlines(True)} for source in sources]
    write(path.parent / "helper.py", "")
    path.write_text(json.dumps({"cells": cells, "nbformat": 4}), encoding="utf-8-sig")
    return path


def test_cells_and_magics_run_in_the_notebooks_folder(tmp_path):
    notebook(tmp_path / "work" / "study.ipynb", *CELLS)
    done = run_fresh("work/study.ipynb", cwd=tmp_path)
    assert output_of(done) == PRINTED
    assert "skipped, since it would change your installation: pip install" in done.stderr


@pytest.mark.parametrize("python", ["own", pytest.param("original", marks=pytest.mark.slow)])
def test_as_a_script_it_needs_nothing_of_ours(python, tmp_path, request):
    script = write(tmp_path / "study.py", as_script(notebook(tmp_path / "study.ipynb", *CELLS)))
    program = sys.executable if python == "own" else request.getfixturevalue("original")
    assert (
        output_of(subprocess.run([program, script], cwd=tmp_path, capture_output=True, text=True)) == PRINTED
    )


@pytest.mark.parametrize(("series", "printed"), [("1.x", "1.15.5 False"), ("2.x", "2.8.4 True")])
def test_colabs_magic_chooses_tensorflow(series, printed, tmp_path):
    shown = "import tensorflow as tf\nprint(tf.__version__, tf.executing_eagerly())"
    path = notebook(tmp_path / "study.ipynb", f"try:\n  %tensorflow_version {series}\nexcept: pass", shown)
    assert output_of(run(path, cwd=tmp_path)) == printed


@pytest.mark.parametrize(
    ("cell", "code", "printed", "said"),
    [
        ("x = 1\n1 / 0", 1, "begun\n", 'study.ipynb, cell 3", line 2'),
        ("x = 1\n%store x", 2, "", "cell 3, line 2: `%store` needs IPython"),
        ("print 'loss'", 2, "", "cell 3, line 1: python2-syntax"),
        ("%tensorflow_version 3.x", 2, "", "from 1.0 to 2.15"),
    ],
)
def test_a_fault_is_placed_and_comes_before_the_start_if_it_can(cell, code, printed, said, tmp_path):
    done = run_fresh(notebook(tmp_path / "study.ipynb", "print('begun')", cell), cwd=tmp_path)
    assert (done.returncode, done.stdout) == (code, printed) and said in done.stderr
    assert "cells.py" not in done.stderr
