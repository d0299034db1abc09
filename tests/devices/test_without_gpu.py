"""What only a GPU could run runs on a CPU, under `run` and on the sides of `ab`."""

import json

import pytest

from tests.legacy.scripts import DATA, output_of, write
from tests.processes import run_python

NO_GPU = {"CUDA_VISIBLE_DEVICES": "-1"}


@pytest.mark.slow
@pytest.mark.versions
def test_ops_for_gpus_compute_what_their_counterparts_for_cpus_do(tmp_path):
    script = DATA / "devices" / "for_gpus.py"
    done = run_python("-m", "compat_callbacks", "run", script, cwd=tmp_path, env=NO_GPU)
    errors = json.loads(output_of(done))
    assert len(errors) == 20
    assert {name: error for name, error in errors.items() if not error < 1e-5} == {}
    assert done.stderr.count("TensorFlow sees no GPU") == 3


def test_a_session_script_for_a_gpu_trains(tmp_path):
    script = write(
        tmp_path / "script.py",
        """
        import tensorflow as tf
        with tf.device("/gpu:0"):
            w = tf.Variable(tf.ones([1, 1, 3, 1]))
            y = tf.nn.conv2d(tf.ones([1, 3, 2, 2]), w, [1] * 4, "SAME", data_format="NCHW", name="y")
            y = tf.nn.avg_pool(y, [1, 1, 2, 2], [1] * 4, "VALID", data_format="NCHW")
            step = tf.train.GradientDescentOptimizer(0.5).minimize(y)
        config = tf.ConfigProto()
        with tf.Session(config=config) as session:
            session.run(w.initializer)
            session.run(step)
            print(session.run("y:0").tolist(), config.allow_soft_placement)
        """,
    )
    done = run_python("-m", "compat_callbacks", "run", script, cwd=tmp_path, env=NO_GPU)
    assert output_of(done) == "[[[[1.5, 1.5], [1.5, 1.5]]]] False"
    assert "`channels_first` images run on the CPU" in done.stderr
