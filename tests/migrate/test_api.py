"""The records of today's libraries, and the names that the rules derive from them."""

import functools

import pytest

from compat_callbacks.old_apis.keras_names import keras_name
from compat_callbacks.old_apis.recorded import KERAS_2_2, KERAS_3, TENSORFLOW, TF_KERAS, TF_KERAS_1_15
from compat_callbacks.old_apis.renames import BACKEND_TO_OPS


def lacking(package, names):
    def has(name):
        return (
            functools.reduce(lambda found, part: getattr(found, part, ...), name.split("."), package)
            is not ...
        )

    return [name for name in names if not has(name)]


def test_every_name_that_an_old_one_is_moved_to_exists():
    import tf_keras

    old = [*KERAS_2_2.entries, *TF_KERAS_1_15.entries]
    moved = {public for name in old if (public := keras_name(f"keras.{name}").public)}
    assert len(moved) > 600
    assert lacking(tf_keras, moved) == []


def test_keras_3_and_tensorflow_have_the_recorded_names():
    import keras
    import tensorflow as tf

    assert lacking(keras, [name for name in KERAS_3.entries if name in TF_KERAS]) == []
    # These need TF_USE_LEGACY_KERAS, and tests of whole scripts cover them.
    on_keras_2 = ("compat.v1.layers.", "compat.v1.nn.rnn_cell.")
    assert lacking(tf, [name for name in TENSORFLOW.entries if not name.startswith(on_keras_2)]) == []


_MATRIX = [[0.5, -2.0, 3.0], [1.5, 0.25, -1.0]]
_MORE_ARGUMENTS = {
    **dict.fromkeys(("equal", "not_equal", "greater", "greater_equal", "less", "less_equal"), (0.5,)),
    **dict.fromkeys(("maximum", "minimum", "pow"), (2.0,)),
    **dict.fromkeys(("argmax", "argmin", "expand_dims", "concatenate", "stack", "squeeze"), (0,)),
    "cumsum": (0,),
    "cast": ("int32",),
    "clip": (0.0, 1.0),
    "reshape": ((3, -1),),
    "permute_dimensions": ((1, 0),),
}


@pytest.mark.parametrize("name", BACKEND_TO_OPS)
def test_a_function_sent_to_keras_ops_computes_what_it_did(name):
    import keras
    import numpy as np
    import tensorflow as tf
    import tf_keras

    x = tf.constant([_MATRIX] if name == "squeeze" else _MATRIX)
    x = {"sqrt": tf.abs(x), "dot": x[:, :2]}.get(name, x)
    arguments = ([x, x] if name in ("concatenate", "stack") else x, *_MORE_ARGUMENTS.get(name, ()))
    arguments += (tf.stack([x, 2 * x, 3 * x]),) if name == "dot" else ()
    old, new = (
        getattr(tf_keras.backend, name)(*arguments),
        getattr(keras.ops, BACKEND_TO_OPS[name])(*arguments),
    )
    assert np.shape(old) == np.shape(new)
    np.testing.assert_allclose(np.asarray(new, float), np.asarray(old, float), rtol=1e-6)
