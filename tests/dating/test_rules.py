"""Rules declare what they keep, and read typed facts."""

import re
from pathlib import Path

import pytest

from compat_callbacks.migrate import rules
from compat_callbacks.migrate.source.facts import Observation, Seen
from tests.migrate.support import migrated

MASKED = "keras.Sequential([L.Embedding(9, 2, mask_zero=True), L.LSTM(2, return_sequences=True)])"


@pytest.mark.parametrize(
    ("code", "kept", "last", "first_without"),
    [
        ("keras.optimizers.Adam(0.1, 0.9, 0.99, 1e-8, 0.5)", "decay=0.5", "1.13", "1.14"),
        ("keras.Model().compile('adagrad', 'mse')", "initial_accumulator_value=0.0", "2.2", "2.3"),
        ("keras.callbacks.EarlyStopping(restore_best_weights=True)", "kept.EarlyStopping", "2.4", "2.5"),
        ("keras.preprocessing.image.ImageDataGenerator(shear_range=1)", "kept.ImageData", "2.8", "2.9"),
        (f"{MASKED}.compile('sgd', 'mse')", "kept.MeanOfAllSteps", "2.9", "2.10"),
        ("keras.Model().compile('rmsprop', 'mse')", "legacy.RMSprop", "2.10", "2.11"),
    ],
)
def test_a_behaviour_is_kept_up_to_the_release_that_changed_it(code, kept, last, first_without):
    text = f"from tensorflow import keras\nfrom tensorflow.keras import layers as L\n{code}\n"
    assert kept in migrated(text, "eager", tensorflow=last)[0]
    assert kept not in migrated(text, "eager", tensorflow=first_without)[0]


def test_no_rule_looks_at_the_release_itself():
    files = list(Path(rules.__file__).parent.rglob("*.py"))
    assert len(files) > 30
    assert [file.name for file in files if re.search(r"\.release\b|\bdating\b", file.read_text())] == []


def test_a_call_that_never_ran_is_not_a_misspelt_fact():
    seen = Seen.of(Observation(1, "fit", {"call_number": number, "batch_size": 8}) for number in (1, 2))
    assert (seen.ran, seen.batch_size, seen.outputs, Seen.of([]).ran) == (True, [8], [], False)
    with pytest.raises(AttributeError, match="batchsize"):
        Seen.of([Observation(1, "fit", {"batchsize": 8})])
