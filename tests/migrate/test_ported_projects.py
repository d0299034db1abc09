"""The Keras projects run on Keras 3 once the lines that `migrate` lists are edited, and no others."""

import re
import shutil

import pytest

from tests.legacy.test_cases import words_and_numbers
from tests.migrate.support import rewrite
from tests.migrate.test_cases import DATA
from tests.processes import run_python

_SUM_OF_LOSSES = """\
        class Trainer(keras.Model):
            def compute_loss(self, x, y, y_pred, sample_weight=None, training=True):
                for tracker, value in zip(self.trackers, y_pred[2:]):
                    tracker.update_state(value)
                decays = [1e-3 * tf.reduce_mean(tf.square(w)) for w in self.trainable_weights]
                return tf.add_n([*y_pred[2:], *decays])
        model = self.model = Trainer(model.inputs, model.outputs)
        model.trackers = [keras.metrics.Mean(name) for name in LOSSES]
"""
_BY_NAME = """\
        trained = Detector(True).model
        trained.load_weights(path)
        for layer in (layer for layer in layers if layer.weights):
            layer.set_weights(trained.get_layer(layer.name).get_weights())
"""
_COPY = "lambda layer: type(layer).from_config(layer.get_config()) if layer.weights else layer"
_WITH_UPDATES = """\
def WithUpdates(inner, more):
    apply = inner.apply
    def both(*arguments):
        apply(*arguments)
        for target, source in more:
            target.assign(0.9 * target + 0.1 * source)
    inner.apply = both
    return inner
"""
# For each file, a pattern and what takes its place.
EDITS = {
    "detector": {
        "main.py": [
            (r"\), \[\]\n", "),\n"),
            (r"glob\.glob\('logs/events\*'\)", "glob.glob('logs/*/events*')"),
        ],
        "network.py": [
            (r"from keras.engine import saving\n", ""),
            (r" +model._losses, (.*\n)+? +model.add_loss\(tf.add_n.*\n", _SUM_OF_LOSSES),
            (r" +model.metrics_names .*\n.*\n", ""),
            (r" +saving.load_weights_from.*\n", _BY_NAME),
        ],
    },
    "dqn": {
        "agent.py": [
            (r"from tf_keras.models import model_from_config\n", ""),
            (r"model_from_config\(.*", f"keras.models.clone_model(model, clone_function={_COPY})"),
            (r"class WithUpdates(.*\n)+? +return self.updates\n", _WITH_UPDATES),
            (r"body.output.shape", "body.outputs[0].shape"),
            (r"body.input,", "body.inputs[0],"),
        ],
        "main.py": [
            (r"[\w.]*load_model\('target.h5', compile=False\)", "agent.target"),
            (r"'logs/events\*'", "'logs/train/events*'"),
        ],
    },
}


@pytest.mark.slow
@pytest.mark.parametrize("name", EDITS)
def test_the_listed_edits_are_enough(name, tmp_path, capsys):
    folder = shutil.copytree(DATA / "projects" / name, tmp_path / name)
    assert rewrite("keras3", folder) == 1
    listed = set(re.findall(r"(\w+\.py):(\d+): ", capsys.readouterr().err))
    for file, edits in EDITS[name].items():
        migrated = text = (folder / file).read_text()
        for pattern, code in edits:
            line = migrated.count("\n", 0, re.search(pattern, migrated).start()) + 1
            assert (file, str(line)) in listed, pattern
            text = re.sub(pattern, code, text, count=1)
        (folder / file).write_text(text)
    done = run_python("main.py", cwd=folder)
    assert done.returncode == 0, done.stderr
    # The first weights are drawn otherwise, so the numbers differ. The names of the history's values do not.
    found, expected = (
        [word for word in words_and_numbers(text)[0] if word.isidentifier()]
        for text in (done.stdout, (folder / "expected.txt").read_text())
    )
    assert found == expected
    assert "nan" not in done.stdout
