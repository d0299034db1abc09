"""How to get values out of each Keras runtime."""

from ..internals.installed import warn_of_mismatch
from ..internals.private import is_standalone, keras_classes
from ..internals.shapes import Model
from .base import Runtime
from .eager.keras2 import Keras2Runtime
from .eager.keras3 import Keras3Runtime
from .graph.runtime import GraphRuntime
from .graph.standalone import StandaloneRuntime, engine_of

__all__ = ["Runtime", "runtime_for"]
_ATTRIBUTE = "_compat_callbacks_runtime"


def runtime_for(model: Model) -> Runtime:
    """The model's runtime. It stays with the model, so that later fits reuse what it has traced."""
    model = engine_of(model) if is_standalone(model) else model
    runtime = getattr(model, _ATTRIBUTE, None)
    if runtime is None or runtime.model is not model:
        runtime = model.__dict__[_ATTRIBUTE] = _runtime_class(model)(model)
    return runtime


def _runtime_class(model: Model) -> type[Runtime]:
    warn_of_mismatch()
    modules = {cls.__module__.rpartition(".")[2] for cls in keras_classes(model) if cls.__name__ == "Model"}
    if modules and is_standalone(model):
        return StandaloneRuntime
    if "training_v1" in modules:
        return GraphRuntime
    if "training" in modules:
        return Keras2Runtime
    if "model" in modules:
        return Keras3Runtime
    raise TypeError(f"Expected a tf-keras or Keras 3 model, received {model!r}.")
