"""What the code shows, and when the user is asked."""

import json

import pytest

from compat_callbacks.dating.options import Asked
from compat_callbacks.dating.programs import date_command
from tests.dating.projects import dated, versions
from tests.legacy.scripts import write
from tests.migrate.support import migrated

IMPORTS = "import keras, tensorflow as tf\n"
CALLBACK = "class C(keras.callbacks.Callback):\n"
SIGNS = {
    "2.4.4": [
        "from keras.optimizers import schedules",
        "from keras.layers.core import Attention",
        "from keras.layers import *\nConv2D(4, 3, groups=p['groups'])",
        "keras.layers.Activation('gelu')",
        "try: keras.layers.Attention()\nexcept KeyboardInterrupt: pass",
        "keras.Sequential([tf.keras.layers.Dense(1)])",
        "from tensorflow.keras import Model\nModel().compile(keras.optimizers.SGD())",
        "tf.random.set_seed(1)",
        "tf.keras.Model().fit().history['val_accuracy']",
    ],
    "2.9.3": ["from keras.utils import pad_sequences as pad"],
    "2.12.1": ["tf.keras.optimizers.AdamW()"],
    "1.15.5/2.3.1": [
        "keras.optimizers.Adam(learning_rate=1, clipnorm=1)",
        "keras.metrics.AUC().name",
        "model.compile('sgd', loss='mse', metrics=['acc', 'AUC'])",
        "model.add_metric(loss, name='kl')",
        "history.history['accuracy']",
        "keras.callbacks.EarlyStopping(monitor='val_accuracy')",
        "keras.utils.plot_model(model, dpi=50)",
        "model.fit(x, y, validation_freq=2)",
        "model.fit(images.flow(x, y))",
        f"{CALLBACK} def on_train_batch_end(*_): pass",
    ],
    "1.15.5/2.2.5": ["model.compile(metrics=['accuracy']), model.fit(validation_freq=2).history['val_acc']"],
    "1.15.5/2.2.4": [
        "keras.Model(), tf.keras.Sequential([tf.keras.layers.Dense(1)])",
        "class Log:\n def add_metric(self): pass\nLog().add_metric()",
        f"{CALLBACK} def on_train_batch_end(): 1\n def on_batch_end(): 1",
        "keras.layers.Dense(1, name='a', input_shape=(1,), activation='selu')",
        "keras.layers.Misspelt, keras.backend.tf.nn.swish",
        "try: from keras.layers import Attention\nexcept: pass",
        "if hasattr(keras.layers, 'Attention'): keras.layers.Attention",
        "keras.activations.swish = f\nkeras.layers.Dense(1, activation='swish')",
        "get_custom_objects().update({'gelu': f})\nkeras.layers.Activation('gelu')",
        "model.compile(metrics=['accuracy'])  # val_accuracy",
        "logs.get('val_acc') or logs['val_accuracy']",
        "def accuracy(a, b): pass\nhistory['val_accuracy']",
        "scores = {'val_accuracy': 1}\nscores['val_accuracy']",
        "from keras_applications.resnet import ResNet101",
        "tf.Session(), tf.random.set_seed(1)",
    ],
    "1.15.5/2.1.6": ["from keras.layers import Dense, Merge", "keras.layers.merge([a, b], mode='sum')"],
    "1.15.5/1.2.2": ["from keras import backend, initializations"],
}


@pytest.mark.parametrize(("code", "expected"), [(code, key) for key in SIGNS for code in SIGNS[key]])
def test_a_sign_chooses_the_release_that_has_it(code, expected, tmp_path):
    assert versions(dated(tmp_path, IMPORTS + code)) == expected


@pytest.mark.parametrize(
    ("pins", "code", "choices"),
    [
        ("keras==2.2.4", "keras.optimizers.SGD(learning_rate=1)", "`--keras 2.3.1` or `--keras 2.2.4`"),
        ("", "keras.metrics.AUC, keras.backend.image_dim_ordering()", "`--keras 2.3.1` or `--keras 2.2.4`"),
        ("", "tf.Session(), keras.layers.Attention", "`--keras 2.2.4` or `--tensorflow 2.4`"),
        ("tensorflow==2.5.1\nkeras>=2.0.8", "", "`--tensorflow 2.5` or `--keras 2.2.4`"),
        ("tensorflow==2.8.0", "", "`--tensorflow 2.8` or `--keras 2.2.4`"),
        (
            "tensorflow==1.14.0",
            "tf.keras.Model(), tf.random.set_seed",
            "`--tensorflow 2.4` or `--tensorflow 1.14`",
        ),
    ],
)
def test_a_conflict_asks_for_an_option_and_either_answer_settles_it(pins, code, choices, tmp_path):
    assert choices in dated(tmp_path, IMPORTS + code, pins).question
    for name, version in (choice.strip("`-").split() for choice in choices.split(" or ")):
        assert getattr(dated(tmp_path, IMPORTS + code, pins, **{name: version}).settled(), name).startswith(
            version
        )


def test_a_keyword_that_the_pinned_release_ignored_is_asked_about_and_never_renamed(tmp_path):
    code = "import tensorflow as tf\ntf.keras.optimizers.SGD(lr=0.5)\n"
    assert "`--tensorflow 2.12`" in dated(tmp_path, code, "tensorflow==2.12.0").question
    text, left = migrated(code, "keras3", tensorflow="2.12")
    assert "lr=0.5" in text and left == [(2, "optimizer-lr")]


def test_a_conflict_between_releases_that_train_alike_asks_nothing(tmp_path):
    release = dated(tmp_path, "from keras.layers import Merge", "keras==2.2.2").settled()
    assert release.keras == "2.1.6" and "despite keras==2.2.2" in str(release)


def test_a_name_to_monitor_yields_to_a_pin(tmp_path):
    code = IMPORTS + "keras.callbacks.EarlyStopping(monitor='val_accuracy')"
    assert versions(dated(tmp_path, code, "keras==2.1.6")) == "1.15.5/2.1.6"


@pytest.mark.parametrize(
    ("code", "others"),
    [
        ("import net", {"net/__init__.py": "from .parts import deep", "net/parts/deep.py": "{}"}),
        ("import sys\nsys.path.append('lib')\nimport deep", {"lib/deep.py": "{}"}),
        ("import net", {"net.py": "import keras", "tools/train.py": "import net\n{}"}),
    ],
    ids=["imported", "on an edited path", "shares the model"],
)
def test_the_files_that_ran_with_a_script_date_it(code, others, tmp_path):
    sign = "import keras; keras.metrics.AUC"
    release = dated(
        tmp_path, f"import keras\n{code}", others={name: text.format(sign) for name, text in others.items()}
    )
    assert release.keras == "2.3.1" and "`keras.metrics.AUC` at " in str(release)


def test_an_unrelated_script_and_a_broken_module_date_nothing(tmp_path):
    others = {"other.py": "from keras.metrics import AUC", "broken.py": "from keras.metrics import AUC ("}
    assert dated(tmp_path, "import keras, broken", others=others).evidence == ()


def test_a_later_cell_a_module_and_a_folder_are_dated_too(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cells = [{"cell_type": "code", "source": text} for text in ("!ls\nimport keras", "keras.metrics.AUC")]
    write(tmp_path / "a.ipynb", json.dumps({"nbformat": 4, "metadata": {}, "cells": cells}))
    write(tmp_path / "tool" / "__main__.py", "from keras.metrics import AUC")
    for script, is_module in (("a.ipynb", False), ("tool", True), ("tool", False)):
        assert date_command(script, is_module, Asked()).keras == "2.3.1"
