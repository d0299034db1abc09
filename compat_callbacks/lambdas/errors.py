"""Why a function cannot be recovered."""

from collections.abc import Iterable


class UnreadableError(ValueError):
    """The message goes on from the function as its subject: "uses a loop"."""


class MissingValuesError(UnreadableError):
    """The function reads variables of the script that made it, which no model file holds."""

    def __init__(self, names: Iterable[str]) -> None:
        self.names = sorted(names)
        super().__init__(f"reads {', '.join(self.names)} from the old script")
