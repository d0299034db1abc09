"""Why a program cannot be ported."""

import ast
import enum
from pathlib import Path


class Obstacle(enum.Enum):
    """The refusals that an edit of the old program may lift."""

    RETURNED_TENSORS = enum.auto()
    PART_OF_A_RESULT = enum.auto()
    UNNAMED_ARGUMENT = enum.auto()
    CHOSEN_FUNCTION = enum.auto()


class RefusedPortError(Exception):
    """Its message gives the reason, and then the smallest edit that would let the port go on."""

    def __init__(
        self,
        path: Path,
        line: int,
        message: str,
        node: ast.AST | None = None,
        obstacle: Obstacle | None = None,
    ) -> None:
        super().__init__(message)
        self.path, self.line, self.node, self.obstacle = path, line, node, obstacle
