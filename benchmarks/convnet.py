"""A realistic convnet with everything on: what logging adds to an epoch. Arguments choose the runtimes."""

import sys
import time

import numpy as np
from measuring import in_fresh_process, print_header, print_row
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
    """The halves of a `fit` of two epochs. The first has all of the set-up, and the second the end."""
    keras, rng = load_keras(runtime), np.random.default_rng(0)
    x = rng.random((TRAINING_ROWS + VALIDATION_ROWS, 28, 28, 1), "float32")
    y = rng.integers(10, size=len(x))
    options = {"histogram_freq": 1, "write_grads": True, "write_images": True, "update_freq": "batch"}
    options |= {"embeddings_freq": 1, "embeddings_layer_names": ["features"], "profile_batch": 2}
    if board_class is TensorBoardV2:
        options |= {"write_activations": True, "write_steps_per_second": True}
    model = convnet(keras)
    held_out = x[TRAINING_ROWS:], y[TRAINING_ROWS:]
    starts = []
    clock = keras.callbacks.LambdaCallback(on_epoch_begin=lambda *_: starts.append(time.perf_counter()))
    start = time.perf_counter()
    boards = [board_class("logs", embeddings_data=x[:PROJECTOR_ROWS], **options)] if board_class else []
    training = x[:TRAINING_ROWS], y[:TRAINING_ROWS]
    model.fit(*training, 32, epochs=2, validation_data=held_out, callbacks=[clock, *boards], verbose=0)
    return starts[1] - start, time.perf_counter() - starts[1]


def main():
    print_header("convnet, everything on", "epoch", "alone", "TensorBoard adds", "TensorBoardV2 adds")
    for runtime in sys.argv[1:] or ("graph", "eager", "keras3"):
        runs = [in_fresh_process(epoch_seconds, runtime, c) for c in (None, TensorBoard, TensorBoardV2)]
        for epoch, alone, *logged in zip(("first", "second"), *runs, strict=True):
            added = (f"{seconds - alone:.1f} s ({seconds / alone - 1:.0%})" for seconds in logged)
            print_row(runtime, epoch, f"{alone:.1f} s", *added)


if __name__ == "__main__":
    main()
