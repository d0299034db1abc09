import dataclasses
import json
import re

import pytest

from compat_callbacks import compare_logs
from compat_callbacks.compare import Cause, Comparison
from compat_callbacks.compare.facts import LedgerEntry
from compat_callbacks.compare.measured import measured_series
from compat_callbacks.compare.report.page import as_html
from compat_callbacks.old_apis.idioms import IDIOMS
from tests.compare.written_logs import TF115

IDIOM = next(iter(IDIOMS.values()))


@pytest.fixture
def watched():
    series = (
        measured_series("loss", [0, 1, 2], [3, 2, 1], [3, 2, 1.5], differs=[0, 0, 1]),
        measured_series(
            "d/kernel", [0, 1, 2], [1] * 3, [1] * 3, errors=[0, 0.1, 0.2], differs=[0, 1, 1], quantity="size"
        ),
        measured_series("d/bias", [0, 1, 2], [1] * 3, [1] * 3, differs=[0] * 3),
    )
    cause = Cause("update", 1, "d/kernel", "10% apart", IDIOM.name, series="d/kernel")
    return Comparison(
        "differ", "x.", None, None, "old", "new", 1e-3, 0, False, (), series, cause, 0.002, 0.005
    )


def test_the_report_opens_with_the_cause_and_its_chart(watched):
    assert str(watched).splitlines()[1:7] == [
        "Cause: the update of d/kernel differs first, at batch 1: 10% apart.",
        f"Likely idiom: {IDIOM.name}. {IDIOM.summary}. See `{IDIOM.command}`.",
        "Warning: a training step takes 2.5 times as long in B as in A.",
        "",
        "A: old (2 ms a step)",
        "B: new (5 ms a step)",
    ]
    opening, *folds = as_html(watched).split("<details")
    assert re.findall(r'alt="(\S+)', opening) == ["d/kernel"]
    assert all(text in opening for text in ("Cause: the update", "2.5 times as long", "5 ms a step"))
    assert [fold.startswith(" open") for fold in folds if "d/bias" in fold] == [False, False]
    assert json.loads(json.dumps(watched.to_dict()))["cause"]["place"] == "d/kernel"


def test_a_cause_in_the_ledger_leads_with_its_lines_and_its_chart(watched):
    curve = measured_series("prints:old.py:9", [1, 2], [3, 2], [3, 1], differs=[0, 1], unit="print")
    ledger = (
        LedgerEntry("files", "scores.npy", "matched", "1 array"),
        LedgerEntry("files", "a.bin", "not compared", "its format is unknown"),
        LedgerEntry("prints", "old.py:9", "differs", "A prints '<b>'", 2, 1, "old.py:9", "new.py:7", curve),
    )
    cause = Cause("ending", 1, "old.py:9", "A prints '<b>'", None, None, "old.py:9", "new.py:7", "Look.")
    comparison = dataclasses.replace(watched, cause=cause, ledger=ledger)
    text, page = str(comparison), as_html(comparison)
    assert text.splitlines()[2:4] == ["Where: old.py:9 in A, and new.py:7 in B.", "Next: Look."]
    for report in (text, page):
        assert report.index("prints:old.py:9") < report.index("files:a.bin") < report.index("scores.npy")
    assert page.index('alt="prints:old.py:9') < page.index("files:a.bin") < page.index("d/kernel")
    assert "&lt;b&gt;" in page and "'<b>'" not in page


def test_the_headline_is_one_sentence_and_shows_code_as_code(watched):
    page = as_html(dataclasses.replace(watched, summary="in `<fit>`. A was `run`."))
    assert "<h1>DIFFER: in <code>&lt;fit&gt;</code>.</h1>" in page
    assert page.index("Cause:") < page.index("<p>A was <code>run</code>.</p>")


def test_twice_as_slow_is_no_warning(watched):
    assert "Warning" not in str(dataclasses.replace(watched, seconds_per_step_b=0.004))


def test_the_counts_match_the_list():
    comparison = compare_logs(TF115 / "convnet", TF115 / "convnet")
    assert "graph" in {result.kind for result in comparison.series}
    assert comparison.summary.startswith(f"{len(comparison.series)} series,")
