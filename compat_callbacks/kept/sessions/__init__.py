"""The parts that ports of `Session` code use."""

from . import (  # noqa: F401  # noqa: F401
    averages,
    cells,
    checkpoints,
    collecting,
    distributions,
    holders,
    initializers,
    layers,
    losses,
    ops,
    optimizers,
    schedules,
    steps,
    summaries,
    unrolling,
)
