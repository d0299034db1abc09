"""Tells whether two logs show the same training."""

from .api import compare_logs
from .result import BadInputError, Comparison, Divergence, SeriesResult

__all__ = ["BadInputError", "Comparison", "Divergence", "SeriesResult", "compare_logs"]
