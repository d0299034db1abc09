import base64
import json
import math
import re
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from compat_callbacks.cli import main
from compat_callbacks.internals.progress import StderrProgress
from tests.compare.written_logs import STOCK, TF115, curve, old_histogram, write_log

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
        [a, unrelated, "--map", "fine=other"],
        [a, unrelated, "--map", "fine=other", "--strict"],
        [a, "nowhere"],
    ]
    assert [main(["compare", *arguments]) for arguments in runs] == [0, 1, 0, 2, 0, 1, 2]
    assert (
        capsys.readouterr().err == "compat-callbacks compare: error: nowhere: no such folder or event file\n"
    )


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
