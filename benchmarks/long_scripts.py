"""The time of `check` and `migrate` by a script's length: `python benchmarks/long_scripts.py`."""

import contextlib
import io
import tempfile
import time
from pathlib import Path

from compat_callbacks.cli import main

_HEAD = """\
import keras
import numpy as np
from keras.layers import *
from keras.models import Model, Sequential
"""
_TAIL = """\
model.compile(keras.optimizers.Adam(lr=0.1), 'mse', metrics=['acc'])
model.fit(np.zeros((1, 32, 32, 3)), np.zeros((1, 32, 32, 8)), nb_epoch=1)
"""
# What comes before the blocks, a block of three lines, and what comes after them.
STYLES = {
    "one name": (
        "x = first = Input((32, 32, 3))\n",
        "x = Conv2D(8, 3, border_mode='same', name='c{n}')(x)\n"
        "x = BatchNormalization()(x)\n"
        "x = Activation('relu')(x)\n",
        "model = Model(first, x)\n",
    ),
    "many names": (
        "x0 = Input((32, 32, 3))\n",
        "a{n} = Conv2D(8, 3, padding='same')(x{n})\n"
        "b{n} = Lambda(lambda t: keras.backend.sqrt(t))(BatchNormalization()(a{n}))\n"
        "x{next} = concatenate([a{n}, b{n}])\n",
        "model = Model(x0, x{count})\n",
    ),
    "Sequential": (
        "model = Sequential([Embedding(9, 4, mask_zero=True)])\n",
        "model.add(LSTM(8, return_sequences=True))\n"
        "model.add(BatchNormalization())\n"
        "model.add(Dense(8, activation='hard_sigmoid'))\n",
        "",
    ),
}


def script(style: str, count: int) -> str:
    before, block, after = STYLES[style]
    blocks = "".join(block.format(n=n, next=n + 1) for n in range(count))
    return _HEAD + before + blocks + after.format(count=count) + _TAIL


def run(command: str, text: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "long.py").write_text(text)
        with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
            assert main([command, "--to", "keras3", folder]) < 2


def seconds(command: str, text: str) -> float:
    start = time.process_time()
    run(command, text)
    return time.process_time() - start


if __name__ == "__main__":
    print("CPU seconds for 300, 1,000 and 3,000 lines")
    for command in ("check", "migrate"):
        run(command, script("one name", 1))  # loads the rules
        for style in STYLES:
            times = (f"{seconds(command, script(style, count)):6.2f}" for count in (100, 333, 1000))
            print(f"{command:8}{style:12}", *times, flush=True)
