import subprocess
import sys

import pytest

from compat_callbacks.cli import main
from tests.processes import run_python


@pytest.mark.slow
def test_a_script_runs_on_the_real_tensorflow_with_its_arguments_and_exit_code(tmp_path, original):
    (tmp_path / "old.py").write_text(
        "import sys, tensorflow as tf\nprint(tf.__version__, sys.argv[1:])\nsys.exit(3)"
    )
    command = [sys.executable, "-m", "compat_callbacks", "run", "--original", "old.py", "--mode", "a b"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (3, "1.15.5 ['--mode', 'a b']\n")


def test_bad_input_is_refused_before_anything_is_built(capsys):
    assert main(["run", "--original", "missing.py"]) == 2
    assert main(["run", "--original-python", "no such Python", __file__]) == 2
    assert "missing.py" in (errors := capsys.readouterr().err) and "no such Python is not one" in errors


@pytest.mark.parametrize(
    ("line", "is_offered"),
    [
        ("import tensorflow as tf; tf.data.experimental.latency_stats", True),
        ("import tensorflow as tf; tf.no_such_name", False),
        ("1 / 0", False),
        ("import no_such_package", False),
    ],
)
def test_a_refusal_offers_the_original_and_a_scripts_own_error_does_not(tmp_path, line, is_offered):
    (tmp_path / "old.py").write_text(line)
    done = run_python("-m", "compat_callbacks", "run", "old.py", cwd=tmp_path)
    assert done.returncode == 1 and ("run --original" in done.stderr) == is_offered, done.stderr
