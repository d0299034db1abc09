"""Why a program cannot be ported."""

from pathlib import Path


class RefusedPortError(Exception):
    """Its message gives the reason, and then the smallest edit that would let the port go on."""

    def __init__(self, path: Path, line: int, message: str) -> None:
        super().__init__(message)
        self.path, self.line = path, line
