"""What the programs have in common."""

import textwrap

APIS = {
    "keras": "import keras\nfrom keras import backend as K\nfrom keras import layers\n",
    "tf_keras": (
        "from tensorflow import keras\n"
        "from tensorflow.keras import backend as K\n"
        "from tensorflow.keras import layers\n"
    ),
}

_HELPERS = """

def wave(*shape):
    return np.sin(1.7 * np.arange(np.prod(shape)) ** 1.1 + len(shape)).reshape(shape).astype('float32')


def fix(model):
    weights = [0.5 * wave(*w.shape) for w in model.get_weights()]
    model.set_weights([w if w.ndim > 1 else abs(w) + 0.1 for w in weights])
    return model.get_weights()


def moved(model, before):
    return [new - old for new, old in zip(model.get_weights(), before)]


"""

# Ten samples, so that a batch of four leaves a short one.
REGRESSION = """
x, y = wave(10, 3), wave(10, 2)
model = keras.Sequential([layers.Dense(2, input_shape=(3,), name='out')])
before = fix(model)
"""


def body(*parts):
    return "".join(textwrap.dedent(part).strip("\n") + "\n" for part in parts)


def program(api, text):
    imports = "".join(
        f"import {module}\n" for module, use in (("os", "os."), ("tensorflow as tf", "tf.")) if use in text
    )
    head = f"from __future__ import print_function\nimport numpy as np\n{imports}{APIS[api]}"
    return f"{head}{_HELPERS}{text}print(result)\n"
