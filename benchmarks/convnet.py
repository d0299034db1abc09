"""A realistic convnet with everything on: what logging adds to an epoch."""

import numpy as np
from measuring import in_fresh_process, print_header, print_row, timed
from workloads import load_keras, sgd

from compat_callbacks import TensorBoard, TensorBoardV2

TRAINING_ROWS, VALIDATION_ROWS, PROJECTOR_ROWS = 50_000, 5_000, 1_000


def convnet(keras):
    layers = keras.layers
    stack = [keras.Input((28, 28, 1))]
    for filters in (32, 64):
        stack += [layers.Conv2D(filters, 3, activation="relu"), layers.MaxPooling2D()]
    stack += [layers.Flatten(), layers.Dense(128, activation="relu", name="features"), layers.Dropout(0.3)]
    model = keras.Sequential([*stack, layers.Dense(10, activation="softmax")])
    model.compile(sgd(keras), "sparse_categorical_crossentropy", metrics=["acc"])
    return model


def epoch_seconds(runtime, board_class):
    """One whole `fit` of one epoch, so the callback's set-up counts in full."""
    keras, rng = load_keras(runtime), np.random.default_rng(0)
    x = rng.random((TRAINING_ROWS + VALIDATION_ROWS, 28, 28, 1), "float32")
    y = rng.integers(10, size=len(x))
    options = {"histogram_freq": 1, "write_grads": True, "write_images": True, "update_freq": "batch"}
    options |= {"embeddings_freq": 1, "embeddings_layer_names": ["features"], "profile_batch": 2}
    if board_class is TensorBoardV2:
        options |= {"write_activations": True, "write_steps_per_second": True}
    model = convnet(keras)
    held_out = x[TRAINING_ROWS:], y[TRAINING_ROWS:]

    def fit():
        boards = [board_class("logs", embeddings_data=x[:PROJECTOR_ROWS], **options)] if board_class else []
        model.fit(
            x[:TRAINING_ROWS], y[:TRAINING_ROWS], 32, validation_data=held_out, callbacks=boards, verbose=0
        )

    return timed(fit).seconds


def main():
    print_header("convnet, everything on", "epoch alone", "TensorBoard adds", "TensorBoardV2 adds")
    for runtime in ("graph", "eager", "keras3"):
        alone, *logged = (
            in_fresh_process(epoch_seconds, runtime, c) for c in (None, TensorBoard, TensorBoardV2)
        )
        print_row(runtime, f"{alone:.1f} s", *(f"{s - alone:.1f} s ({s / alone - 1:.0%})" for s in logged))


if __name__ == "__main__":
    main()
