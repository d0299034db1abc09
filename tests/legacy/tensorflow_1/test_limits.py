"""What `tf.contrib` and `tf.estimator` refuse, and what they do without a network."""

import json

import pytest

from tests.legacy.scripts import output_of, run_source, write
from tests.originals import helpers
from tests.processes import run_python

ERRORS = """
import json, sys
import tensorflow as tf

def no_network(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        sys.exit("it reached for the network")

sys.addaudithook(no_network)
errors = {}
for line in LINES:
    try:
        exec(line)
    except Exception as error:
        errors[line] = f"{type(error).__name__}: {error}"
print(json.dumps(errors))
"""
TPU_ESTIMATOR = "TPUEstimator(print, config=tf.contrib.tpu.RunConfig(), train_batch_size=8"
REFUSED = {
    "tf.contrib.tensor_forest": ["AttributeError", "`tf.contrib.tensor_forest`", "not restored"],
    "import tensorflow.contrib.ffmpeg": ["ModuleNotFoundError", "`tf.contrib.ffmpeg`"],
    "from tensorflow.contrib.crf import Nothing": ["ImportError", "was not part of TensorFlow 1.15"],
    "tf.contrib.image.single_image_random_dot_stereograms([[1.0]])": ["NotRestoredError", "compiled"],
    "tf.contrib.eager.seterr('raise')": ["NotRestoredError", "enable_check_numerics"],
    "tf.estimator.BoostedTreesClassifier": ["AttributeError", "Decision Forests"],
    f"tf.contrib.tpu.{TPU_ESTIMATOR})": ["NoTpuError", "`use_tpu=False`"],
    f"tf.estimator.tpu.{TPU_ESTIMATOR}, use_tpu=True)": ["NoTpuError", "`use_tpu=False`"],
    # This name is the one for which a resolver would ask no host, were the refusal ever lost.
    "tf.contrib.cluster_resolver.TPUClusterResolver('local')": ["NoTpuError", "`TPUClusterResolver`"],
    "tf.distribute.cluster_resolver.TPUClusterResolver('local')": ["NoTpuError", "CPUs and GPUs"],
    "tf.contrib.tpu.keras_to_tpu_model": ["AttributeError", "CPUs and GPUs"],
}


def offline(folder, *arguments):
    return run_python("-m", "compat_callbacks", "run", *arguments, cwd=folder, env=helpers.offline(folder))


def assert_errors(done, expected):
    errors = json.loads(output_of(done))
    for line, parts in expected.items():
        assert [part for part in (*parts, "used at") if part not in errors.get(line, "")] == [], errors


@pytest.mark.versions
def test_what_cannot_work_says_so_when_used(tmp_path):
    assert_errors(run_source(tmp_path, f"LINES = {list(REFUSED)}{ERRORS}"), REFUSED)


def test_successors_fetch_nothing(tmp_path):
    source = """
        import tensorflow as tf
        from tensorflow.contrib import rnn
        from tensorflow.contrib.learn.python.learn.datasets.mnist import read_data_sets
        from tensorflow.contrib.tensorboard.plugins import projector
        rnn.GRUCell, projector.ProjectorConfig
        tf.contrib.summary.scalar, tf.contrib.data.map_and_batch, tf.contrib.framework.nest.is_sequence
    """
    done = offline(tmp_path, write(tmp_path / "script.py", source))
    assert output_of(done) == "" and "fetching" not in done.stderr


@pytest.mark.versions
def test_contrib_leaves_the_tensorflow_of_libraries_whole(tmp_path):
    source = """
        import sys
        import tensorflow as tf
        from tensorflow.python.util import nest
        names = set(dir(nest))
        tf.contrib.framework.arg_scope, tf.contrib.image.rotate
        print(names <= set(dir(nest)), hasattr(sys.modules["tensorflow"], "contrib"))
    """
    assert output_of(run_source(tmp_path, source)) == "True False"


@pytest.mark.parametrize("mode", ["graph", "eager"])
def test_log_dir_moves_the_scripts_writers_and_not_those_that_estimator_reads_back(mode, tmp_path):
    source = """
        import tensorflow as tf
        own = tf.summary.FileWriter("own")
        own.add_summary(tf.Summary(value=[tf.Summary.Value(tag="one", simple_value=1)]), 0)
        own.close()
        with tf.Graph().as_default():
            cached = tf.summary.FileWriterCache.get("model")
        cached.close()
        print(isinstance(cached, tf.summary.FileWriter))
    """
    assert output_of(run_source(tmp_path, source, "--mode", mode, "--log-dir", "moved")) == "True"
    assert {path.parent for path in tmp_path.rglob("events.*")} == {
        tmp_path / "moved/own",
        tmp_path / "model",
    }
