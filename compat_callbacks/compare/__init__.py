"""Tells whether two logs show the same training."""

from ..errors import BadInputError
from .api import compare_logs
from .facts import Cause, Divergence, LedgerEntry, SeriesResult
from .result import Comparison

__all__ = [
    "BadInputError",
    "Cause",
    "Comparison",
    "Divergence",
    "LedgerEntry",
    "SeriesResult",
    "compare_logs",
]
