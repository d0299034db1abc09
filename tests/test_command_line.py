"""What holds for every command but `run`."""

import os
import subprocess
import sys

import pytest

from compat_callbacks import cli
from compat_callbacks.summaries.writer import EventWriter, Summary


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_a_closed_pipe_is_no_verdict(tmp_path, options):
    writer = EventWriter(str(tmp_path))
    writer.add_summary(Summary(value=[{"tag": "loss", "simple_value": 1.0}]), 0)
    writer.close()
    reading, writing = os.pipe()
    os.close(reading)
    command = [sys.executable, "-m", "compat_callbacks", "compare", tmp_path, tmp_path, *options]
    done = subprocess.run(command, stdout=writing, stderr=subprocess.PIPE, text=True)
    os.close(writing)
    assert (done.returncode, done.stderr) == (141, "")


def test_a_fault_of_ours_is_no_verdict(monkeypatch, capsys):
    monkeypatch.setattr("compat_callbacks.compare.command.main", lambda arguments: 1 / 0)
    assert cli.main(["compare"]) == 2
    assert "ZeroDivisionError" in capsys.readouterr().err
