"""Each family of restored APIs gives what the real Keras 2.2.4 and TensorFlow 1.15.5 gave."""

import json
import tempfile
from pathlib import Path

import pytest

from tests.legacy.scripts import DATA, SETUPS, output_of, run

pytestmark = pytest.mark.slow

CASES = DATA / "legacy_behaviour"
RUNS = [
    *(
        ("keras_models", "original"),
        ("keras_api", "original"),
        ("keras_models", "eager"),
        ("keras_api", "eager"),
    ),
    *(("bundled_keras", "original"), ("bundled_keras", "eager"), ("sessions", "original")),
    *(pytest.param(family, "imitation", marks=pytest.mark.slow) for family in ("keras_models", "keras_api")),
]
GRAPH_ONLY = {
    "custom_optimizer": "`get_updates`",
    "data_from_tensors": "target_tensors",
    "loss_that_reads_a_layer": "`model.metrics_tensors`",
    "own_train_function": "`model.targets`",
    "policy_gradient_with_backend_functions": "`K.placeholder`",
    "threads_share_the_session": "`graph.as_default()`",
}


def recorded(family):
    return json.loads((CASES / f"{family}.json").read_text())


def results(family, setup):
    with tempfile.TemporaryDirectory() as folder:
        output_of(run(*SETUPS[setup], CASES / f"{family}.py", "results.json", cwd=folder))
        return json.loads(Path(folder, "results.json").read_text())


def close_to(value):
    if isinstance(value, dict):
        return {key: close_to(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(close_to, value))
    return pytest.approx(value, rel=1e-3, abs=1e-5) if isinstance(value, float) else value


# One test for each process, since parallel workers would otherwise each start every one.
@pytest.mark.parametrize(("family", "setup"), RUNS)
def test_a_family_behaves_as_recorded(family, setup, subtests):
    found = results(family, setup)
    assert found.keys() == recorded(family).keys()
    for case, expected in recorded(family).items():
        with subtests.test(case):
            if setup == "eager" and case in GRAPH_ONLY:
                assert found[case]["raised"] == "GraphOnlyError"
                assert GRAPH_ONLY[case] in found[case]["traceback"].splitlines()[-1]
            else:
                assert "traceback" not in str(found[case]), found[case]["traceback"]
                assert found[case] == close_to(expected)
