"""`make test-versions` tries install.py in real environments. Here, package records are the faults."""

import configparser
import os
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
from packaging.requirements import Requirement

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
        ({"numpy": "2.6.0"}, "TensorFlow cannot be imported with numpy 2.6.0"),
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


def test_the_installer_does_not_pretend_to_give_a_cpu_build_cuda():
    install = runpy.run_path(str(ROOT / "install.py"))["install"]
    install.__globals__["INSTALLED"]["versions_of"] = lambda *names: {"tensorflow-cpu": "2.19.1"}
    with pytest.raises(SystemExit, match="tensorflow-cpu cannot use a GPU"):
        install(configparser.ConfigParser(), ["cuda"], [], [])


def test_no_release_that_was_never_tried_can_enter_a_fresh_install():
    setup = configparser.ConfigParser()
    setup.read(ROOT / "setup.cfg")
    listed = "\n".join([setup["options"]["install_requires"], *setup["options.extras_require"].values()])
    bounds = {it.name: it.specifier for it in map(Requirement, filter(None, listed.splitlines()))}
    # These two are numbered by the year, and we import nothing from xprof.
    assert [name for name, bound in bounds.items() if "9999" in bound] == ["packaging", "pip", "xprof"]
    assert "2.6.0" not in bounds["numpy"]


@pytest.mark.slow
def test_the_installer_fetches_keras_from_the_index_that_it_was_given(tmp_path, monkeypatch, capfd):
    fetch_keras = runpy.run_path(str(ROOT / "install.py"))["fetch_keras"]
    monkeypatch.setenv("COMPAT_CALLBACKS_CACHE", str(tmp_path / "cache"))
    fetch_keras(["--quiet", "--no-index", "-f", str(tmp_path)])
    assert "the old Keras is not in the cache" in capfd.readouterr().err
    fetch_keras(["--quiet"])
    assert [path.parent.name[:11] for path in tmp_path.glob("cache/*/.finished")] == ["keras-2.2.4"]
