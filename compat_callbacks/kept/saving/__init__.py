"""The parts that save and load HDF5 under any name, so that a project keeps the names of its files."""

from . import checkpoints, models, weights  # noqa: F401
