import pytest

from compat_callbacks.old_apis.idioms import STEPS
from tests.migrate.support import dedent, findings, migrated, rewrite

MODERN = {
    "Keras 3": """
        import keras
        import numpy as np
        net = keras.Sequential([keras.layers.LSTM(2), keras.layers.Conv2D(8, 3, 2)])
        net.compile(keras.optimizers.Adadelta(), lambda a, b: keras.ops.abs(a - b), metrics=["accuracy"])
        np.random.seed(1)
        net.fit(x, y, callbacks=[keras.callbacks.TensorBoard("logs", update_freq=100)])
        net.save(path)
    """,
    "only the name of a keyword": """
        from keras.optimizers import RMSprop, Adagrad
        optimizers = RMSprop(learning_rate=0.1), Adagrad()
    """,
    "only a habit": """
        from tensorflow import keras
        net = keras.Sequential([keras.Input((3, 2)), keras.layers.GRU(2)])
        net.compile("rmsprop", "mse", metrics=["mae"])
    """,
    "TensorFlow 2": """
        from __future__ import print_function
        import tensorflow as tf
        from tensorflow.keras import backend as K
        from tensorflow.keras.preprocessing.image import ImageDataGenerator
        @tf.function
        def step(x):
            tf.summary.scalar("x", K.mean(tf.nn.dropout(x, 0.1)), 1)
            return tf.losses.MeanSquaredError(), tf.optimizers.Adam(), tf.where(x, x, x)
    """,
    "our own v1 callback on Keras 3": """
        import keras
        import compat_callbacks
        net.fit(x, y, callbacks=[compat_callbacks.TensorBoard("logs", update_freq=100)])
    """,
    "a mark": """
        import keras  # Keras 3
        keras.optimizers.Adadelta()
    """,
    "other libraries": """
        import re
        import torch
        torch.optim.SGD(net.parameters(), lr=0.1)
        re.compile("a", re.I), forest.predict_proba(x), picture.save("a"), table.shape[0].value
    """,
}


@pytest.mark.parametrize("name", MODERN)
def test_a_modern_script_is_clean_and_stays_as_it_is(name):
    text = dedent(MODERN[name])
    assert findings(text) == []
    assert [migrated(text, step) for step in STEPS] == [(text, [])] * 3


def test_a_script_on_todays_tf_keras_changes_at_the_last_step_only():
    text = "import tf_keras as keras\nkeras.optimizers.RMSprop(), keras.layers.LSTM(2)\n"
    assert migrated(text, "eager") == (text, [])
    assert migrated(text, "keras3") == (text.replace("tf_keras as keras", "keras  # Keras 3"), [])


def test_an_early_tensorflow_2_script_gets_no_old_defaults_and_no_graph_mode():
    text = "import tensorflow as tf\ntf.random.set_seed(1)\n{0}.layers.GRU(2), {0}.optimizers.{1}=0.1)\n"
    expected = text.format("keras", "legacy.SGD(learning_rate").replace(
        "\n", "\nimport tf_keras as keras\n", 1
    )
    assert migrated(text.format("tf.keras", "SGD(lr"), "compat") == (expected, [])


def test_a_script_of_unknown_age_is_reported_and_not_guessed_at():
    text = "import keras\nkeras.optimizers.Adadelta()\n"
    (finding,) = findings(text)
    assert (finding.line, finding.idiom.name, finding.changes) == (2, "optimizer-defaults", None)
    assert "--assume-old" in finding.message
    assert migrated(text, "keras3") == (text, [(2, "optimizer-defaults")])
    assert "Adadelta(learning_rate=1.0)" in migrated(text, "keras3", assume_old=True)[0]


def test_files_that_import_one_another_are_of_one_age(tmp_path):
    plain = "import keras\ncell = keras.layers.LSTM(2)\n"
    (tmp_path / "nets").mkdir()
    (tmp_path / "nets" / "cells.py").write_text(plain)
    (tmp_path / "unrelated.py").write_text(plain)
    (tmp_path / "train.py").write_text("from nets import cells\nfrom keras.layers.core import Dense\n")
    rewrite("compat", tmp_path)
    assert "import tf_keras as keras" in (tmp_path / "nets" / "cells.py").read_text()
    assert "hard_sigmoid" in (tmp_path / "nets" / "cells.py").read_text()
    assert (tmp_path / "unrelated.py").read_text() == plain


def test_a_modern_looking_module_follows_the_script_that_needs_keras_2(tmp_path):
    (tmp_path / "net.py").write_text("import tensorflow as tf\ntf.function(tf.keras.layers.LSTM(2))\n")
    (tmp_path / "train.py").write_text("import net\nnet.model.fit_generator(batches)\n")
    rewrite("compat", tmp_path)
    assert (tmp_path / "net.py").read_text().endswith("\ntf.function(keras.layers.LSTM(2))\n")
