"""python distributed_fit.py RUNTIME {mirrored,workers}: fits under a strategy, and prints our warnings."""

import importlib
import json
import sys
import warnings

import numpy as np
import tensorflow as tf

from compat_callbacks import LoggingWarning, TensorBoard, TensorBoardV2
from tests.models import chain, fit, rows, talkative

runtime, kind = sys.argv[1:]
keras = importlib.import_module("keras" if runtime == "keras3" else "tf_keras")
if runtime == "graph":
    tf.compat.v1.disable_eager_execution()
np.random.shuffle = lambda array: None


def train(folder, strategy, *layers):
    with strategy.scope():
        talk = [] if runtime == "graph" else [talkative(keras)]
        model = chain(keras, *talk, keras.layers.Dense(2, name="hidden"), *layers)
        model.set_weights([np.full(weight.shape, 0.3) for weight in model.get_weights()])
    options = {"histogram_freq": 1, "write_grads": True, "profile_batch": 0}
    if runtime != "graph":
        options |= {"embeddings_freq": 1, "embeddings_layer_names": ["head"], "embeddings_data": rows(4)[0]}
    v1 = TensorBoard(f"{folder}/v1", update_freq=8, **options)
    fit(
        model, [v1, TensorBoardV2(f"{folder}/v2", update_freq=2, write_activations=True, **options)], epochs=2
    )


with warnings.catch_warnings(record=True) as caught:
    warnings.simplefilter("always", LoggingWarning)
    if kind == "workers":
        train(
            "workers",
            tf.distribute.MultiWorkerMirroredStrategy(),
            keras.layers.BatchNormalization(name="norm"),
        )
    else:
        (cpu,) = tf.config.list_physical_devices("CPU")
        tf.config.set_logical_device_configuration(cpu, [tf.config.LogicalDeviceConfiguration()] * 2)
        mirrored = tf.distribute.MirroredStrategy(["CPU:0", "CPU:1"])
        train("single", tf.distribute.get_strategy())
        keras.backend.clear_session()
        train("mirrored", mirrored)
print(json.dumps([str(warning.message) for warning in caught if warning.category is LoggingWarning]))
