"""Usage: pruned_fit.py FOLDER. Prunes with the library's own callback, and with ours across a resume."""

import contextlib
import sys
from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf
import tensorflow_model_optimization as tfmot
import tf_keras as keras

from compat_callbacks import BackupAndRestore, get_callbacks
from tests.models import compiled, rows
from tests.training.runs import VALID, At, Interrupted, train

folder, sparsity = Path(sys.argv[1]), tfmot.sparsity.keras


def new_model():
    start = keras.initializers.Constant(rows(3, (8,))[0].tolist())
    hidden = keras.layers.Dense(8, "tanh", kernel_initializer=start, name="hidden")
    pruned = sparsity.prune_low_magnitude(hidden, sparsity.PolynomialDecay(0.0, 0.75, 0, 10, frequency=1))
    head = keras.layers.Dense(1, kernel_initializer=keras.initializers.Constant(0.3))
    return compiled(keras, keras.Sequential([keras.Input((3,)), pruned, head]))


def prune(name, *callbacks):
    with tf.Graph().as_default() if name == "graph" else contextlib.nullcontext():
        model = new_model()
        train(model, list(callbacks), validation_data=VALID)
        np.savez(folder / f"{name}.npz", *model.get_weights())


def prune_with_a_break(name):
    def ours():
        pruning = get_callbacks(batch_size=4, model_dir=folder / name, pruning_method="polynomial_decay")
        return *pruning, BackupAndRestore(folder / "backup")

    with pytest.raises(Interrupted):
        prune(name, *ours(), At(1, 2))
    prune(name, *ours())


prune("library", sparsity.UpdatePruningStep())
prune_with_a_break("eager")
prune_with_a_break("graph")
