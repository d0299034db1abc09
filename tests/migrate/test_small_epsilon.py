"""A batch normalization with a small epsilon gives what it gave on 1.15, where images had a least one."""

import json

import numpy as np
import pytest

from tests.migrate.support import migrated
from tests.processes import run_python

pytestmark = pytest.mark.slow
START = """\
import json
import numpy as np
import tensorflow as tf
tf.set_random_seed(1)
images = np.array([1e-3, -1e-3], "float32").reshape(2, 1, 1, 1)
"""
WITH_KERAS = """
def loss(rows):
    normalizing = keras.layers.BatchNormalization(epsilon=1e-8, input_shape=rows.shape[1:])
    model = keras.models.Sequential([normalizing])
    model.compile("sgd", "mae")
    return float(model.train_on_batch(rows, 0 * rows))
print(json.dumps([loss(images), loss(images[:, 0, 0])]))
"""
WITH_A_SESSION = """
def normalized(rows):
    x = tf.constant(rows)
    return tf.reduce_max(tf.layers.batch_normalization(x, epsilon=1e-8, training=True))
fused = tf.reduce_max(tf.nn.fused_batch_norm(images, [1.0], [0.0], epsilon=1e-8)[0])
results = [(normalized(images) + fused) / 2, normalized(images[:, 0, 0])]
session = tf.Session()
session.run(tf.global_variables_initializer())
print(json.dumps([float(each) for each in session.run(results)]))
"""


@pytest.mark.parametrize(
    ("body", "step"),
    [
        ("import keras" + WITH_KERAS, "keras3"),
        ("from tensorflow import keras" + WITH_KERAS, "compat"),
        (WITH_A_SESSION, "compat"),
    ],
    ids=["keras", "tf.keras", "session"],
)
def test_only_that_of_images_is_raised(body, step, tmp_path):
    text, left = migrated(START + body, step)
    (tmp_path / "new.py").write_text(text)
    done = run_python(tmp_path / "new.py")
    assert (left, done.returncode) == ([], 0), text + done.stderr
    expected = 1e-3 / np.sqrt(1e-6 + np.array([1.001e-5, 1e-8]))
    assert json.loads(done.stdout) == pytest.approx(expected, rel=1e-4), text
