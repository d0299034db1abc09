"""The interface for summaries that the user's own code produces during a step."""

from typing import Any


class StepSummaries:
    """This base class serves a runtime that has no such summaries."""

    def request(self, first_step: int) -> None:
        """Record the next execution, whose first batch has this step."""

    def take(self, steps: int) -> list[tuple[int, int, Any]]:
        """What that execution of `steps` batches recorded: the batch's step, the event's step, a Summary."""
        return []

    def rest(self) -> None:
        """No request will come for a while."""

    def close(self) -> None:
        self.rest()
