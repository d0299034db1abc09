"""Tells whether two logs show the same training."""

from ..errors import BadInputError
from .api import compare_logs
from .facts import Cause, Divergence, SeriesResult
from .result import Comparison

__all__ = ["BadInputError", "Cause", "Comparison", "Divergence", "SeriesResult", "compare_logs"]
