"""The parts that feed, judge and stop a training."""

from . import downloads, flows, hooks, images, model_members, objectives, single_batches, stopping, warps  # noqa: F401
