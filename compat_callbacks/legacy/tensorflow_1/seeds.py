"""Tells when a seeded script draws other numbers than it did."""

from typing import Any

from tensorflow.python.framework import random_seed

from ...internals.patching import Function, around
from ..hooks import notice

_REMARK = (
    "not restored: the numbers that `tf.set_random_seed` gave. They repeat from run to run, but only an op "
    "with a `seed=` of its own draws what it drew on TensorFlow 1."
)


def watch() -> None:
    """Such an op's seed was the count of ops before it, and most functions now build other ops."""

    @around(random_seed, "get_seed")
    def get_seed(todays: Function, op_seed: Any) -> Any:
        seeds = todays(op_seed)
        if op_seed is None and seeds[0] is not None:
            notice.remark(_REMARK)
        return seeds
