"""Routes the methods of every Keras's `Model` through `ModelCalls`."""

import functools
import itertools
import sys
from typing import TYPE_CHECKING, Any

from ...internals.patching import when_imported, wrap
from ...internals.private import KERAS_PACKAGES, unsupported
from ..plan import Journal, Plan
from .places import in_every_keras

if TYPE_CHECKING:
    from .model_calls import ModelCalls

_HANDLERS = {
    "fit": "fit",
    "train_on_batch": "train_on_batch",
    "evaluate": "use",
    "predict": "use",
    "predict_on_batch": "use",
    "test_on_batch": "use",
    "__call__": "call",
}
# The modules that define `Model`: in Keras 2, and in Keras 3.
_LAYOUTS = (("engine.training", "engine.training_v1"), ("models.model",))


class Training:
    def __init__(self, plan: Plan, journal: Journal) -> None:
        self._plan, self._journal = plan, journal
        self._patched: set[str] = set()

    def pin(self) -> None:
        when_imported(in_every_keras(*itertools.chain(*_LAYOUTS)), self._patch)
        when_imported("compat_callbacks.legacy.keras_imitation.fitting", self._patch_standalone)

    def check_pinned(self) -> None:
        """A Keras that keeps `Model` elsewhere would train unseen, as if the script trained nothing."""
        for source in (f"{package}.src" for package in KERAS_PACKAGES):
            is_patched = any(all(f"{source}.{name}" in self._patched for name in names) for names in _LAYOUTS)
            if source in sys.modules and not is_patched:
                raise unsupported(f"cannot watch training: {source} has no Model class where ab expects one")

    def _patch(self, module: Any) -> None:
        self._patched.add(module.__name__)
        for method, handler in _HANDLERS.items():
            # Graph mode's class inherits this one, and is put under other classes as their base.
            if method != "__call__" or not module.__name__.endswith("_v1"):
                wrap(module.Model, method, functools.partial(self._handle, handler))

    def _patch_standalone(self, module: Any) -> None:
        """Its `fit` validates by itself, so tf-keras's `fit` below it never sees that data."""
        for method in ("fit", "fit_generator"):
            wrap(module.Fitting, method, functools.partial(self._handle, "fit"))
            setattr(module.Fitting, method, module.accepts_keras1(getattr(module.Fitting, method)))

    def _handle(self, handler: str, /, *args: Any, **kwargs: Any) -> Any:
        return getattr(self._calls, handler)(*args, **kwargs)

    @functools.cached_property
    def _calls(self) -> "ModelCalls":
        # This imports TensorFlow, which may be half loaded while Keras is patched.
        from .model_calls import ModelCalls

        return ModelCalls(self._plan, self._journal)
