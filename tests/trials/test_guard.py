"""The guard by itself. What scripts can do under it is in tests/ab/test_files.py."""

import compileall
import ntpath
import subprocess
import sys
import types

import pytest

from compat_callbacks.trials import scratch
from tests.trials import random_changes, ways

pytestmark = pytest.mark.versions
_ENTER = """
import os, signal, subprocess, sys
from compat_callbacks.trials import guarding
from compat_callbacks.trials.linux import file_calls, guard, kernel
from compat_callbacks.trials.scratch import Scratch
{before}
guarding.enter(Scratch("scratch"))
"""


def guarded(folder, code, before=""):
    (folder / "scratch").mkdir()
    script = _ENTER.replace('"scratch"', repr(str(folder / "scratch"))).format(before=before) + code
    return subprocess.run([sys.executable, "-c", script], cwd=folder, capture_output=True, text=True)


def test_the_kernel_refuses_a_write_that_the_tracer_misses(tmp_path):
    (tmp_path / "file").write_text("kept")
    done = guarded(tmp_path, "os.system('rm file; echo lost > file')", before="file_calls.PATHS.clear()")
    assert done.stderr.count("Permission denied") == 2
    assert (tmp_path / "file").read_text() == "kept"


def test_the_calls_that_imports_make_without_a_stop_cannot_write(tmp_path):
    (tmp_path / "file").write_text("kept")
    code = """
from compat_callbacks.trials.linux.seccomp import UNTRACED
os.write(os.open(os.path.abspath("file"), os.O_WRONLY | os.O_TRUNC, dir_fd=UNTRACED), b"private")
print(open("file").read(), os.read(os.open(os.path.abspath("file"), os.O_RDONLY, dir_fd=UNTRACED), 9))
"""
    assert guarded(tmp_path, code).stdout == "private b'kept'\n"
    assert (tmp_path / "file").read_text() == "kept"


@pytest.mark.parametrize(
    ("change", "printed"),
    [
        ("true", "real"),
        ("echo 'print(\"changed\")' > lib/deep/second.py", "changed"),
        ("rm -r lib/deep", ""),
        ("mv lib moved; mv other lib", "other"),
        ("rm -r lib; ln -s other lib", "other"),
    ],
)
@pytest.mark.parametrize("folder", ["lib/deep", "link"])
def test_an_import_sees_what_the_script_has_changed(tmp_path, folder, change, printed):
    for name, text in {"lib/deep/first": "", "lib/deep/second": "real", "other/deep/second": "other"}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / f"{name}.py").write_text(text and f"print({text!r})")
    (tmp_path / "link").symlink_to("lib/deep")
    compileall.compile_dir(tmp_path, quiet=1)
    code = (
        f"sys.path.insert(0, os.path.abspath({folder!r}))\nimport first\nos.system({change!r})\nimport second"
    )
    done = guarded(tmp_path, code)
    assert (done.stdout.strip(), "No module named 'second'" in done.stderr) == (printed, not printed)


def test_a_path_on_another_drive_has_no_twin(monkeypatch):
    monkeypatch.setattr(scratch, "os", types.SimpleNamespace(path=ntpath, getcwd=lambda: r"C:\project"))
    view = scratch.Scratch("scratch")
    twins = [view.twin_of(rf"{drive}\runs\best.h5") for drive in ("c:", "D:", r"\\server\share")]
    assert twins == [rf"{view.root}\runs\best.h5", None, None]


@pytest.mark.parametrize(("code", "ending"), [("sys.exit(7)", 7), ("os.kill(os.getpid(), 15)", -15)])
def test_the_process_ends_as_the_script_does(tmp_path, code, ending):
    assert guarded(tmp_path, code).returncode == ending


def test_a_child_can_be_stopped_and_continued(tmp_path):
    code = """
child = subprocess.Popen(["sleep", "100"])
child.send_signal(signal.SIGSTOP)
assert os.WIFSTOPPED(os.waitpid(child.pid, os.WUNTRACED)[1])
child.send_signal(signal.SIGCONT)
child.terminate()
print(child.wait())
"""
    assert guarded(tmp_path, code).stdout == "-15\n"


def test_a_user_has_the_rights_that_they_really_have(tmp_path_factory):
    top = tmp_path_factory.mktemp("rights")
    for name in ("locked/file", "unlisted/project/file"):
        (top / name).parent.mkdir(parents=True)
        (top / name).write_text("kept")
    for name, mode in {"locked/file": 0o444, "locked": 0o555, "unlisted": 0o111}.items():
        (top / name).chmod(mode)
    # Root keeps its files, and loses what sets it apart.
    as_a_user = "kernel.call_with('capset', (0x20080522).to_bytes(8, 'little'), bytes(24))"
    commands = (
        "echo a > locked/file; rm -f locked/file; echo b > unlisted/project/file; cat */file */project/*"
    )
    done = guarded(top, f"os.system({commands!r})", before=as_a_user)
    assert (done.stdout, done.stderr.count("Permission denied")) == ("keptb\n", 2)
    assert (top / "unlisted/project/file").read_text() == "kept"


def test_random_calls_give_what_they_give_on_the_real_files(tmp_path, seeds=30):
    top = tmp_path / "top"
    random_changes.lay_out(top, seeds)
    (tmp_path / "scratch").mkdir()
    before = list(ways.contents(top, with_times=True))
    command = [sys.executable, random_changes.__file__, top, str(seeds)]
    in_view = subprocess.check_output([*command, tmp_path / "scratch"], text=True)
    assert list(ways.contents(top, with_times=True)) == before
    assert in_view.splitlines() == subprocess.check_output(command, text=True).splitlines()
    assert list(ways.contents(top, with_times=True)) != before
