"""The base of our callbacks.

It does not derive from Keras: Keras 3's base class crashes inside tf-keras, and no runtime checks.
"""

from typing import Any, ClassVar

from ..internals.shapes import Logs, Model
from ..runtimes import Runtime, runtime_for


class Callback:
    model: Model = None
    params: dict[str, Any] = {}  # noqa: RUF012 (replaced, never changed)
    validation_data: Any = None
    _chief_worker_only = False
    _supports_tf_logs = False
    # The attributes that a backup holds, beside those that the base classes name. A dot leads into one.
    _backed_up: ClassVar[tuple[str, ...]] = ()

    @property
    def _runtime(self) -> Runtime:
        if self.model is None:
            raise ValueError(f"{type(self).__name__} has no model: pass it to `fit`, or call `set_model`.")
        return runtime_for(self.model)

    def set_model(self, model: Model) -> None:
        self.model = model

    def set_params(self, params: dict[str, Any]) -> None:
        self.params = params

    def on_train_begin(self, logs: Logs = None) -> None: ...

    def on_train_end(self, logs: Logs = None) -> None: ...

    def on_epoch_begin(self, epoch: int, logs: Logs = None) -> None: ...

    def on_epoch_end(self, epoch: int, logs: Logs = None) -> None: ...

    def on_batch_begin(self, batch: int, logs: Logs = None) -> None: ...

    def on_batch_end(self, batch: int, logs: Logs = None) -> None: ...

    def on_train_batch_begin(self, batch: int, logs: Logs = None) -> None:
        self.on_batch_begin(batch, logs)

    def on_train_batch_end(self, batch: int, logs: Logs = None) -> None:
        self.on_batch_end(batch, logs)

    def on_test_begin(self, logs: Logs = None) -> None: ...

    def on_test_end(self, logs: Logs = None) -> None: ...

    def on_test_batch_begin(self, batch: int, logs: Logs = None) -> None: ...

    def on_test_batch_end(self, batch: int, logs: Logs = None) -> None: ...

    def on_predict_begin(self, logs: Logs = None) -> None: ...

    def on_predict_end(self, logs: Logs = None) -> None: ...

    def on_predict_batch_begin(self, batch: int, logs: Logs = None) -> None: ...

    def on_predict_batch_end(self, batch: int, logs: Logs = None) -> None: ...

    def _before_backup(self) -> None:
        """Put on disk what has been logged, since a resume will not log it again."""

    def _best_file(self) -> str | None:
        """The saved model that belongs to the best score in its backed-up state."""
        return None

    # tf-keras skips the batch hooks, and the wait for each step's results, if no callback has any.
    def _implements_train_batch_hooks(self) -> bool:
        return self._overrides("on_batch", "on_train_batch")

    def _implements_test_batch_hooks(self) -> bool:
        return self._overrides("on_test_batch")

    def _implements_predict_batch_hooks(self) -> bool:
        return self._overrides("on_predict_batch")

    def _overrides(self, *hook_pairs: str, base: "type[Callback] | None" = None) -> bool:
        names = (f"{pair}_{moment}" for pair in hook_pairs for moment in ("begin", "end"))
        return any(
            getattr(getattr(self, name), "__func__", None) is not getattr(base or Callback, name)
            for name in names
        )
