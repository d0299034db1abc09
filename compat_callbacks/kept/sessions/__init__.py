"""The parts that ports of `Session` code use."""

from . import collecting  # noqa: F401
