"""Adds this Python's bytecode of some functions to functions.json, as Keras saved it. For Python 2.7 and later."""

import codecs
import json
import marshal
import os
import sys


def scaled(factor):
    return lambda x: x * factor - 1e-3


def steps(x, axis=1, flip=None):
    import numpy as np
    from math import sqrt

    a, b = x[:1], x[1:]
    a, b = b, a
    a += 1
    if flip is None:
        a = -a
    return np.prod(a, axis=axis, keepdims=True) * sqrt(4) + (b if axis > 0 else 0) / 2.0


FUNCTIONS = {
    "arithmetic": lambda x: (x / 127.5 - 1) ** 2 % 3 + (-2) ** x // 1 + 2**40,
    "slices": lambda x: x[:, ::-1][..., None][1:][:2][:] - x[0, 1:2],
    "lists": lambda x: x.shape[1] * sum([1, 2, 3]) + max((x.shape[0], 5)),
    "closure": scaled(3),
    "steps": steps,
}


def dumped(function):
    closure = function.__closure__ and [cell.cell_contents for cell in function.__closure__]
    data = marshal.dumps(function.__code__)
    # Python 2's users mostly had a Keras from before Base64.
    text = data.decode("latin-1") if sys.version_info < (3,) else codecs.encode(data, "base64").decode("ascii")
    return [text, function.__defaults__, closure]


if __name__ == "__main__":
    saved = json.load(open("functions.json")) if os.path.exists("functions.json") else {}
    saved["%d.%d" % sys.version_info[:2]] = {name: dumped(function) for name, function in FUNCTIONS.items()}
    with open("functions.json", "w") as file:
        json.dump(saved, file, indent=1, sort_keys=True)
