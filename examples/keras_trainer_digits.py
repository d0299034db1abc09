"""Trains a digit classifier with KerasTrainer. Kill it and start it again: it goes on where it was.

    python examples/keras_trainer_digits.py logs/trainer

It needs scikit-learn, for the data.
"""

import argparse

import keras
import tensorflow as tf
from sklearn.datasets import load_digits

from compat_callbacks import KerasTrainer

GLOBAL_BATCH_SIZE = 50


class Digits:
    def __init__(self, rows):
        pixels, digits = load_digits(return_X_y=True)
        self.data = pixels[rows].astype("float32") / 16, digits[rows]

    def get_dataset(self, input_context):
        dataset = tf.data.Dataset.from_tensor_slices(self.data)
        dataset = dataset.shard(input_context.num_input_pipelines, input_context.input_pipeline_id)
        return dataset.batch(input_context.get_per_replica_batch_size(GLOBAL_BATCH_SIZE))


def model_fn():
    layers = [keras.Input((64,)), keras.layers.Dense(64, "relu"), keras.layers.Dense(10, "softmax")]
    model = keras.Sequential(layers)
    model.compile(keras.optimizers.Adam(0.01), "sparse_categorical_crossentropy", metrics=["accuracy"])
    return model


parser = argparse.ArgumentParser(description="Train a digit classifier that survives a kill.")
parser.add_argument("model_dir")
trainer = KerasTrainer(
    tf.distribute.get_strategy(),
    model_dir=parser.parse_args().model_dir,
    steps_per_epoch=30,
    validation_per_epoch=2,
    summarize_every_n_steps=10,
    verbose=2,
)
validation = Digits(slice(1500, None))
best_model = trainer.train(model_fn, Digits(slice(1500)), epochs=5, valid_ds_provider=validation)
_, accuracy = best_model.evaluate(*validation.data, verbose=0)
print(f"Validation accuracy: {accuracy:.3f}")
