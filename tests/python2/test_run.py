import json
import os

import pytest

from compat_callbacks.originals import environment
from tests.legacy.scripts import output_of, run, run_fresh, write
from tests.python2.programs import PLAIN, WITH_TENSORFLOW, copied


@pytest.mark.versions
@pytest.mark.parametrize("name", PLAIN)
def test_a_program_prints_what_it_did(name, tmp_path):
    folder, expected = copied(name, tmp_path)
    sources = {path: path.read_bytes() for path in folder.rglob("*.py")}
    assert output_of(run_fresh("main.py", cwd=folder)) == expected
    assert {path: path.read_bytes() for path in sources} == sources
    assert not list(folder.rglob("*.pyc"))


@pytest.mark.parametrize("name", WITH_TENSORFLOW)
def test_a_program_trains_as_it_did(name, tmp_path):
    folder, expected = copied(name, tmp_path)
    assert output_of(run("main.py", cwd=folder)) == expected


@pytest.mark.slow
def test_eager_mode_translates_too(tmp_path):
    folder, expected = copied("parses_as_python_3", tmp_path)
    assert output_of(run("--mode", "eager", "main.py", cwd=folder)) == expected


@pytest.mark.slow
@pytest.mark.skipif(bool(environment.obstacle()), reason="the original exists for x86-64 only")
@pytest.mark.parametrize("name", [*PLAIN, "tensors"])
def test_the_original_is_python_2_and_prints_the_same(name, tmp_path):
    folder, expected = copied(name, tmp_path)
    assert output_of(run_fresh("--original", "main.py", cwd=folder)) == expected


def test_a_traceback_has_the_files_own_line_numbers(tmp_path):
    write(
        tmp_path / "main.py",
        "from os import (path,\n  sep)\nprint 1, \\\n  2\nn = len('')\nprint 1 / (n or n)\n",
    )
    said = run_fresh("main.py", cwd=tmp_path).stderr
    assert 'main.py", line 6' in said and said.endswith("by zero\n") and "arithmetic.py" not in said


def test_a_real_mistake_is_named_and_not_the_first_print(tmp_path):
    write(tmp_path / "main.py", "print 'a'\nx = = 1\n")
    done = run_fresh("main.py", cwd=tmp_path)
    assert done.returncode == 1 and "line" in done.stderr
    done = run_fresh("--python", 2, "main.py", cwd=tmp_path)
    assert 'main.py", line 2' in done.stderr


def test_a_set_has_one_order_in_every_process(tmp_path):
    write(tmp_path / "main.py", "print ''.join(set('abcdefghijklmnop'))")
    variables = {name: value for name, value in os.environ.items() if name != "PYTHONHASHSEED"}
    assert len({output_of(run_fresh("main.py", cwd=tmp_path, env=variables)) for _ in range(2)}) == 1


def test_a_module_in_python_3_is_left_alone_and_that_is_said(tmp_path):
    write(tmp_path / "main.py", "import new\nprint new.half(3)")
    write(tmp_path / "new.py", "def half(n: int):\n    return n / 2")
    assert "--python 2" in run_fresh("main.py", cwd=tmp_path).stderr
    done = run_fresh("--python", 2, "main.py", cwd=tmp_path)
    assert output_of(done) == "1.5" and "new.py:1 is Python 3" in done.stderr


def test_a_script_that_shows_no_python_says_what_would_differ(tmp_path):
    write(tmp_path / "main.py", "for epoch in [3]:\n    print(epoch / 2)")
    done = run_fresh("main.py", cwd=tmp_path)
    assert output_of(done) == "1.5" and "`epoch / 2` at main.py:2" in done.stderr
    done = run_fresh("--python", 2, "main.py", cwd=tmp_path)
    assert output_of(done) == "1" and "Nothing shows" not in done.stderr


def test_a_notebook_is_translated_as_a_whole(tmp_path):
    sources = ["%matplotlib inline\nimport math\nn = 7", "print n / 2,\n%time print math.floor(2.5)"]
    cells = [{"cell_type": "code", "source": source} for source in sources]
    write(tmp_path / "study.ipynb", json.dumps({"cells": cells}))
    assert output_of(run_fresh("study.ipynb", cwd=tmp_path)) == "3 2.0"
    refused = run_fresh("--original", "study.ipynb", cwd=tmp_path)
    assert refused.returncode == 2 and "nbconvert" in refused.stderr


def test_a_saved_lambda_that_divides_can_be_read(tmp_path):
    source = """
        from compat_callbacks.lambdas.vocabulary import usual_spelling
        import layer
        print(usual_spelling(".".join(layer.scale.__code__.co_names)))
    """
    write(tmp_path / "layer.py", "scale = lambda x: x / 255")
    assert output_of(run_fresh("--python", 2, write(tmp_path / "main.py", source), cwd=tmp_path)) == "old_div"
