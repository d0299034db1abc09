"""The interface for seeing gradients and activations on validation batches."""

import abc
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..internals.shapes import Optimizer
from .structure import Weight


@dataclass(frozen=True)
class Observation:
    """One batch. The arrays are valid only during the call that receives them."""

    read_weights: Callable[[], Sequence[np.ndarray]]
    gradients: Mapping[str, np.ndarray]
    activations: Mapping[str, np.ndarray]


@dataclass(frozen=True)
class ObservationRequest:
    weights: Sequence[Weight]
    gradients: Sequence[Weight]
    activations: bool
    # Turns an observation into a serialized Summary.
    summarize: Callable[[Observation], bytes]
    # Whether the result is a v1 `merged`: merged with the user's summary ops, and part of theirs.
    shares_summary_ops: bool
    # Whether a batch may be summarized on another thread, and delivered during the next one.
    may_lag: bool = False


class Observer(abc.ABC):
    """Sees the weights, gradients and activations of validation batches, and changes nothing."""

    @property
    @abc.abstractmethod
    def merged(self) -> Any:
        """What yields a batch's serialized Summary: a tensor in graph mode, else a function of the batch."""

    @abc.abstractmethod
    def attach(self, deliver: Callable[[bytes], None], merged: Any = None) -> None:
        """Deliver each validation batch's Summary from now on. `merged` replaces the observer's own."""

    def catch_up(self) -> None:  # noqa: B027
        """Deliver what is still being summarized."""

    @abc.abstractmethod
    def detach(self) -> None: ...

    @abc.abstractmethod
    def observe(self, x: list[Any], y: list[Any], sample_weights: list[Any], merged: Any = None) -> bytes:
        """The Summary of a batch that is not part of a validation pass."""


def as_optimizer_sees(gradient: np.ndarray, optimizer: Optimizer) -> np.ndarray:
    """TensorFlow 1.15 asked the optimizer for each gradient, and so logged it clipped."""
    optimizer = getattr(optimizer, "inner_optimizer", optimizer)
    clipnorm, clipvalue = getattr(optimizer, "clipnorm", None), getattr(optimizer, "clipvalue", None)
    if clipnorm:
        gradient = gradient * (clipnorm / max(float(np.linalg.norm(gradient)), clipnorm))
    return gradient.clip(-clipvalue, clipvalue) if clipvalue else gradient
