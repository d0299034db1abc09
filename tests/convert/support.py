"""Converts in this process and without the check, to compare with what an original recorded."""

import importlib
from pathlib import Path

import numpy as np

from compat_callbacks.convert import command
from compat_callbacks.convert.models.files import open_model
from compat_callbacks.convert.models.job import with_weights
from compat_callbacks.convert.models.supplied import Supplied
from compat_callbacks.convert.models.writing import write
from compat_callbacks.convert.request import Request

DATA = Path(__file__).parents[1] / "data" / "convert"


def request_for(*arguments):
    return Request(**vars(command._parser().parse_args([str(each) for each in arguments])))


def converted(old, folder, *options):
    """The model as loaded from NEW, and the notes."""
    request, notes = request_for(old, folder / "new.keras", *options), []
    supplied = Supplied(request.custom_objects)
    with open_model(request, folder) as found, with_weights(request, found, supplied, folder) as model:
        write(request, model, supplied, request.new, notes)
    keras = importlib.import_module("tf_keras" if request.to == "tf-keras" else "keras")
    return keras.models.load_model(str(request.new), custom_objects=supplied.used), notes


def recorded(old, key):
    with np.load(old.with_suffix(".npz")) as saved:
        return [saved[name] for name in saved.files if name.startswith(key)]


def one_or_all(arrays):
    return arrays if len(arrays) > 1 else arrays[0]


def assert_behaves_as_recorded(model, old):
    import tensorflow as tf

    inputs = one_or_all(recorded(old, ("input", "arr")))
    outputs = tf.nest.flatten(model(tf.nest.map_structure(tf.constant, inputs), training=False))
    for found, expected in zip(outputs, recorded(old, "predictions"), strict=True):
        np.testing.assert_allclose(found, expected, rtol=1e-4, atol=1e-5)
    model.run_eagerly = True
    for expected in recorded(old, "losses"):
        model.reset_metrics()
        found = model.train_on_batch(inputs, one_or_all(recorded(old, "targets")), return_dict=True)
        np.testing.assert_allclose(found["loss"], expected, rtol=1e-4)


SAVED, TRAINED = DATA / "saved", DATA / "trained"


def convert(capsys, *arguments):
    """The whole command, in this process. Gives its exit code and all that it printed."""
    code = command.main([str(each) for each in arguments])
    return code, "".join(capsys.readouterr())
