"""Each family of restored APIs gives what the real Keras 2.2.4 and TensorFlow 1.15.5 gave."""

import json
import tempfile
from pathlib import Path

import pytest

from tests.legacy.scripts import DATA, output_of, run

pytestmark = pytest.mark.slow

CASES = DATA / "legacy_behaviour"
RUNS = [
    *(
        (family, "graph")
        for family in ("keras_models", "keras_api", "bundled_keras", "both_kerases", "sessions")
    ),
    ("bundled_keras", "eager"),
]


def recorded(family):
    return json.loads((CASES / f"{family}.json").read_text())


def results(family, mode):
    with tempfile.TemporaryDirectory() as folder:
        output_of(run("--mode", mode, CASES / f"{family}.py", "results.json", cwd=folder))
        return json.loads(Path(folder, "results.json").read_text())


def close_to(value):
    if isinstance(value, dict):
        return {key: close_to(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(close_to, value))
    return pytest.approx(value, rel=1e-3, abs=1e-5) if isinstance(value, float) else value


# One test for each process, since parallel workers would otherwise each start every one.
@pytest.mark.parametrize(("family", "mode"), RUNS)
def test_a_family_behaves_as_recorded(family, mode, subtests):
    found = results(family, mode)
    assert found.keys() == recorded(family).keys()
    for case, expected in recorded(family).items():
        with subtests.test(case):
            assert "traceback" not in str(found[case]), found[case]["traceback"]
            assert found[case] == close_to(expected)
