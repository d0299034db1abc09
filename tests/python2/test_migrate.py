import json
import subprocess
import sys

import pytest

from compat_callbacks.cli import main
from compat_callbacks.old_apis.idioms import PYTHON2_MEANING, PYTHON2_SYNTAX
from tests.legacy.scripts import output_of, run_fresh, write
from tests.migrate.support import migrated, rewrite, sides
from tests.processes import run_python
from tests.python2.programs import PLAIN, copied


def printed(folder):
    return output_of(subprocess.run([sys.executable, "main.py"], cwd=folder, capture_output=True, text=True))


def sources(folder):
    return {path: path.read_bytes() for path in folder.rglob("*.py")}


@pytest.mark.versions
@pytest.mark.parametrize("name", PLAIN)
def test_the_written_program_prints_what_it_did_and_is_not_translated_again(name, tmp_path):
    folder, expected = copied(name, tmp_path)
    assert rewrite("compat", folder) in (0, 1)
    assert printed(folder) == expected
    written = sources(folder)
    assert rewrite("compat", folder) == 0 and sources(folder) == written


@pytest.mark.parametrize("idiom", [PYTHON2_SYNTAX, PYTHON2_MEANING], ids=lambda idiom: idiom.name)
def test_the_guides_example_is_what_migrate_does(idiom):
    before, after, _ = sides(idiom.example, "")
    assert migrated(before, "compat") == (after, [])


def test_plain_python_3_is_written_where_it_means_the_same():
    old = "'Doc.'\r\nfor k, v in d.iteritems():  # why\r\n\tprint it.next(), 1.0 / v, sum(map(f, v))\r\n"
    new = "'Doc.'\r\n# translated from Python 2\r\nfor k, v in d.items():  # why\r\n"
    assert migrated(old, "compat") == (new + "\tprint(next(it), 1.0 / v, sum(map(f, v)))\r\n", [])


def test_a_division_that_no_run_has_shown_is_kept_by_a_helper_and_reported():
    text, left = migrated("for epoch in xrange(3):\n    rate = epoch / 2\n", "compat")
    assert "rate = python2.divide(epoch, 2)" in text and left == [(4, "python2-meaning")]


def test_a_file_that_is_left_for_later_stays_python_2(tmp_path):
    write(tmp_path / "main.py", "import helper\nprint helper.half(7)\n")
    write(tmp_path / "helper.py", "def half(n):\n    return n / 2\n")
    rewrite("compat", tmp_path / "main.py")
    assert output_of(run_fresh("main.py", cwd=tmp_path)) == "3"
    rewrite("compat", tmp_path / "helper.py")
    assert printed(tmp_path) == "3"


def test_a_program_that_stays_behind_is_translated_all_the_same(tmp_path):
    script = write(tmp_path / "main.py", "import tensorflow as tf\nprint tf.estimator.Estimator\n")
    assert rewrite("compat", script) == 1
    assert "compat_callbacks.enable()" in script.read_text()
    assert "print(tf.estimator.Estimator)" in script.read_text()


def test_a_notebook_keeps_its_magics(tmp_path):
    cells = [{"cell_type": "code", "source": text} for text in ("%matplotlib inline", "print round(2.5)")]
    notebook = write(tmp_path / "study.ipynb", json.dumps({"cells": cells}))
    assert rewrite("compat", notebook) == 0
    first, second = (cell["source"] for cell in json.loads(notebook.read_text())["cells"])
    assert first.endswith("import python2\n%matplotlib inline") and second == "print(python2.round(2.5))"


def test_python_3_by_option_is_not_translated(tmp_path, capsys):
    script = write(tmp_path / "main.py", "print 'a'\n")
    assert main(["migrate", "--to", "compat", "--python", "3", str(script)]) == 2
    assert "--python 3" in capsys.readouterr().err


DIVISIONS = """
def half(value):
    return value / 2
def unused(value):
    return value / 3
for step in xrange(5):
    last = step / 2
last /= 2
print half(3), half(3.0), history["loss"][0] / 4, last
"""


@pytest.mark.slow
def test_a_proof_changes_only_the_divisions_that_met_integers(tmp_path):
    folder, expected = copied("parses_as_python_3", tmp_path)
    script = folder / "main.py"
    script.write_text(script.read_text() + DIVISIONS)
    command = ("migrate", "--to", "compat", ".", "--prove", "main.py", "--write")
    done = run_python("-m", "compat_callbacks", *command, cwd=folder)
    assert done.returncode == 0, done.stderr
    wanted = ("(12, 2) // 5", "(epoch // 2)", "step // 2", "last //= 2", '["loss"][0] / 4')
    for code in (*wanted, "python2.divide(value, 2)", "python2.divide(value, 3)"):
        assert code in script.read_text()
    assert output_of(run_python("main.py", cwd=folder)).startswith(f"{expected}\n1 1.5 3.08")
