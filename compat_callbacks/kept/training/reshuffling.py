"""A new order of the rows in each epoch of Keras's own `fit`."""

import itertools
import sys
from typing import Any

import numpy as np
import tensorflow as tf

from ...internals.shapes import Tensor
from .. import registry


@registry.helper
def reshuffle_each_epoch() -> None:
    """Has every later `fit` take the rows of arrays in a new order in each epoch.

    Keras 3.16 takes them in one order, in every epoch and every `fit`. The new orders follow NumPy's seed,
    which `keras.utils.set_random_seed` sets too. To drop it, move to a Keras that reshuffles by itself, or
    give `fit` a dataset that does.

    Example:

    ```python
    kept.reshuffle_each_epoch()
    ```
    """
    import keras

    module = sys.modules.get(f"{keras.__name__}.src.trainers.data_adapters.array_data_adapter")
    if module and hasattr(module.ArrayDataAdapter, "_tf_shuffle"):
        module.ArrayDataAdapter._tf_shuffle = _in_a_new_order


def _in_a_new_order(_adapter: Any, rows: Tensor) -> Tensor:
    """Traced once for a `fit`. A random op would start again in each epoch, once TensorFlow has a seed."""
    first, passes = np.random.randint(2**31 - 1), itertools.count()
    seed = tf.numpy_function(lambda: np.array([first, next(passes)], "int64"), [], tf.int64)
    return tf.random.experimental.stateless_shuffle(rows, tf.ensure_shape(seed, [2]))
