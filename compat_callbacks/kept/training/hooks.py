"""What `fit` used to give to a script's own callbacks."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import tensorflow as tf

from .. import registry

Hook = Callable[..., Any]


@registry.helper
def batch_values(of_metrics: bool = False) -> Callable[[Hook], Hook]:
    """A decorator that gives `on_batch_end` the batch's own loss, its `size` and its number.

    Today's logs hold the means of the epoch so far. The batch's values follow from two of those, and so lose
    a few digits late in a long epoch. To drop it, read the means.

    Args:
        of_metrics: Give the batch's own metrics too, as standalone Keras did before 2.3.

    Example:

    ```python
    class Losses(keras.callbacks.Callback):
        @kept.batch_values()
        def on_batch_end(self, batch, logs=None):
            print(logs["loss"], logs["size"])
    ```
    """

    def decorate(hook: Hook) -> Hook:
        @functools.wraps(hook)
        def with_own_values(self: Any, batch: int, logs: Any = None) -> Any:
            seen_before, sums_before = self._sums_so_far if batch else (0, {})
            if "size" in logs:  # as in graph mode, where the loss is still the batch's
                seen, averaged = seen_before + logs["size"], self.model.metrics_names[1:]
            else:
                seen, averaged = int(self.model.metrics[0].count.numpy()), self.model.get_metrics_result()
            sums = {
                name: float(logs[name]) * seen for name in averaged if of_metrics or name.endswith("loss")
            }
            self._sums_so_far, size = (seen, sums), seen - seen_before
            own = {name: (total - sums_before.get(name, 0)) / size for name, total in sums.items()}
            return hook(self, batch, {**logs, **own, "batch": batch, "size": size})

        return with_own_values

    return decorate


@registry.helper
def with_validation_data(callbacks: Sequence[Any], validation_data: Sequence[Any]) -> Sequence[Any]:
    """Gives callbacks their `validation_data`: a list of each input, each target, and each target's weights.

    To drop it, pass the arrays to the callback's constructor.

    Args:
        callbacks: The callbacks, which are returned.
        validation_data: The inputs, the targets and perhaps the weights, as arrays or lists of arrays.

    Example:

    ```python
    model.fit(x, y, validation_data=held_out, callbacks=kept.with_validation_data([Score()], held_out))
    ```
    """
    inputs, targets, *given = (
        [np.asarray(each) for each in tf.nest.flatten(part)] for part in validation_data
    )
    weights = given[0] if given else [np.ones(len(each), "float32") for each in targets]
    arrays = [each[:, None] if each.ndim == 1 else each for each in inputs + targets]
    for callback in callbacks:
        callback.validation_data = arrays + weights
    return callbacks
