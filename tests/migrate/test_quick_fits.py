"""`fit` and `predict` go to `kept` where Keras 3's own would be slower than the old ones."""

import dataclasses
import os
import re
from pathlib import Path

import pytest

from compat_callbacks.dating.options import Asked
from compat_callbacks.migrate.migration import migrate
from compat_callbacks.migrate.project.files import file_of
from compat_callbacks.migrate.project.workers import Workers
from compat_callbacks.migrate.source.facts import Observation
from tests.compare.ab_support import ab
from tests.migrate.support import assert_migrates, dedent

OLD = """
import keras, numpy as np
x = np.random.RandomState(0).randn(83, 3)
model = keras.Sequential([keras.Input((3,)), keras.layers.Dropout(0.3), keras.layers.Dense(1)])
model.compile(keras.optimizers.Adam(0.01), "mse", jit_compile=False)
print(model.fit(x, x[:, :1], batch_size=2, epochs=2, validation_split=0.1, verbose=0).history["val_loss"])
for row in x[:3, None]:
    model.fit(row, model.predict(row, verbose=0) + 1, verbose=0)
"""
NEW = "from compat_callbacks import kept" + re.sub(r"model\.(fit|predict)\(", r"kept.\1(model, ", OLD)
SKIPS_A_BATCH = """
from compat_callbacks.kept.training.traced_steps import Batches
whole = Batches.train_on_several
Batches.train_on_several = lambda self, arrays: whole(self, [each[:-2] for each in arrays])
"""


def test_a_model_is_known_in_a_returned_tuple_and_one_that_is_not_known_is_reported():
    diff = """
         def build():
             return keras.Sequential(), 2
         net, size = build()
         other, size = library.build()
         for _ in range(9):
        -    net.fit(x[:1], net.predict(x[:1]), verbose=0)
        +    kept.fit(net, x[:1], kept.predict(net, x[:1]), verbose=0)
             other.fit(x[:1], y, verbose=0)  # left: small-calls
             other.fit(x, y, verbose=0)
    """
    assert_migrates(diff, "eager")


def rewritten_fits(source):
    """Each line is taken to have had arrays, and many steps if its comment says so."""
    text = "import keras\nnet = keras.Sequential()\n" + dedent(source)
    file = file_of(Path("script.py"), text.encode())
    arrays = {"call_number": 1, "is_one_batch": False}
    seen = [
        Observation(number, "fit", {**arrays, **({"has_many_steps": True} if "# many" in line else {})})
        for number, line in enumerate(text.splitlines(), 1)
    ]
    file.context = dataclasses.replace(file.context, observations=tuple(seen), was_observed=True)
    assert not migrate([file], "keras3", Asked(assume_old=True), Workers())
    return [line.partition("  #")[0].strip() for line in file.text.splitlines() if ".fit(" in line]


def test_a_long_fit_of_arrays_is_rewritten_unless_it_needs_the_loop_of_keras():
    source = """
        net.fit(x, y, 8, 2, validation_split=0.1, callbacks=[keras.callbacks.CSVLogger('log')])  # many
        net.fit(x, y)
        net.fit(x, y, steps_per_epoch=500)  # many
        net.fit(x, y, **options)  # many
        net.fit(x, y, callbacks=[keras.callbacks.TensorBoard()])  # many
    """
    assert [line.partition(", y")[0] for line in rewritten_fits(source)] == [
        "kept.fit(net, x",
        *["net.fit(x"] * 4,
    ]


def test_a_short_fit_shares_the_traces_of_small_calls():
    source = """
        net.fit(x, y, epochs=2)
        while True:
            net.fit(x, y, verbose=0)
    """
    assert rewritten_fits(source) == ["kept.fit(net, x, y, epochs=2)", "kept.fit(net, x, y, verbose=0)"]


@pytest.mark.slow
@pytest.mark.parametrize("has_fault", [False, True])
def test_ab_judges_each_step_of_a_call_that_takes_several(tmp_path, has_fault):
    if has_fault and len(os.sched_getaffinity(0)) == 1:
        pytest.skip("on one core, each step has a call of its own")
    (tmp_path / "old.py").write_text(OLD)
    (tmp_path / "new.py").write_text(SKIPS_A_BATCH * has_fault + NEW)
    comparison = ab("old.py", "new.py", cwd=tmp_path, plain_old=True)
    assert comparison.verdict == ("differ" if has_fault else "agree"), str(comparison)
