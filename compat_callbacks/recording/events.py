"""All that the recorder can tell of a script. Each kind of event has a judge, which a test makes sure of."""

from __future__ import annotations

import dataclasses
from dataclasses import dataclass
from typing import Any, Dict, List, Tuple

# The size of an array, its mean magnitude, and a mean that changes with the order.
Digest = List[float]
# A first value's "kind", its "numbers", and for a random one the "draw", which copies share.
Origin = Dict[str, Any]
# How many draws of one size and kind a step made, and the ordinal and the layer of the first few.
Drawn = Tuple[int, List[Tuple[int, str]]]
# One execution of an expression: its number, when it began, the call of its function, and that one's `self`.
CallPlace = List[int]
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
class MovedToCpu(Event):
    """Something for a GPU ran on the CPU. `runs_anyway` if it would have done so without us."""

    what: str
    runs_anyway: bool


@dataclass
class WeightsAssigned(Event):
    """The script has assigned weights from others, before its first training step."""


@dataclass
class XlaSwitchedOff(Event):
    pass


@dataclass
class Cut(Event):
    """A limit ended the script."""

    unreached: list[str]  # lines, such as "train.py:31-45"


@dataclass
class Ended(Event):
    """The script ran to its end, and its last weights were read."""

    code: int = 0
    # Of its call of `sys.exit`.
    line: str = ""
    message: str = ""


@dataclass
class Failed(Event):
    """The script trained, and then raised an error. Only a side that outlives errors tells of it."""

    error: str
    unreached: list[str]
    # Whether it is of a kind that a shortened training causes, as by a missing epoch.
    may_be_by_limit: bool


@dataclass
class TookTooLong(Event):
    seconds_per_step: float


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
    # For a weight of one of TensorFlow 1's cells: what that adds to its forget gate, or 0.
    forget_bias: float | None = None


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
    draws: dict[str, Drawn]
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
    # For a Keras cell that follows an old one: A's further numbers, and each gate's origin in A and in B.
    more: list[int] = dataclasses.field(default_factory=list)
    gates: list[tuple[str, Origin, Origin]] = dataclasses.field(default_factory=list)


@dataclass
class CarriedOn(Event):
    """One side made a weight anew and restored it, where the other kept its own. B tells of both."""

    side: str
    number: int


@dataclass
class NotLinedUp(Event):
    """The sides may do the same, but in ways that cannot be compared."""

    why: str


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
class OrderRepeated(Event):
    """Outside `ab`, this `fit` would take its rows in the one order that Keras 3.16 has."""

    epochs: int


@dataclass
class ClockRead(Event):
    counts: dict[str, int]  # by the text of the script's line


@dataclass
class EpochEnded(Event):
    fit: int
    step: int
    logs: dict[str, float]
    # Graph mode's losses, averaged with regard to the batches' sizes.
    weighted: dict[str, float]
    # The keys that hold the loss of one of several outputs.
    output_losses: list[str]


@dataclass
class ValueSource(Event):
    """A part of what a line of the script gets from TensorFlow. Sources are numbered in this order."""

    # A method of a model, "run" for a session, "tensor", or "computed" for what stays a tensor.
    method: str
    line: str
    path: list[Any]  # the positions and keys that lead to the part
    is_seen: bool  # False if the script drops it
    with_step: bool  # whether the call also trains


@dataclass
class FedBack(Event):
    """The script gives a source's arrays to TensorFlow again."""

    source: int


@dataclass
class HistoryRead(Event):
    line: str
    first_step: int
    last_step: int
    logs: dict[str, list[float]]  # the keys that the script can read


@dataclass
class Shuffled(Event):
    what: str
    rows: int | None = None  # if all are shuffled together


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
    drawn: str  # a checksum of the order that the script drew


@dataclass
class NoiseFixedBySeed(Event):
    pass


@dataclass
class NoiseCached(Event):
    pass


@dataclass
class StepsFrom(Event):
    """From this step on, this line takes the steps."""

    step: int
    line: str


@dataclass
class WeightMade(Event):
    number: int
    line: str


@dataclass
class LayerMade(Event):
    name: str
    kind: str
    line: str
    settings: dict[str, Any]
    module: str


@dataclass
class OptimizerMade(Event):
    kind: str
    family: str  # "standalone", "session", "legacy", "kept" or "today's"
    line: str
    settings: dict[str, Any]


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


@dataclass
class SiteSeen(Event):
    """What the value of an expression was. Only the port of a graph asks for these and the next three."""

    site: int
    kinds: list[str]
    tick: int


@dataclass
class VariableMade(Event):
    """`owner` is the kind of the script's object that made it, and `path` the calls that made that object."""

    name: str
    is_trainable: bool
    owner: str
    tick: int
    path: list[CallPlace]
    built_at: list[CallPlace]


@dataclass
class VariableReused(Event):
    number: int
    path: list[CallPlace]


@dataclass
class VariablesListed(Event):
    """An expression gave a list of weights, or a saver of them."""

    place: CallPlace
    numbers: list[int]


OF_THE_GRAPH = (SiteSeen, VariableMade, VariableReused, VariablesListed)
