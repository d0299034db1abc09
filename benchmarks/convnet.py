"""A realistic convnet with everything on: what logging adds to an epoch. Arguments choose the runtimes."""

import statistics
import sys
import time

import numpy as np
from measuring import in_fresh_process, print_header, print_row
from workloads import load_keras, sgd

from compat_callbacks import TensorBoard, TensorBoardV2

TRAINING_ROWS, VALIDATION_ROWS, PROJECTOR_ROWS = 12_500, 1_250, 250
ROUNDS = 5


def convnet(keras):
    layers = keras.layers
    stack = [keras.Input((28, 28, 1))]
    for filters in (32, 64):
        stack += [layers.Conv2D(filters, 3, activation="relu"), layers.MaxPooling2D()]
    stack += [layers.Flatten(), layers.Dense(128, activation="relu", name="features"), layers.Dropout(0.3)]
    model = keras.Sequential([*stack, layers.Dense(10, activation="softmax")])
    model.compile(sgd(keras), "sparse_categorical_crossentropy", metrics=["acc"])
    return model


def board(board_class, x):
    options = {"histogram_freq": 1, "write_grads": True, "write_images": True, "update_freq": "batch"}
    options |= {"embeddings_freq": 1, "embeddings_layer_names": ["features"], "profile_batch": 0}
    if board_class is TensorBoardV2:
        options |= {"write_activations": True, "write_steps_per_second": True}
    return board_class(board_class.__name__, embeddings_data=x[:PROJECTOR_ROWS], **options)


def rounds_of_epochs(runtime):
    """The seconds of an epoch alone and with each callback. They take turns, as a machine's speed drifts."""
    keras, rng = load_keras(runtime), np.random.default_rng(0)
    x = rng.random((TRAINING_ROWS + VALIDATION_ROWS, 28, 28, 1), "float32")
    y = rng.integers(10, size=len(x))
    training, held_out = (x[:TRAINING_ROWS], y[:TRAINING_ROWS]), (x[TRAINING_ROWS:], y[TRAINING_ROWS:])
    variants = [
        (convnet(keras), boards) for boards in ([], [board(TensorBoard, x)], [board(TensorBoardV2, x)])
    ]

    def epoch_seconds(model, boards):
        times = []
        start, end = (
            keras.callbacks.LambdaCallback(**{hook: lambda *_: times.append(time.perf_counter())})
            for hook in ("on_epoch_begin", "on_epoch_end")
        )
        model.fit(*training, 32, validation_data=held_out, callbacks=[start, *boards, end], verbose=0)
        return times[1] - times[0]

    return [[epoch_seconds(*variant) for variant in variants] for _ in range(1 + ROUNDS)]


def main():
    print_header("convnet, everything on", "epoch alone", "TensorBoard adds", "TensorBoardV2 adds")
    for runtime in sys.argv[1:] or ("graph", "eager", "keras3"):
        _, *rounds = in_fresh_process(rounds_of_epochs, runtime)
        shares = (sorted(row[column] / row[0] - 1 for row in rounds) for column in (1, 2))
        added = (f"{statistics.median(each):.0%} ({each[0]:.0%} to {each[-1]:.0%})" for each in shares)
        print_row(runtime, f"{statistics.median(row[0] for row in rounds):.1f} s", *added)


if __name__ == "__main__":
    main()
