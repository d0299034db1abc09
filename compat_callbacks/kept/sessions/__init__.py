"""The parts that ports of `Session` code use."""

from . import (  # noqa: F401
    averages,
    cells,
    checkpoints,
    collecting,
    holders,
    optimizers,
    schedules,
    steps,
    summaries,
    unrolling,
)
