"""`run study.ipynb`."""

import json
import subprocess
import sys

import pytest

from compat_callbacks.cli import main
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


def notebook(path, *sources, **metadata):
    cells = [{"cell_type": "markdown", "source": "# Study"}]
    cells += [{"cell_type": "code", "source": source.splitlines(True)} for source in sources]
    write(path.parent / "helper.py", "")
    path.write_text(json.dumps({"cells": cells, "nbformat": 4, "metadata": metadata}), encoding="utf-8-sig")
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
        ("x = = 1", 2, "", "cell 3, line 1: it does not parse"),
        ("%tensorflow_version 3.x", 2, "", "from 0.12 to 2.15"),
    ],
)
def test_a_fault_is_placed_and_comes_before_the_start_if_it_can(cell, code, printed, said, tmp_path):
    done = run_fresh(notebook(tmp_path / "study.ipynb", "print('begun')", cell), cwd=tmp_path)
    assert (done.returncode, done.stdout) == (code, printed) and said in done.stderr
    assert "cells.py" not in done.stderr


@pytest.mark.parametrize(
    ("name", "metadata"),
    [
        ("a.ipynb", {"kernelspec": {"language": "python3"}, "language_info": {"name": "python"}}),
        ("a.ipynb", {"kernelspec": {"language": "Python 3.6"}}),
        ("a.ipynb", {"kernelspec": {"language": ""}, "language_info": {"name": "ipython"}}),
        ("a.ipynb", {"kernelspec": None}),
        ("A.IPYNB", {}),
    ],
)
def test_python_by_any_name_is_checked_and_run(name, metadata, tmp_path, capsys):
    cell = "raise SystemExit(7)\nimport tensorflow as tf\nx = tf.placeholder(tf.float32)"
    path = notebook(tmp_path / name, cell, **metadata)
    assert main(["check", str(path)]) == 1 and "placeholder" in capsys.readouterr().out
    assert run_fresh(path, cwd=tmp_path).returncode == 7
    script = write(tmp_path / "study.py", as_script(path))
    assert subprocess.run([sys.executable, script]).returncode == 7


@pytest.mark.parametrize("command", ["check", "migrate --to keras3", "run", "run --original", "ab"])
@pytest.mark.parametrize(
    ("cells", "metadata", "said"),
    [
        (["library(keras)"], {"kernelspec": {"language": "R"}}, "its language is 'R'"),
        (["library(keras)"], {"kernelspec": {"name": "ir"}}, "its language is 'R'"),
        (["x = 1"], {"language_info": {"name": "julia"}}, "its language is 'julia'"),
        ([], {}, "it has no code"),
        (["", "  \n# to do"], {}, "it has no code"),
    ],
)
def test_no_command_passes_a_notebook_without_python(command, cells, metadata, said, tmp_path, capsys):
    assert main([*command.split(), str(notebook(tmp_path / "study.ipynb", *cells, **metadata))]) == 2
    assert said in "".join(capsys.readouterr())


def test_a_folders_notebook_of_text_is_not_counted(tmp_path, capsys):
    notebook(tmp_path / "notes.ipynb")
    assert main(["check", str(tmp_path)]) == 0 and "in 1 file" in capsys.readouterr().out
    (tmp_path / "helper.py").unlink()
    assert main(["check", str(tmp_path)]) == 2


@pytest.mark.parametrize("magic", ["%%writefile -a model.py", "%%python3", "%%script python"])
def test_python_under_a_cell_magic_does_not_pass_for_checked(magic, tmp_path, capsys):
    assert main(["check", str(notebook(tmp_path / "a.ipynb", f"{magic}\nimport keras.engine"))]) == 2
    assert "is not read" in "".join(capsys.readouterr())


def test_only_the_installing_part_of_a_line_is_skipped(tmp_path):
    # With --help, a command that slipped through would show, and change nothing.
    cells = [
        "!pip install --help 'a;b' 2>&1 && echo 1; pip --retries 0 install --help | tail -1; echo 2",
        "%%bash\n# pip install\nif true; then pip install --help \\\n  $(echo a); fi  # it's old\necho 3",
        "%%bash\n(echo 4 && python -m pip install --help)\ncat <<END\n5\nEND",
    ]
    done = run_fresh(notebook(tmp_path / "study.ipynb", *cells), cwd=tmp_path)
    assert output_of(done).split() == list("12345") and done.stderr.count("skipped, since") == 4


def test_a_script_that_a_cell_starts_gets_the_layer_and_must_not_fail(tmp_path):
    write(tmp_path / "train.py", "import numpy as np\nprint(np.int(2.5))\nraise SystemExit(3)")
    path = notebook(tmp_path / "study.ipynb", "!mkdir .\n!python train.py", "print('trained')")
    done = run_fresh(path, cwd=tmp_path, env={"PATH": "/usr/bin:/bin"})
    assert (done.returncode, done.stdout) == (1, "2\n") and "exit status 3" in done.stderr
