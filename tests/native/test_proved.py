"""The whole step with its proof, and its result where there is nothing but TensorFlow and Keras."""

import importlib.metadata
import os
import subprocess
import sys
from pathlib import Path

import keras
import numpy as np
import pytest
from packaging.requirements import Requirement

from tests.migrate.projects import migrate, write

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not hasattr(keras, "ops"), reason="this TensorFlow comes with Keras 2"),
]

SCRIPT = """\
import numpy as np
from keras.layers import Dense
from keras.models import Sequential
from keras.optimizers import RMSprop
from keras.utils import Sequence

x = np.linspace(0, 1, 64).reshape(16, 4)


class Batches(Sequence):
    def __len__(self):
        return 4

    def __getitem__(self, index):
        return x[index::4], x[index::4, :1]


model = Sequential([Dense(1, activation="hard_sigmoid", input_shape=(4,), kernel_initializer="ones")])
model.compile(RMSprop(lr=0.1), "mse")
model.fit_generator(Batches(), steps_per_epoch=3, epochs=2, verbose=0)
for row in x[:3]:
    print(model.predict(row[None])[0, 0])
model.save("model.h5")
"""


def only_tensorflow_and_keras(folder):
    """Links to what `pip install tensorflow keras` brings."""
    pending, seen = [*importlib.metadata.packages_distributions()["tensorflow"], "keras"], set()
    while pending:
        distribution = importlib.metadata.distribution(pending.pop())
        if distribution.name in seen:
            continue
        seen.add(distribution.name)
        needs = map(Requirement, distribution.requires or ())
        pending += [each.name for each in needs if not each.marker or each.marker.evaluate({"extra": ""})]
        for top in {file.parts[0] for file in distribution.files} - {"..", "__pycache__"}:
            if not (folder / top).exists():
                (folder / top).symlink_to(distribution.locate_file(top))
    return folder


def test_an_old_script_is_freed_and_proved_by_one_command(tmp_path, tmp_path_factory, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    write({"main.py": SCRIPT})
    assert migrate("native", ".", "--assume-old", "--prove", "main.py", "--write") == 0
    assert capsys.readouterr().err.splitlines()[-1].startswith("Proved")
    assert all(f"kept.{name}" in Path("main.py").read_text() for name in ("endless", "predict", "RMSprop"))

    libraries = only_tensorflow_and_keras(tmp_path_factory.mktemp("libraries"))
    program = """
import importlib.util, keras, main
assert not any(map(importlib.util.find_spec, ["compat_callbacks", "tf_keras"]))
print(keras.models.load_model("model.h5", compile=False)(main.x[2:3]).numpy()[0, 0])
"""
    environment = {**os.environ, "PYTHONPATH": str(libraries)}
    done = subprocess.run([sys.executable, "-Sc", program], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    values = np.array(done.stdout.split(), float)
    assert len(values) == 4 and values[2] == pytest.approx(values[3])
