"""Trains a digit classifier with the callbacks that old scripts assemble from their flags.

    python examples/get_callbacks_digits.py logs/digits [--graph]

It needs scikit-learn, for the data.
"""

import argparse
import logging

import tensorflow as tf
import tf_keras as keras
from sklearn.datasets import load_digits

from compat_callbacks import get_callbacks

BATCH_SIZE = 50
TRAINING_ROWS = 1500


def warm_up_then_halve(epoch, batch, steps_per_epoch, batch_size):
    peak, progress = 0.1 * batch_size / 50, epoch + (batch + 1) / steps_per_epoch
    return peak * progress if progress < 1 else peak * 0.5 ** (epoch // 2)


parser = argparse.ArgumentParser(description="Train a digit classifier.")
parser.add_argument("model_dir")
parser.add_argument("--graph", action="store_true", help="train in graph mode, as TensorFlow 1 did")
options = parser.parse_args()
if options.graph:
    tf.compat.v1.disable_eager_execution()
logging.basicConfig(format="%(message)s")
logging.getLogger("compat_callbacks").setLevel(logging.INFO)

pixels, digits = load_digits(return_X_y=True)
pixels = pixels.astype("float32") / 16
model = keras.Sequential(
    [keras.Input((64,)), keras.layers.Dense(64, "relu"), keras.layers.Dense(10, "softmax")]
)
model.compile(keras.optimizers.legacy.SGD(momentum=0.9), "sparse_categorical_crossentropy", ["accuracy"])
callbacks = get_callbacks(
    batch_size=BATCH_SIZE,
    log_steps=30,
    model_dir=options.model_dir,
    num_images=TRAINING_ROWS,
    learning_rate_schedule_fn=warm_up_then_halve,
    enable_tensorboard=True,
    enable_checkpoint_and_export=True,
)
model.fit(
    pixels[:TRAINING_ROWS],
    digits[:TRAINING_ROWS],
    batch_size=BATCH_SIZE,
    epochs=5,
    validation_data=(pixels[TRAINING_ROWS:], digits[TRAINING_ROWS:]),
    callbacks=callbacks,
    verbose=2,
)
_, accuracy = model.evaluate(pixels[TRAINING_ROWS:], digits[TRAINING_ROWS:], verbose=0)
print(f"Validation accuracy: {accuracy:.3f}")
