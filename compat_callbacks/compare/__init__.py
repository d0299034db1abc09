"""Tells whether two logs show the same training."""

from ..errors import BadInputError
from .api import compare_logs
from .result import Comparison, Divergence, SeriesResult

__all__ = ["BadInputError", "Comparison", "Divergence", "SeriesResult", "compare_logs"]
