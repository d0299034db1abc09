import base64
import io
import json
import math
import os
import re
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from compat_callbacks.cli import main
from compat_callbacks.compare import command
from compat_callbacks.internals.progress import StderrProgress
from tests.compare.written_logs import STOCK, TF115, curve, old_histogram, old_scalar, write_log

HOSTILE = "<script>alert(1)</script>[bold red]$\\x$\x1b[2J\n:smile:\u202e"


@pytest.fixture
def logs(tmp_path):
    def log(name, last):
        events = [*curve("fine", [1, 2]), *curve(HOSTILE, [1, last]), old_histogram("d/w_0", 0, [1, 2])]
        return str(write_log(tmp_path / name, events))

    return log("a", 2), log("b", math.nan)


def test_exit_codes(tmp_path, logs, capsys):
    unrelated = str(write_log(tmp_path / "c", curve("other", [1])))
    a, b = logs
    runs = [
        [a, a],
        [a, b],
        [a, b, "--ignore", "<script>*"],
        [a, unrelated],
        [a, unrelated, "--map", "fine=other", "--partial"],
        [a, unrelated, "--map", "fine=other", "--strict"],
        [a, "nowhere"],
    ]
    assert [main(["compare", *arguments]) for arguments in runs] == [0, 1, 0, 2, 0, 1, 2]
    assert (
        capsys.readouterr().err == "compat-callbacks compare: error: nowhere: no such folder or event file\n"
    )


@pytest.mark.parametrize("loss", ["epochs", "bytes", "validation"])
def test_a_run_that_died_fails_unless_a_part_is_accepted(loss, tmp_path):
    def log(name, epochs=100, tags=("loss", "val_loss")):
        events = [old_scalar(tag, epoch, 1 / (epoch + 1)) for epoch in range(epochs) for tag in tags]
        return str(write_log(tmp_path / name, events))

    whole = log("whole")
    part = log("part", **{"epochs": {"epochs": 1}, "validation": {"tags": ["loss"]}}.get(loss, {}))
    if loss == "bytes":
        (file,) = (tmp_path / "part").iterdir()
        os.truncate(file, file.stat().st_size // 10)
    for pair in ([whole, part], [part, whole]):
        assert [main(["compare", *pair, *option]) for option in ([], ["--partial"])] == [1, 0]


@pytest.mark.parametrize("form", [[], ["--json"]])
def test_a_closed_pipe_is_no_verdict_and_loses_no_page(form, logs, tmp_path, monkeypatch):
    reading, writing = os.pipe()
    os.close(reading)
    with (
        io.TextIOWrapper(io.FileIO(writing, "w"), write_through=True) as pipe,
        monkeypatch.context() as patch,
    ):
        patch.setattr(sys, "stdout", pipe)
        with pytest.raises(BrokenPipeError):
            command.main([*logs, *form, "--html", str(tmp_path / "page.html")])
    assert "DIFFER" in (tmp_path / "page.html").read_text(encoding="utf-8")


def test_the_table_leads_with_the_verdict_and_keeps_tags_as_text(logs, capsys):
    main(["compare", *logs])
    output = capsys.readouterr().out
    shown = "<script>alert(1)</script>[bold red]$\\x$\\x1b[2J\\n:smile:\\u202e"
    assert output.splitlines()[:2] == [
        "DIFFER: 1 of 3 compared series.",
        f"First divergence: {shown} at step 1: 2 in A, nan in B.",
    ]
    assert output.replace("\n", "").isprintable()


def test_json_is_strict_json(logs, capsys):
    main(["compare", *logs, "--json"])
    result = json.loads(capsys.readouterr().out, parse_constant=pytest.fail)
    assert (result["verdict"], result["first_divergence"]["series"]) == ("differ", HOSTILE)
    assert (result["first_divergence"]["a"], result["first_divergence"]["b"]) == (2, "nan")
    assert [series["status"] for series in result["series"]] == ["differs", "agrees", "agrees"]


def test_the_page_is_self_contained_with_failures_first(tmp_path, logs):
    path = tmp_path / "new folder" / "report.html"
    assert main(["compare", *logs, "--html", str(path)]) == 1
    page = path.read_text()
    assert "<script" not in page
    assert page.index("<b>&lt;script&gt;alert(1)") < page.index("<b>fine")
    addresses = re.findall(r'(?:src|href)="([^"]*)"', page)
    charts = [
        ElementTree.fromstring(base64.b64decode(a.removeprefix("data:image/svg+xml;base64,")))
        for a in addresses
    ]
    assert ["Histogram at step 0" in "".join(chart.itertext()) for chart in charts] == [False, False, True]


def test_a_page_that_cannot_be_written(logs, capsys):
    assert main(["compare", *logs, "--html", f"{__file__}/report.html"]) == 2
    assert "cannot write the report" in capsys.readouterr().err


def test_progress_shows_only_once_it_has_taken_a_while(capsys):
    for progress in (StderrProgress(quiet_seconds=3600), StderrProgress(quiet_seconds=0)):
        progress.begin("Reading", 200)
        progress.advance(50)
    assert capsys.readouterr().err == "Reading: 25%\n"


@pytest.mark.parametrize(
    ("arguments", "absent"),
    [
        (["compare", TF115 / "text", STOCK / "tf_keras_2.22" / "text"], "tensorflow"),
        (["compare", "--help"], "numpy"),
        (["ab", "--help"], "numpy"),
    ],
)
def test_what_a_real_process_imports(arguments, absent):
    command = [sys.executable, "-X", "importtime", "-m", "compat_callbacks", *arguments]
    finished = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in finished.stderr.splitlines()}
    assert "argparse" in imported
    assert absent not in imported
