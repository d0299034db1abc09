"""What the user chose for a comparison."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ..errors import BadInputError

DEFAULT_RTOL = 1e-3
DEFAULT_ATOL = 1e-7


@dataclass(frozen=True)
class Settings:
    rtol: float = DEFAULT_RTOL
    atol: float = DEFAULT_ATOL
    strict: bool = False
    mapping: Mapping[str, str] = field(default_factory=dict)
    ignore: tuple[str, ...] = ()
    partial: bool = False

    def __post_init__(self) -> None:
        if self.strict and self.partial:
            raise BadInputError("strict refuses what partial accepts: give only one of them")
        for name, tolerance in (("rtol", self.rtol), ("atol", self.atol)):
            if not 0 <= tolerance < math.inf:
                raise BadInputError(f"{name} must be a finite number of at least 0; got {tolerance}")

    def allowance(self, magnitude: Any) -> Any:
        """How far apart two numbers of this magnitude, or arrays of them, may be."""
        return self.atol + self.rtol * magnitude
