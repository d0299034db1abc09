"""Over generated pins and signs, `run` and `migrate` come to one release, and train alike on it."""

import json
import random
from typing import NamedTuple

import pytest

from compat_callbacks.dating.options import Asked
from compat_callbacks.dating.programs import date_command
from compat_callbacks.migrate.migration import migrate
from compat_callbacks.migrate.project.files import read
from compat_callbacks.migrate.project.standing import set_contexts
from compat_callbacks.migrate.project.workers import Workers
from tests.legacy.scripts import output_of, run, write
from tests.processes import run_python

SEED, COUNT = 21, 120
IMPORTS = ("import keras", "from tensorflow import keras")
TENSORFLOW_PINS = (
    "",
    "",
    "",
    "==1.12.0",
    "<1.14",
    ">=1.4",
    "==1.15.2",
    "==2.1.0",
    "==2.4.1",
    "==2.12.0",
    "==2.19",
)
KERAS_PINS = ("", "", "", "==2.1.2", ">=2.2,<2.4", "==2.2.4", "==2.3.1", ">2.2.4", "==2.4.3", ">=3")
SIGNS = (
    *("pass",) * 3,
    "keras.optimizers.SGD(learning_rate=0.1)",
    "keras.optimizers.SGD(lr=0.1)",
    "keras.metrics.AUC",
    "keras.layers.LayerNormalization",
    "tf.random_normal",
    "tf.random.set_seed",
    "tf.function",
)
# Its result depends on the gates, the GRU's reset, the moving averages and the optimizer's defaults.
SCRIPT = """\
import json
import numpy as np
import tensorflow as tf
{imports}

def never_called():
    {sign}

model = keras.models.Sequential([
    keras.layers.LSTM(3, input_shape=(4, 2), return_sequences=True),
    keras.layers.GRU(3),
    keras.layers.BatchNormalization(),
    keras.layers.Dense(1),
])
waves = lambda *shape: np.sin(1.0 + np.arange(np.prod(shape))).reshape(shape)
model.set_weights([waves(*old.shape) if old.ndim > 1 else old for old in model.get_weights()])
model.compile(keras.optimizers.Adadelta(), "mse")
losses = [float(model.train_on_batch(2 * waves(32, 4, 2), waves(32, 1))) for _ in range(4)]
print(json.dumps(losses + [float(abs(model.predict(waves(3, 4, 2), verbose=0)).sum())]))
"""


class Project(NamedTuple):
    imports: str
    sign: str
    tensorflow: str
    keras: str

    def written(self, folder):
        write(folder / "requirements.txt", f"tensorflow{self.tensorflow}\nkeras{self.keras}\n")
        return write(folder / "main.py", SCRIPT.format(**self._asdict()))


def projects():
    chance = random.Random(SEED)
    return [Project(*map(chance.choice, (IMPORTS, SIGNS, TENSORFLOW_PINS, KERAS_PINS))) for _ in range(COUNT)]


def kind_of(release):
    """The releases that train this script alike, by their change logs and not by the catalogue."""
    version = tuple(map(int, (release.keras if release.is_standalone else release.tensorflow).split(".")))
    if release.is_standalone:
        return "Keras 2.1.2" if version < (2, 1, 3) else "Keras 2.2" if version < (2, 3) else "Keras 2.3"
    firsts = {"2.11": (2, 11), "2.0": (2,), "1.14": (1, 14), "1.0": (1,)}
    return "tf.keras " + next(name for name, first in firsts.items() if version >= first)


WORDS = (
    "hard_sigmoid",
    "reset_after=False",
    "kept.BatchNormalization()",
    "learning_rate=1.0",
    "epsilon=1e-08",
    "legacy.Adadelta",
)
KEPT = {
    "Keras 2.1.2": "xx.xxx",
    "Keras 2.2": "xxxx.x",
    "Keras 2.3": ".x.x.x",
    "tf.keras 1.0": "xx.x.x",
    "tf.keras 1.14": "xx...x",
    "tf.keras 2.0": ".....x",
    "tf.keras 2.11": "......",
}


def migrated(script, step):
    file = read(script)
    return None if migrate([file], step, Asked(assume_old=True), Workers()) else file


def test_both_come_to_one_release_or_both_ask(tmp_path):
    kinds, asked = set(), 0
    for project in projects():
        script = project.written(tmp_path)
        release, file = date_command(str(script), False, Asked()), read(script)
        conflicts = set_contexts([file], Asked(assume_old=True))
        assert (file.origin, [str(each.error) for each in conflicts]) == (
            release,
            [release.question] * bool(release.question),
        ), project
        if release.question:
            asked += 1
            continue
        kinds.add(kind := kind_of(release))
        text = migrated(script, "compat").text
        assert "".join("x" if word in text else "." for word in WORDS) == KEPT[kind], (project, str(release))
        # Without --assume-old it is the same release, wherever something shows that the code is old.
        set_contexts([file], Asked())
        assert (file.context.release == release) == release.is_shown, project
    assert kinds == KEPT.keys() and 0 < asked < COUNT / 3


@pytest.mark.slow
def test_both_train_alike_on_each_kind_of_release(tmp_path):
    results = {}
    for number, project in enumerate(projects()):
        script = project.written(tmp_path / str(number))
        release = date_command(str(script), False, Asked())
        if release.question or (kind := kind_of(release)) in results:
            continue
        results[kind] = json.loads(output_of(run(script, cwd=script.parent)))
        script.write_text(migrated(script, "eager").text)
        new = json.loads(output_of(run_python(script, cwd=script.parent)))
        assert new == pytest.approx(results[kind], rel=1e-3), (project, str(release))
    assert results.keys() == KEPT.keys()
    # The script tells the releases apart, so a wrong one could not pass.
    telling = [
        results[kind] for kind in ("Keras 2.2", "Keras 2.3", "tf.keras 1.0", "tf.keras 1.14", "tf.keras 2.0")
    ]
    assert not any(
        a == pytest.approx(b, rel=2e-3) for index, a in enumerate(telling) for b in telling[:index]
    )
