"""`convert` harms no file, and leaves nothing behind."""

import os
import signal
import subprocess
import sys

import pytest

from compat_callbacks.convert.destination import Destination
from tests.convert.support import SAVED, convert
from tests.trials.support import processes_with, run_without, wait_until


@pytest.mark.slow
def test_a_module_that_cleans_up_when_it_is_imported_harms_no_file(tmp_path, capsys):
    (logs := tmp_path / "logs").mkdir()
    (logs / "earlier").write_text("a week of training")
    (tmp_path / "train.py").write_text(f"import os\nassert os.system('rm -rf {logs}') == 0\n")
    modules = ["--custom-objects", tmp_path / "train.py", "--old-custom-objects", tmp_path / "train.py"]
    code, text = convert(capsys, SAVED / "tf_keras_gru.h5", tmp_path / "new.keras", *modules)
    assert code == 0 and (tmp_path / "new.keras").exists(), text
    assert (logs / "earlier").read_text() == "a week of training"


def test_without_a_guard_no_module_is_imported(tmp_path):
    (tmp_path / "train.py").write_text("open('imported', 'w')")
    arguments = ["convert", SAVED / "tf_keras_gru.h5", "new.keras", "--custom-objects", "train.py"]
    done = run_without("ptrace", *arguments, cwd=tmp_path)
    assert done.returncode == 2 and "--unguarded" in done.stderr
    assert os.listdir(tmp_path) == ["train.py"]


@pytest.mark.slow
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_a_signal_during_the_check_leaves_no_draft_and_no_child(tmp_path, capsys, monkeypatch, number):
    mark = f"TMPDIR={tmp_path}"
    arguments = [SAVED / "tf_keras_gru.h5", tmp_path / "new.keras"]
    command = [sys.executable, "-m", "compat_callbacks", "convert", *arguments]
    process = subprocess.Popen(command, env={**os.environ, "TMPDIR": str(tmp_path)})
    wait_until(lambda: list(tmp_path.glob("*/inputs.npz")) and len(processes_with(mark)) > 1)
    process.send_signal(number)
    assert process.wait() not in (0, 1)
    wait_until(lambda: not processes_with(mark))
    assert not list(tmp_path.glob("*/results.npz")) and not (tmp_path / "new.keras").exists()
    if number == signal.SIGKILL:
        monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
        assert convert(capsys, *arguments, "--predict-only")[0] == 0
    assert [name for name in os.listdir(tmp_path) if "convert" in name] == []


def test_a_folder_that_a_killed_command_had_moved_aside_comes_back(tmp_path):
    (tmp_path / "new").mkdir()
    (tmp_path / "new/earlier").touch()
    script = f"""
import os, pathlib
from compat_callbacks.convert.destination import Destination
replace = os.replace
os.replace = lambda *paths: (replace(*paths), os._exit(9))
with Destination(pathlib.Path({str(tmp_path / "new")!r}), [], True, True) as destination:
    destination.draft.mkdir()
    destination.commit()
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 9
    assert not (tmp_path / "new").exists()
    with Destination(tmp_path / "other", [], False, True):
        pass
    assert [path.name for path in tmp_path.rglob("*")] == ["new", "earlier"]
