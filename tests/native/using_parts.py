"""Uses the parts of `kept`, or of a copy. As a script, it takes the folder that holds the copies."""

import ast
import builtins
import importlib
import json
import sys
import textwrap
from pathlib import Path

import keras
import numpy as np
import tensorflow as tf

OPTIMIZERS = ("SGD", "RMSprop", "Adagrad", "Adadelta", "Adam", "Adamax", "Nadam")
_GIVEN = {"keras": keras, "np": np, "tf": tf}
WORDS = np.array([[1, 2, 0], [3, 1, 2]])


def examples_of(kept):
    """Those of the docstrings' examples that need no other names."""
    found = {}
    for name in kept.__all__:
        code = textwrap.dedent(getattr(kept, name).__doc__.split("```python")[1].split("```")[0])
        names = [node for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Name)]
        own = {node.id for node in names if isinstance(node.ctx, ast.Store)}
        if {node.id for node in names} <= {"kept", *own, *_GIVEN, *dir(builtins)}:
            found[name] = code
    return found


def outcomes(kept, examples):
    def outcome(code):
        try:
            exec(code, {"kept": kept, **_GIVEN})
        except Exception as error:  # some examples belong inside a step, and then fail alike
            return type(error).__name__
        return "runs"

    return {name: outcome(code) for name, code in examples.items()}


def model_of(kept):
    keras.utils.set_random_seed(0)
    words = keras.Input((3,), dtype="int32")
    steps = keras.layers.Embedding(4, 2, mask_zero=True)(words)
    steps = kept.Bidirectional(kept.GRU(2, recurrent_activation=kept.hard_sigmoid, return_sequences=True))(
        steps
    )
    steps = kept.TimeDistributed(kept.BatchNormalization())(kept.Merge("add")([steps, steps]))
    steps = kept.Lambda("lambda x: K.square(x) + K.mean(x, 1, keepdims=True)")(steps)
    last = kept.ActivityRegularization(l2=0.1)(kept.CuDNNLSTM(2)(steps))
    model = kept.Functional(words, keras.layers.Softmax()(last))
    model.compile(kept.Nadam(decay=0.1), kept.categorical_crossentropy, run_eagerly=True)
    return model


def losses_of(model):
    return [float(model.train_on_batch(WORDS, np.eye(2))) for _ in range(2)]


def steps_of(kept, name):
    optimizer, weight = getattr(kept, name)(decay=0.5, clipvalue=1.5), keras.Variable([1.0, 2.0])
    for _ in range(3):
        optimizer.apply([weight * weight], [weight])
    return weight.numpy().tolist()


def main(folder):
    sys.modules.update(compat_callbacks=None, tf_keras=None)
    sys.path.insert(0, str(folder))
    for path in sorted(folder.glob("only_*.py")):
        assert hasattr(importlib.import_module(path.stem), path.stem.split("_", 2)[2])
    kept, python2 = map(importlib.import_module, ("kept", "python2"))
    model = model_of(kept)
    results = {
        "examples": outcomes(kept, json.loads((folder / "examples.json").read_text())),
        "steps": {name: steps_of(kept, name) for name in OPTIMIZERS},
        "made": losses_of(model),
        "loaded": losses_of(loaded(folder / "before.keras")),
        "modules": [
            kept.HParams(rate=0.1).parse("rate=2").rate,
            kept.read_data_sets("", fake_data=True).train.num_examples,
            kept.KerasRegressor(lambda size: None, size=1, epochs=2).get_params()["epochs"],
        ],
        "python2": [python2.divide([7], np.array([2])).tolist(), python2.map(python2.round, [2.5])],
    }
    model.save(folder / "after.keras")
    (folder / "results.json").write_text(json.dumps(results))


def loaded(path):
    model = keras.models.load_model(path)
    model.run_eagerly = True
    return model


if __name__ == "__main__":
    main(Path(sys.argv[1]))
