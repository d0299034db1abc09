"""A variable as the recorder knows it, and the ways to read and set one."""

from __future__ import annotations

import itertools
import re
from typing import Any, Iterable, Sequence

import numpy as np

from ..events import Origin

_ROLE = re.compile(
    r"(recurrent_kernel|depthwise_kernel|pointwise_kernel|kernel|weights|bias|biases|gamma|beta|embeddings"
    r"|moving_mean|moving_variance|running_mean|running_std|ExponentialMovingAverage|alpha)(_\d+)?"
)
_USUAL_ROLES = {"weights": "kernel", "biases": "bias", "depthwise_kernel": "kernel"}
_USUAL_ROLES.update(running_mean="moving_mean", running_std="moving_variance")
_USUAL_ROLES.update(ExponentialMovingAverage="moving_average")


def role_of(name: str) -> str:
    """What a weight is to its layer, if its name says so."""
    scope, _, last = re.sub(r"_(running_\w+)$", r"/\1", name).rpartition("/")  # Keras 1 had no scopes
    found = _ROLE.fullmatch(last) if scope else None
    return _USUAL_ROLES.get(found[1], found[1]) if found else ""


class Weight:
    def __init__(self, name: str, birth: tuple[int, int], store: Any, variable: Any) -> None:
        """`birth` orders weights by creation, and is the same in every run of a script."""
        self.name, self.birth, self.store, self.variable = name, birth, store, variable
        self.role = role_of(name)
        self.number: int | None = None  # given when the recorder first meets it
        self.origin: Origin = {}
        self.is_trained = False
        self.last_step = 0
        # How many steps may pass between meeting it and its first update, in a function with several turns.
        self.patience = 0
        # The elements whose last gradient was mere rounding.
        self.quiet: np.ndarray | None = None
        self.is_like_a_bias = False  # so that its gradient is watched

    @property
    def key(self) -> str:
        return key_of(self.birth)

    @property
    def is_quiet(self) -> bool:
        return self.quiet is not None and bool(self.quiet.all())

    @property
    def is_average(self) -> bool:
        return self.role.startswith("moving_")


def key_of(birth: Sequence[int]) -> str:
    return ":".join(map(str, birth))


def read(weights: Iterable[Weight]) -> list[np.ndarray]:
    groups = itertools.groupby(weights, lambda weight: weight.store)
    return [np.asarray(value) for store, group in groups for value in store.read([w.variable for w in group])]


def assign(pairs: Iterable[tuple[Weight, np.ndarray]]) -> None:
    for store, group in itertools.groupby(pairs, lambda pair: pair[0].store):
        store.assign([(weight.variable, value) for weight, value in group])
