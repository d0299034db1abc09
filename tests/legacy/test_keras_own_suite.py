"""Keras 2.2.4's own tests, from its source package, under `run`."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from compat_callbacks.old_apis.packages import Package
from compat_callbacks.originals import packages
from tests.legacy.scripts import DATA, output_of

SUITE = Package(
    "Keras",
    "2.2.4",
    "90b610a3dbbf6d257b20a079eba3fdf2eed2158f64066a7c6f7227023fd60bc9",
    keep=("tests/*.py",),
    is_source=True,
)
LEFT_OUT = [
    # These download.
    "--ignore=tests/integration_tests/test_datasets.py",
    "--deselect=tests/integration_tests/imagenet_utils_test.py::test_decode_predictions",
    # It tests the generator of Keras's web site.
    "--ignore=tests/test_doc_auto_generation.py",
]
# The suite's own switches for its test that builds six ImageNet networks.
SWITCHES = {"CORE_CHANGED": "False", "APP_CHANGED": "False"}
_BACKEND = "tests/keras/backend/backend_test.py::TestBackend::test_"
_NEED_THEANO = (
    *(
        "batchnorm",
        "function",
        "gradient",
        "in_top_k",
        "resize_images_bilinear",
        "sparse_concat",
        "sparse_dot",
    ),
    *("spatial_2d_padding", "spatial_3d_padding"),
)
XFAILS = {
    **{
        f"tests/keras/metrics_test.py::test_stateful_metrics[{form}]": (
            "its metric reads and raises a variable in no set order"
        )
        for form in ("list", "dict")
    },
    "tests/integration_tests/preprocessing/text_test.py::test_tokenizer": "it takes `np.max` of ragged lists",
    "tests/keras/activations_test.py::test_selu": "it asks for more than float32's precision",
    "tests/keras/engine/test_topology.py::test_constant_initializer_with_numpy": (
        "its YAML calls a function, which `yaml.load` no longer allows"
    ),
    "tests/keras/test_callbacks.py::test_TensorBoard_histogram_freq_must_have_validation_data": (
        "our callback writes the histograms that it can, and does not end the run"
    ),
    "tests/keras/utils/generic_utils_test.py::test_func_dump_and_load_backwards_compat[argmax]": (
        "it takes the bytecode of `np.argmax`, which is no Python function any more"
    ),
    "tests/keras/utils/vis_utils_test.py::test_plot_model": "it needs pydot and Graphviz",
    f"{_BACKEND}ctc_decode_beam_search": "TensorFlow's decoder gives other log probabilities than it expects",
    "tests/keras/engine/test_topology.py::test_recursion": (
        "TensorFlow infers no shape for a product with a placeholder of unknown rank"
    ),
}


@pytest.mark.slow
def test_at_least_98_percent_pass_and_each_failure_has_a_reason(tmp_path):
    shutil.copytree(packages.fetch(SUITE) / "tests", tmp_path / "tests")
    command = ["run", "--quiet", DATA / "original_keras" / "own_suite.py", "results", "tests", *LEFT_OUT]
    env = {**os.environ, **SWITCHES, "KERAS_HOME": str(tmp_path / "home")}
    # Not forked: the suite is a package named `tests` too.
    command = [sys.executable, "-m", "compat_callbacks", *command]
    output = output_of(
        subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True, timeout=3600)
    )

    results = [json.loads(line) for line in (tmp_path / "results").read_text().splitlines()]
    needs_theano = [f"{_BACKEND}{name}" for name in _NEED_THEANO]
    results = [result for result in results if result["test"].partition("[")[0] not in needs_theano]
    failed = {result["test"]: result["why"] for result in results if result["outcome"] == "failed"}
    passed = [result for result in results if result["outcome"] == "passed"]
    assert {test: why for test, why in failed.items() if test not in XFAILS} == {}
    assert len(passed) > 600, output
    assert len(passed) >= 0.98 * (len(passed) + len(failed))
