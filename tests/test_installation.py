"""`make test-versions` tries install.py in real environments. Here, package records are the faults."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def python_with(folder, versions, *arguments):
    for name, version in versions.items():
        record = folder / f"{name}-{version}.dist-info"
        record.mkdir()
        (record / "METADATA").write_text(f"Name: {name}\nVersion: {version}\n")
    env = {**os.environ, "PYTHONPATH": str(folder)}
    return subprocess.run([sys.executable, *arguments], cwd=ROOT, env=env, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("versions", "said"),
    [
        ({}, ""),
        (
            {"tensorflow": "2.19.1", "tf_keras": "2.22.0"},
            "tf-keras 2.22.0 does not go with tensorflow 2.19.1",
        ),
        ({"tensorflow": "2.22.0", "tensorflow_cpu": "2.19.1"}, "tensorflow 2.22.0, tensorflow-cpu 2.19.1"),
        ({"keras": "3.3.3"}, "Keras 3.3.3 is outside"),
    ],
)
def test_a_mismatch_is_named(tmp_path, versions, said):
    code = "from compat_callbacks.internals import installed; installed.warn_of_mismatch()"
    done = python_with(tmp_path, versions, "-c", code)
    assert done.returncode == 0
    assert said in done.stderr and bool(said) == bool(done.stderr)


@pytest.mark.slow
def test_run_names_a_mismatch_before_the_script_goes_on(tmp_path):
    (tmp_path / "script.py").write_text("import sys, tensorflow\nprint('going on', file=sys.stderr)")
    done = python_with(
        tmp_path, {"tf_keras": "2.15.0"}, "-m", "compat_callbacks", "run", tmp_path / "script.py"
    )
    assert 0 <= done.stderr.find("tf-keras 2.15.0 does not go with") < done.stderr.find("going on")


def test_the_installer_leaves_an_unsupported_tensorflow_alone(tmp_path):
    done = python_with(tmp_path, {"tensorflow": "2.10.0"}, "install.py")
    assert done.returncode == 1
    assert "tensorflow 2.10.0 is outside the supported 2.15 to 2.22. Nothing was changed" in done.stderr
