"""The parts that ports of `Session` code use."""

from . import (  # noqa: F401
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
    other_cells,
    schedules,
    steps,
    summaries,
    unrolling,
    vocabulary,
)
