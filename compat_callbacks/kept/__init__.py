"""Small parts that keep an old behaviour in today's Keras, on the TensorFlow back end.

Importing this package is all that a saved model needs to find them. Its classes derive from those of `keras`;
`compat_callbacks.kept.tf_keras` has the same names for `tf_keras`. Each docstring says how to drop the part.

Example:

```python
from compat_callbacks import kept

memory = keras.layers.LSTM(8, recurrent_activation=kept.hard_sigmoid)
```
"""

from typing import Any

from ..internals.patching import when_imported
from ..internals.private import KERAS_PACKAGES
from . import (  # noqa: F401
    activations,
    batch_normalization,
    cudnn_layers,
    formula_layer,
    losses,
    masked_layers,
    optimizers,
    penalties,
    recurrent,
    registry,
    resizing,
)
from . import graphs as _graphs  # noqa: F401
from . import saving as _saving  # noqa: F401
from . import sessions as _sessions  # noqa: F401
from . import training as _training  # noqa: F401

__all__ = registry.names()

when_imported(" ".join(KERAS_PACKAGES), registry.register_in)


def __getattr__(name: str) -> Any:
    return registry.part(name, "keras")


def __dir__() -> list[str]:
    return __all__
