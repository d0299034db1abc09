"""`class_weight` where it reached further than it does today."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from .. import registry


@registry.helper
def weights_by_class(targets: Any, class_weight: Mapping[int, float] | None) -> Any:
    """Each sample's weight by its class. Unlike `class_weight`, these weigh the `validation_split` too.

    To drop it, pass `class_weight`. The training is the same, and the validation loss is then unweighted.

    Args:
        targets: The numbers of the classes, or one-hot rows.
        class_weight: The weight of each class, or None.

    Example:

    ```python
    model.fit(x, y, validation_split=0.1, sample_weight=kept.weights_by_class(y, {0: 1, 1: 4}))
    ```
    """
    if class_weight is None:
        return None
    rows = np.reshape(np.asarray(targets), (len(targets), -1))
    classes = rows.argmax(1) if rows.shape[1] > 1 else rows[:, 0]
    return np.array([class_weight[each] for each in classes.tolist()], "float32")
