"""The recorded cases and projects, migrated and then run as plain Python."""

import re
import shutil
from pathlib import Path

import pytest

from compat_callbacks.cli import main
from compat_callbacks.old_apis.idioms import STEPS
from tests.legacy.test_cases import words_and_numbers
from tests.migrate.support import rewrite
from tests.processes import run_python

DATA = Path(__file__).resolve().parents[1] / "data"
CASES = sorted(
    path.parent.name for path in DATA.glob("cases/*/main.py") if "run only" not in path.read_text()
)
# Case: step: the idioms that are left to do by hand.
REPORTED = {
    "channels_first_rnn": {step: {"backend-functions"} for step in ("compat", "eager")},
    "exact_tensor_type": {step: {"graph-only"} for step in ("eager", "keras3")},
    "int_of_one_element": {step: {"graph-only"} for step in ("eager", "keras3")},
    "metrics_tensors": {step: {"keras-internals"} for step in ("compat", "eager")},
    "predict_in_threads": {"compat": {"threads"}},
    "switch_in_a_shape": {step: {"graph-only"} for step in ("eager", "keras3")},
    "tensorboard_summary_ops": {step: {"graph-only", "graph-summaries"} for step in ("eager", "keras3")},
}
# These print the right values all the same.
HARMLESS = {("metrics_tensors", "compat")}
HARMLESS |= {("int_of_one_element", "eager"), ("int_of_one_element", "keras3")}


def assert_prints_as_the_original(folder):
    done = run_python("main.py", cwd=folder)
    assert done.returncode == 0, done.stderr
    found, expected = map(words_and_numbers, (done.stdout, (folder / "expected.txt").read_text()))
    assert found[0] == expected[0]
    assert found[1] == pytest.approx(expected[1], rel=1e-3, abs=1.5e-4)


@pytest.mark.slow
@pytest.mark.parametrize("step", STEPS)
@pytest.mark.parametrize("name", CASES)
def test_a_case_prints_what_the_original_did_or_is_reported(tmp_path, name, step, capsys):
    folder = shutil.copytree(DATA / "cases" / name, tmp_path / name)
    code = main(["migrate", "--to", step, "--assume-old", str(folder)])
    left = set(re.findall(r"\.py:\d+: ([\w-]+) \[", capsys.readouterr().err))
    assert left == REPORTED.get(name, {}).get(step, set())
    assert code == int(bool(left))
    if not left or (name, step) in HARMLESS:
        assert rewrite(step, "--assume-old", folder) == code
        assert_prints_as_the_original(folder)


@pytest.mark.parametrize("name", ["bert_classifier", "detector", "dqn", "tagger", "translator"])
def test_a_project_that_needs_the_old_libraries_only_gains_enable(tmp_path, name):
    folder = shutil.copytree(DATA / "projects" / name, tmp_path / name)
    assert rewrite("compat", folder) == 1
    for path in folder.glob("*.py"):
        before, _, after = path.read_text().partition("import compat_callbacks\ncompat_callbacks.enable()\n")
        assert before + after == (DATA / "projects" / name / path.name).read_text()
        assert bool(after) == (path.name == "main.py")


@pytest.mark.slow
@pytest.mark.parametrize("name", ["dqn", "tagger"])
def test_such_a_project_then_prints_as_plain_python_what_the_original_did(tmp_path, name):
    folder = shutil.copytree(DATA / "projects" / name, tmp_path / name)
    rewrite("compat", folder)
    assert_prints_as_the_original(folder)
