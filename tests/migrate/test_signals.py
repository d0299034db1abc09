"""A signal during a write or an undo leaves all files or none."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from compat_callbacks.cli import main
from tests.migrate.projects import DRAFT, listed, migrate, read, stored, tree, write

OLD = {
    f"part{number % 3}/m{number}.py": f"import keras\nkeras.optimizers.Adam(lr={number})\n"
    for number in range(45)
}
WRITE = ["migrate", "--to", "keras3", ".", *DRAFT]
UNDO = ["migrate", "--undo", "."]
# Runs a command, which signals itself at the given one of the steps that change a file whose name fits.
SIGNALLED = """\
import os, pathlib, signal, sys
from compat_callbacks.cli import main
signal.signal(signal.SIGINT, signal.default_int_handler)  # a job in the background ignores these
signal.signal(signal.SIGHUP, signal.SIG_DFL)
number, pattern, left = int(sys.argv[1]), sys.argv[2], [int(sys.argv[3])]
def hook(event, arguments):
    if event in ("os.rename", "os.remove") and pathlib.Path(arguments[event == "os.rename"]).match(pattern):
        left[0] -= 1
        if left[0] == 0:
            os.kill(os.getpid(), number)
sys.addaudithook(hook)
sys.exit(main(sys.argv[4:]))
"""


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(OLD)


def signalled(command, number, pattern="*.py", at=2):
    arguments = [sys.executable, "-c", SIGNALLED, str(int(number)), pattern, str(at), *command]
    assert subprocess.run(arguments, capture_output=True).returncode in (-number, 128 + number)


def rewritten():
    return sum(text != OLD[name] for name, text in read(OLD).items())


@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP", "SIGINT"])
def test_a_signal_waits_for_the_end_of_a_write_or_an_undo(name):
    before = tree()
    signalled(WRITE, getattr(signal, name))
    assert rewritten() == 45
    assert sorted(os.listdir()) == [".compat-callbacks", "part0", "part1", "part2"]
    signalled(UNDO, getattr(signal, name))
    assert tree() == before


@pytest.mark.parametrize(("pattern", "at"), [("journal", 1), ("texts/*", 3), ("*.py", 20), ("journal", 2)])
def test_check_repairs_a_killed_write(pattern, at):
    before = tree()
    signalled(WRITE, signal.SIGKILL, pattern, at)
    assert tree() != before
    main(["check", "part1/m1.py"])
    assert tree() == before


def test_a_killed_undo_leaves_the_draft(capsys):
    main(WRITE)
    before = tree()
    signalled(UNDO, signal.SIGKILL, "texts/*")
    assert rewritten() == 0
    assert listed(capsys, ".")[1] == sorted(OLD)
    assert tree() == before


def test_a_repair_keeps_edits_and_mends_a_file_that_was_written_in_part(capsys):
    migrate("keras3", "part0/m3.py", *DRAFT)
    new = Path("part0/m3.py").read_text()
    main(UNDO)
    signalled(WRITE, signal.SIGKILL, at=10)
    with open("part0/m0.py", "a") as file:
        file.write("print('later')\n")
    write({"part0/m3.py": new[:20] + OLD["part0/m3.py"][20:]})
    main(["check", "."])
    assert "was cut short" in capsys.readouterr().err
    assert read(OLD) == {**OLD, "part0/m0.py": OLD["part0/m0.py"] + "print('later')\n"}


def test_a_journal_of_format_1_is_read(tmp_path, monkeypatch):
    monkeypatch.chdir(stored("killed", tmp_path / "killed"))
    assert "lr=" not in Path("a.py").read_text()
    main(["check", "."])
    assert tree() == dict.fromkeys(["a.py", "b.py"], b"import keras\nkeras.optimizers.Adam(lr=1)\n")


def test_a_journal_cannot_reach_out_of_its_project(capsys):
    journal = '{"format": 1, "changes": [["../part1/new.py", "eA==", null]]}'
    write({"part0/.compat-callbacks-writing-x/journal": journal})
    assert main(["check", "part0"]) == 2
    assert "no file of the project" in capsys.readouterr().err
    assert not Path("part1/new.py").exists()


def test_workers_end_with_a_killed_command():
    script = """\
import os, time
from compat_callbacks.migrate.project.workers import Workers
os.sched_getaffinity = lambda process: {0, 1}
with Workers() as workers:
    workers.map("waiting", time.sleep, [0] * 50)
    os.kill(os.getpid(), 9)
"""
    # The output's pipes close only when every process that inherited them has ended.
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=120)
    assert done.returncode == -signal.SIGKILL
