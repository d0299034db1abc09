"""A script that leaves the shuffling of arrays to `fit` still gets a new order in each epoch."""

import pytest

from tests.compare.ab_support import ab
from tests.migrate.support import migrated

START = "import keras\nfrom keras.layers.core import Dense\nmodel = keras.Sequential([Dense(1)])\n"
LINE = "kept.reshuffle_each_epoch()\n"


@pytest.mark.parametrize(
    ("code", "is_needed"),
    [
        ("model.fit(x, y, nb_epoch=2)", True),
        ("model.fit(x, epochs=count)", True),
        ("model.fit(x, y, **options)", True),
        ("model.fit(x, y, epochs=2, callbacks=[keras.callbacks.TensorBoard()])", True),
        ("for turn in turns:\n    model.fit(x, y)", True),
        ("model.fit(x, y)\nmodel.fit(x, y)", True),
        ("def train(net):\n    net.fit(x, y, epochs=2)", True),
        ("keras.wrappers.scikit_learn.KerasClassifier(build, epochs=2)", True),
        ("model.fit(x, y)", False),
        ("model.fit(x, y, epochs=1)", False),
        ("model.fit(x, y, epochs=2, shuffle=False)", False),
        ("model.fit(rows.batch(2), epochs=2)", False),
        ("model.fit_generator(batches(), steps_per_epoch=3, epochs=2)", False),
        ("for turn in turns:\n    scaler.fit(x, y)", False),
    ],
)
def test_the_line_is_added_once_where_it_may_change_the_orders(code, is_needed):
    text, _ = migrated(f"{START}{code}\n", "keras3")
    assert text.count(LINE) == is_needed
    assert not is_needed or text.index("from compat_callbacks import kept\n") < text.index(LINE)
    assert migrated(text, "keras3", assume_old=True)[0] == text


def test_the_line_follows_a_late_import_of_the_parts():
    late = "from compat_callbacks.kept import tf_keras as kept\nmodel.fit(x, y, epochs=2)\n"
    text, _ = migrated(START + late, "keras3")
    assert text.index("import kept\n") < text.index(LINE) < text.index("model.fit")


STOCK = """
import keras, numpy as np
x = np.random.randn(12, 3)
model = keras.Sequential([keras.Input((3,)), keras.layers.Dense(1)])
model.compile("sgd", "mse", jit_compile=False)
model.fit(x, x[:, :1], batch_size=4, epochs=2, verbose=0)
print(np.random.rand())
"""


@pytest.mark.slow
@pytest.mark.parametrize("new_reshuffles", [False, True])
def test_abs_headline_tells_of_an_order_that_only_b_would_repeat(tmp_path, new_reshuffles):
    reshuffling = f"from compat_callbacks import kept\n{LINE}{STOCK}"
    old, new = (STOCK, reshuffling) if new_reshuffles else (reshuffling, STOCK)
    (tmp_path / "old.py").write_text(old)
    (tmp_path / "new.py").write_text(new)
    comparison = ab("old.py", "new.py", cwd=tmp_path, plain_old=True)
    assert comparison.verdict == "agree", str(comparison)
    assert ("the same order in every epoch" in comparison.summary) != new_reshuffles
    assert (LINE.strip() in str(comparison).splitlines()[0]) != new_reshuffles
