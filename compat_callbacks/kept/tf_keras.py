"""The parts of `compat_callbacks.kept`, with classes that derive from those of `tf_keras`.

Example:

```python
from compat_callbacks.kept import tf_keras as kept

model.add(kept.UpSampling2D(interpolation="bilinear"))
```
"""

from typing import Any

from . import registry

__all__ = registry.names()


def __getattr__(name: str) -> Any:
    return registry.part(name, "tf_keras")


def __dir__() -> list[str]:
    return __all__
