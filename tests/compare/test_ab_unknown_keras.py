import pytest

from compat_callbacks.ab.experiment import Experiment, SideFailedError, run_experiment
from compat_callbacks.compare.settings import Settings
from tests.processes import run_python

SCRIPT = """
import numpy as np, tf_keras as keras
model = keras.Sequential([keras.layers.Dense(1, input_shape=(1,))])
model.compile("sgd", "mse")
model.fit(np.ones((2, 1)), np.ones((2, 1)), verbose=0)
"""
SIDE = """
import sys
from unittest import mock
from compat_callbacks.ab import side
with mock.patch({fault}):
    sys.exit(side.main(side.Plan.load(sys.argv[1])))
"""


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("'compat_callbacks.ab.pins.training.in_every_keras', return_value='moved'", "no Model class"),
        ("'compat_callbacks.ab.pins.model_calls._with_callbacks', return_value=[]", "did not call"),
    ],
)
def test_hooks_that_never_fire_are_an_error_that_names_the_versions(fault, message, tmp_path):
    script, side = tmp_path / "script.py", tmp_path / "side.py"
    script.write_text(SCRIPT)
    side.write_text(SIDE.format(fault=fault))

    def start(arguments, output):
        finished = run_python(side, arguments[-1], cwd=tmp_path)
        output.write_text(finished.stdout + finished.stderr)
        return finished.returncode

    with pytest.raises(SideFailedError, match=rf"{message}.*Installed: tensorflow.*Supported: TensorFlow"):
        run_experiment(Experiment(str(script), str(script), plain_old=True), Settings(), start=start)
