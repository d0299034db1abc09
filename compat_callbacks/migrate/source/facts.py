"""What is known of a script beyond its own text: from the files that run with it, and from a real run."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from ...dating.release import KERAS_3, Release
from ...sources.loans import Loans
from ...sources.python2.spelling import Site


@dataclass(frozen=True)
class ProgramFacts:
    """Each file has these, and a program has those of all its files."""

    words: frozenset[str] = frozenset()
    repeated_functions: frozenset[str] = frozenset()  # called in a loop
    model_functions: frozenset[str] = frozenset()  # that return a model
    model_attributes: frozenset[str] = frozenset()  # that are given one
    methods: frozenset[str] = frozenset()  # that its classes define
    given_names: frozenset[str] = frozenset()  # the texts that go into a `name=`
    assigns_trainable: bool = False
    freezes: bool = False
    masks: bool = False
    masks_its_output: bool = False
    has_normalizing_application: bool = False

    @classmethod
    def of(cls, parts: Iterable["ProgramFacts"]) -> "ProgramFacts":
        columns = zip(*(vars(part).values() for part in parts), strict=True)
        merged: list[Any] = [
            any(each) if type(each[0]) is bool else frozenset().union(*each) for each in columns
        ]
        return cls(*merged)


@dataclass(frozen=True)
class Observation:
    """One call of a Keras model's method, in a real run. The keys of `facts` are the fields of `Seen`."""

    line: int
    method: str
    facts: Mapping[str, object]


@dataclass(frozen=True)
class Seen:
    """The values that each fact had at one place. A list is empty if the run did not show that fact."""

    call_number: list[int] = field(default_factory=list)
    batches: list[int] = field(default_factory=list)
    batch_size: list[int] = field(default_factory=list)
    steps: list[float] = field(default_factory=list)
    is_one_batch: list[bool] = field(default_factory=list)
    has_many_steps: list[bool] = field(default_factory=list)
    has_unequal_batches: list[bool] = field(default_factory=list)
    runs_past_the_end: list[bool] = field(default_factory=list)
    class_weight: list[str] = field(default_factory=list)
    has_zero_weights: list[bool] = field(default_factory=list)
    x_lists_numbers: list[bool] = field(default_factory=list)
    y_lists_numbers: list[bool] = field(default_factory=list)
    validation_x_lists_numbers: list[bool] = field(default_factory=list)
    validation_y_lists_numbers: list[bool] = field(default_factory=list)
    optimizer_name: list[str] = field(default_factory=list)
    frozen_batch_norms: list[int] = field(default_factory=list)
    outputs: list[int] = field(default_factory=list)
    output_width: list[int] = field(default_factory=list)
    output_rank: list[int] = field(default_factory=list)
    last_activation: list[str] = field(default_factory=list)
    masks_its_output: list[bool] = field(default_factory=list)
    has_flat_targets: list[bool] = field(default_factory=list)
    has_float_targets: list[bool] = field(default_factory=list)

    @classmethod
    def of(cls, observations: Iterable[Observation]) -> "Seen":
        seen = cls()
        for name, value in (item for observation in observations for item in observation.facts.items()):
            values = getattr(seen, name)  # an unknown fact raises, and does not read as "never ran"
            values += [value] * (value not in values)
        return seen

    @property
    def ran(self) -> bool:
        return bool(self.call_number)

    def lists_numbers(self, argument: str) -> bool:
        return getattr(self, f"{argument}_lists_numbers") == [True]


@dataclass(frozen=True)
class Context:
    release: Release = KERAS_3  # that the text is for, as it stands
    doubt: Release | None = None  # an older one that it may be for instead
    program: ProgramFacts = field(default_factory=ProgramFacts)
    loans: Loans = field(default_factory=dict)
    is_in_project: bool = False
    observations: tuple[Observation, ...] = ()
    was_observed: bool = False
    suspects: frozenset[str] = frozenset()  # the idioms that may have made a proof fail
    # For each doubtful operation of Python 2, whether Python 3 would have done otherwise.
    operands: Mapping[Site, frozenset[bool]] = field(default_factory=dict)
