"""From a dataset provider to what `fit` takes."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

import tensorflow as tf

from ..callbacks import arguments
from ..runtimes import Runtime
from ..runtimes.training.strategies import is_default
from ..runtimes.training.variables import from_each_worker


class HasDataset(Protocol):
    def get_dataset(self, input_context: Any, /) -> Any: ...


Provider = HasDataset | Callable[[Any], Any]


@dataclass(frozen=True)
class Input:
    data: Any
    steps: int | None
    # The steps are one pass over finite data, so each epoch has to start it anew.
    is_counted: bool = False


class InputSource:
    """The two names are those of the arguments, for errors."""

    def __init__(self, provider: Provider, name: str, steps: int | None, steps_name: str) -> None:
        get_dataset = getattr(provider, "get_dataset", provider)
        if not callable(get_dataset):
            raise arguments.refusal(
                name, provider, "be a function of an input context, or to have get_dataset"
            )
        self._get_dataset = get_dataset
        self._name = name
        self._steps = steps
        self._steps_name = steps_name

    def open(self, runtime: Runtime, may_idle: bool = True) -> Input:
        """Unless replicas `may_idle`, a short last step is filled up with the first batches."""
        strategy = runtime.strategy
        if is_default(strategy):
            return Input(self._dataset(runtime, tf.distribute.InputContext()), self._steps)
        local: list[Any] = []

        def local_dataset(context: Any) -> Any:
            local.append(self._dataset(runtime, context))
            return local[-1]

        data = strategy.distribute_datasets_from_function(local_dataset)
        if self._steps is not None:
            return Input(data, self._steps)
        # Keras cannot find the end of a distributed dataset by itself.
        replicas = len(strategy.extended.worker_devices)
        steps = max(from_each_worker(runtime, -(-_count(local[0]) // replicas)))
        if not may_idle:
            data = strategy.distribute_datasets_from_function(
                lambda _: local[0].repeat().take(steps * replicas)
            )
        return Input(data, steps, is_counted=True)

    def _dataset(self, runtime: Runtime, context: Any) -> Any:
        dataset = self._get_dataset(context)
        if not isinstance(dataset, tf.data.Dataset):
            raise ValueError(f"Expected {self._name} to return a tf.data.Dataset, received {dataset!r:.200}.")
        session, length = runtime.session(), dataset.cardinality()
        length = int(length if session is None else session.run(length))
        if length == 0:
            raise ValueError(f"Expected {self._name} to return batches, but its dataset is empty.")
        if self._steps is not None:
            return dataset.repeat()
        if length == tf.data.INFINITE_CARDINALITY:
            raise ValueError(f"Expected {self._steps_name}, since the dataset of {self._name} never ends.")
        return dataset


def _count(dataset: Any) -> int:
    length = int(dataset.cardinality())
    return length if length >= 0 else int(dataset.reduce(0, lambda count, _: count + 1))
