"""What the trainer needs of an epoch and `fit` does not offer."""

import itertools
from collections.abc import Callable
from typing import Any

import tensorflow as tf

from ...internals.private import private
from ..base import Runtime
from ..eager.keras3 import Keras3Runtime
from ..graph.runtime import GraphRuntime
from .fit_call import FitCall
from .state import metric_variables, values_kept


def restart_data_each_epoch(runtime: Runtime) -> None:
    """Keras does so by itself for a finite dataset, but not for a distributed one."""
    call = FitCall(runtime)
    if isinstance(runtime, Keras3Runtime):
        call["epoch_iterator"]._num_batches = call["steps_per_epoch"]
    else:
        private(call["data_handler"], "_adapter").should_recreate_iterator = lambda: True


def limit_executions(runtime: Runtime, phase: str, steps_left: Callable[[], int]) -> Callable[[], None]:
    """Keras 3 runs whole executions even past an epoch's last step. The result lifts the limit."""

    def limited(step: Callable[[Any], Any], iterator: Any) -> Any:
        steps = steps_left()
        return step(itertools.islice(iterator, steps) if steps < runtime.steps_per_execution else iterator)

    function = runtime.intercepted(f"{phase}_function")
    if isinstance(runtime, Keras3Runtime) and runtime.steps_per_execution > 1:
        function.add(limited, limited, runtime.loop())
    return lambda: function.remove(limited)


def validate_in_mid_epoch(runtime: Runtime, data: Any, steps: int | None) -> Any:
    """The validation loss. The fit's callbacks see the pass, and the epoch's own metrics go on after it."""
    model, callbacks = runtime.model, FitCall(runtime)["callbacks"]
    options = {} if isinstance(runtime, GraphRuntime) else {"return_dict": True}
    is_stopping = model.stop_training
    with values_kept(runtime, metric_variables(runtime)):
        results = model.evaluate(data, steps=steps, callbacks=callbacks, verbose=0, **options)
    model.stop_training |= is_stopping
    return results.get("loss") if isinstance(results, dict) else tf.nest.flatten(results)[0]
