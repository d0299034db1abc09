"""A cause gives both lines and the first step, and names an idiom only where its conditions hold."""

from pathlib import Path

import pytest

from tests.compare.ab_support import ab

pytestmark = pytest.mark.slow
PAIRS = Path(__file__).parents[1] / "data" / "causes"
SCRIPT = """import keras, numpy as np
L, O = keras.layers, keras.optimizers
x = np.random.RandomState(0).rand(16, 3, 2).astype("float32")
layer = {}
optimizer = {}
model = keras.Sequential([L.InputLayer((3, 2)), layer, L.Flatten(), L.Dense(1)])
model.compile(optimizer, "mse")
model.fit(x, x[:, 0, :1], batch_size=4, epochs=2, shuffle=False, verbose=0)
"""


@pytest.mark.parametrize(
    ("name", "kind", "step", "lines", "idiom", "words"),
    [
        ("clipped_one_by_one", "update", 0, (26, 22), "gradient-clipping", "global_clipnorm"),
        ("logits_taken_as_chances", "loss", 0, (20, 15), None, "from_logits"),
        ("weight_penalty_lost", "loss", 0, (14, 14), None, "model.losses"),
        ("target_network_copied_once", "loss", 5, (33, 30), None, "target/dense/kernel"),
        ("batch_norm_wrong_hint", "update", 0, (14, 32), None, "training=True"),
    ],
)
def test_the_cause_does_not_mislead(name, kind, step, lines, idiom, words):
    comparison = ab("old.py", "new.py", cwd=PAIRS / name)
    cause = comparison.cause
    assert (cause.kind, cause.step, cause.idiom) == (kind, step, idiom), str(comparison)
    assert (cause.line_a, cause.line_b) == (f"old.py:{lines[0]}", f"new.py:{lines[1]}")
    assert words in cause.advice


@pytest.mark.parametrize(
    ("old", "new", "line", "idiom", "words"),
    [
        (("L.LSTM(2, return_sequences=True)", "O.SGD(0.1)"), None, 4, "rnn-defaults", "hard_sigmoid in A"),
        (("L.BatchNormalization()", "O.SGD(0.1)"), None, 4, "batch-norm-averages", "kept"),
        (("L.Dense(2, activity_regularizer='l2')", "O.SGD(0.1)"), None, 8, "loss-scaling", "old.py:4"),
        (("L.Dense(2)", "O.SGD(0.1, decay=0.1)"), None, 5, "optimizer-decay", "schedule"),
        (("L.Dense(2)", "O.RMSprop(0.01)"), ("L.Dense(2)", "O.RMSprop(0.001)"), 5, None, "0.01 in A"),
    ],
)
def test_an_idiom_is_named_where_it_is_the_cause(tmp_path, old, new, line, idiom, words):
    (tmp_path / "old.py").write_text(SCRIPT.format(*old))
    (tmp_path / "new.py").write_text("\n" + SCRIPT.format(*new or old))
    comparison = ab("old.py", "new.py", cwd=tmp_path, keras="2.2.4")
    cause = comparison.cause
    assert (cause.idiom, cause.line_a, cause.line_b) == (idiom, f"old.py:{line}", f"new.py:{line + 1}"), cause
    assert words in cause.advice


def test_a_bare_variable_is_found_where_it_was_made(tmp_path, original):
    pair = PAIRS / "clipped_one_by_one"
    (tmp_path / "new.py").write_text(
        (pair / "new.py").read_text().replace("1], stddev=0.5", "1], stddev=0.4")
    )
    cause = ab(pair / "old.py", "new.py", cwd=tmp_path, original=True, steps=1).cause
    assert (cause.kind, Path(cause.line_a).name, cause.line_b) == ("setup", "old.py:9", "new.py:10")
