"""Whole scripts log what they logged on TensorFlow 1.15.5."""

import json
import re

import pytest

from tests.legacy.scripts import DATA, last_words, output_of, run
from tests.logs import Logged

SCRIPTS = sorted((DATA / "legacy_scripts").glob("*.py"))
GRAPH_ONLY = {"session_rnn_summaries": "tf.placeholder"}
# In eager mode standalone Keras runs as its migration, which tests/migrate/test_old_scripts.py measures.
RUNS = [
    pytest.param(script, mode, id=f"{script.stem}-{mode}")
    for script in SCRIPTS
    for mode in ("graph", "eager")
    if mode == "graph" or not re.search("^(from|import) keras", script.read_text(), re.MULTILINE)
]
pytestmark = [pytest.mark.slow, pytest.mark.versions]


@pytest.mark.parametrize(("script", "mode"), RUNS)
def test_a_script_logs_its_old_series(script, mode, tmp_path):
    done = run("--mode", mode, script, "logs", cwd=tmp_path)
    if mode == "eager" and script.stem in GRAPH_ONLY:
        construct = GRAPH_ONLY[script.stem]
        line = script.read_text().partition(construct)[0].count("\n") + 1
        error = last_words(done)
        assert done.returncode == 1
        assert all(
            part in error for part in (construct, f"{script}:{line}", "--mode graph", "explain graph-only")
        )
        return
    output_of(done)
    # The real Keras 2.2.4 said this on TensorFlow 1.15 too, and its own tests ask for it.
    assert "deprecated" not in done.stderr.replace("`epsilon` argument is deprecated", "")
    logged = Logged(tmp_path / "logs")
    for key, points in json.loads(script.with_suffix(".json").read_text()).items():
        tag = key.removeprefix(".:").replace(":", "/")
        steps = [step for step, _ in points]
        is_scalar = isinstance(logged.values(tag)[0], float)
        assert (logged.steps(tag) if is_scalar else sorted(set(logged.steps(tag)))) == steps, key
        if points[0][1] is not None:
            assert logged.values(tag) == pytest.approx([value for _, value in points], rel=0.02), key
