"""The real TensorFlow 1.15. These tests borrow the base that is built already."""

import shutil
import subprocess

import pytest

from compat_callbacks import cli
from compat_callbacks.originals import cache, environment, tools
from tests.originals.helpers import contents, offline, use_awkward_settings, write_wheel


def printed_by(python, code):
    return subprocess.check_output([python, "-c", code], env=environment.process_environment(), text=True)


@pytest.fixture
def base_alone(original, empty_cache):
    base = original.resolve().parents[1]
    empty_cache.mkdir()
    (empty_cache / base.name).symlink_to(base)
    return empty_cache


def test_arm_is_refused_with_a_way_forward(monkeypatch):
    monkeypatch.setattr("platform.machine", lambda: "arm64")
    with pytest.raises(cache.UnavailableError, match=r"x86-64 only.*--original-python"):
        environment.original_python()


@pytest.mark.skipif(bool(environment.obstacle()), reason="the original cannot exist here")
@pytest.mark.parametrize(("package", "advice"), [(".", "PYTHONPATH"), ("Keras==2.1.6", "requirements.txt")])
def test_a_further_package_cannot_be_a_folder_or_another_keras(package, advice):
    with pytest.raises(cache.UnavailableError, match=advice):
        environment.original_python(packages=[package])


@pytest.mark.slow
def test_the_original_is_the_real_one(original):
    code = "import keras, pandas, sklearn, tensorflow as tf; print(tf.__version__, keras.__version__)"
    assert printed_by(original, code).split() == ["1.15.5", "2.2.4"]


@pytest.mark.slow
def test_an_install_into_a_base_leaves_the_users_packages_alone(original, tmp_path, monkeypatch):
    wheel, prefix = write_wheel(tmp_path), tmp_path / "base"
    use_awkward_settings(tmp_path / "user", monkeypatch)
    before = contents(tmp_path / "user")
    tools.install_python("3.7", prefix)
    monkeypatch.setenv("HOME", str(tmp_path / "user"))
    tools.run_pip(prefix / "bin" / "python", "install", wheel, doing="Installing")
    assert contents(tmp_path / "user") == before
    assert (prefix / "lib" / "python3.7" / "site-packages" / "relic" / "deep" / "code.py").exists()


@pytest.mark.slow
def test_fetch_builds_the_original_whatever_pips_settings_and_it_then_serves_offline(
    base_alone, tmp_path, monkeypatch
):
    write_wheel(tmp_path)
    with monkeypatch.context() as awkward:
        use_awkward_settings(tmp_path / "user", awkward)
        before = contents(tmp_path / "user")
        assert cli.main(["fetch", "--keras-only", "--original-with", "../relic-1.0-py3-none-any.whl"]) == 0
    assert contents(tmp_path / "user") == before
    for name, value in offline(tmp_path).items():
        monkeypatch.setenv(name, value)
    python = environment.original_python(packages=[str(next(tmp_path.glob("*.whl")))])
    assert printed_by(python, "from relic.deep.code import answer; print(answer)") == "42\n"
    with pytest.raises(cache.UnavailableError, match="`compat-callbacks fetch --original --original-with"):
        environment.original_python(packages=[str(write_wheel(tmp_path, answer=7))])


@pytest.mark.slow
def test_a_moved_cache_of_the_first_release_serves_offline(original, base_alone, tmp_path, monkeypatch):
    moved = shutil.copytree(original.parents[1], base_alone / original.parents[1].name, symlinks=True)
    (moved / ".finished").write_text("")
    (moved / "pyvenv.cfg").write_text(f"home = {tmp_path}/gone/bin\ninclude-system-site-packages = true\n")
    (moved / "bin" / "python").unlink()
    (moved / "bin" / "python").symlink_to(tmp_path / "gone" / "bin" / "python")
    for name, value in offline(tmp_path).items():
        monkeypatch.setenv(name, value)
    code = "import importlib.util; print(importlib.util.find_spec('keras').origin)"
    assert printed_by(environment.original_python(), code).startswith(str(moved))
