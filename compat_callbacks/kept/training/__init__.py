"""The parts that feed, judge and stop a training."""

from . import (  # noqa: F401
    class_weights,
    downloads,
    flows,
    hooks,
    images,
    model_members,
    objectives,
    reshuffling,
    single_batches,
    stopping,
    warps,
)
