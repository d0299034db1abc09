"""All that the recorder can tell of a script. Each kind of event has a judge, which a test makes sure of."""

from __future__ import annotations

import dataclasses
from dataclasses import dataclass
from typing import Any, Dict, List

# The size of an array, its mean magnitude, and a mean that changes with the order.
Digest = List[float]
# A first value's "kind", its "numbers", and for a random one the "draw", which copies share.
Origin = Dict[str, Any]
KINDS: dict[str, type[Event]] = {}


class Event:
    """Its fields hold only what JSON can. Steps are counted from 0, over all of a script's models."""

    def __init_subclass__(cls) -> None:
        KINDS[cls.__name__] = cls

    def as_plain(self) -> list[Any]:
        return [type(self).__name__, vars(self)]

    @staticmethod
    def from_plain(plain: list[Any]) -> Any:
        return KINDS[plain[0]](**plain[1])


@dataclass
class Unseen(Event):
    """Something could not be watched, so agreement would prove nothing."""

    what: str


@dataclass
class ChildPython(Event):
    place: str


@dataclass
class Pinned(Event):
    what: str


@dataclass
class Cut(Event):
    """A limit ended the script."""

    how: str


@dataclass
class Ended(Event):
    """The script ran to its end, and its last weights were read."""


@dataclass
class WeightMet(Event):
    """A weight that is set after its first use is told of twice."""

    number: int
    name: str
    role: str
    birth: tuple[int, int]
    origin: Origin
    is_trained: bool
    shape: tuple[int, ...]
    step: int


@dataclass
class WeightsPlaced(Event):
    """Weights in the order in which a computation uses them."""

    numbers: list[int]


@dataclass
class ModelTrained(Event):
    """The first step that trains these weights. Models are numbered in this order."""

    numbers: list[int]


@dataclass
class StepTaken(Event):
    model: int
    losses: list[float]
    seconds: float
    draws: dict[str, int]
    batch: list[Digest]
    # Each layer's name, class and output, in a model's first steps.
    outputs: list[tuple[str, str, Digest]] = dataclasses.field(default_factory=list)


@dataclass
class Paired(Event):
    """B found A's partner for one of its weights."""

    b: int
    a: int
    is_alike: bool
    sizes: list[float]
    # B had already used a first value of its own.
    is_late: bool


@dataclass
class GaveUp(Event):
    """B trains a weight that A does not have."""

    step: int


@dataclass
class LastWeightsCompared(Event):
    pass


@dataclass
class FitBegan(Event):
    step: int
    epochs: int
    batches: int | None
    rows: int | None  # that `fit` itself shuffles
    shuffling: str | None
    source_shuffling: list[str] | None  # None if the data may hide some
    optimizer: str
    has_schedule: bool


@dataclass
class EpochEnded(Event):
    fit: int
    step: int
    logs: dict[str, float]
    # Graph mode's losses, averaged with regard to the batches' sizes.
    weighted: dict[str, float]


@dataclass
class Returned(Event):
    """What `evaluate`, `test_on_batch` or `predict` gave the script."""

    method: str
    step: int
    values: list[Any]


@dataclass
class Shuffled(Event):
    what: str


@dataclass
class ShuffledAtEpochEnd(Event):
    what: str


@dataclass
class ShuffledToNoEffect(Event):
    """Data that is read whole, and not trained on."""

    what: str


@dataclass
class LoopShuffled(Event):
    step: int


@dataclass
class NoiseFixedBySeed(Event):
    pass


@dataclass
class NoiseCached(Event):
    pass


@dataclass
class CallbackGiven(Event):
    fit: int
    kind: str
    settings: dict[str, Any]


@dataclass
class OwnCallbackGiven(Event):
    fit: int


@dataclass
class LaterRates(Event):
    """What a scheduler would give in the epochs that were not reached."""

    fit: int
    rates: list[tuple[int, float]]


@dataclass
class LaterRatesUnknown(Event):
    error: str


@dataclass
class ModelCalled(Event):
    """What a call of a model's method showed that its source does not. Only `migrate` asks for these."""

    file: str
    line: int
    method: str
    facts: dict[str, Any]


@dataclass
class OperandsSeen(Event):
    """Whether Python 3 would have done otherwise at a place in Python 2. Only `migrate` asks for these."""

    file: str
    site: list[int]
    mattered: bool


@dataclass
class FileRun(Event):
    """Only `migrate` asks for these."""

    path: str
