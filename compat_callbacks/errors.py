"""Bad input, and how the callbacks report trouble without stopping a run."""

import contextlib
import warnings
from collections.abc import Hashable, Iterator


class BadInputError(ValueError):
    """A log, script or argument that cannot be used. The message names the cause.

    Example:

    ```python
    try:
        compare_logs("logs/old", "logs/missing")
    except BadInputError as error:
        print(error)
    ```
    """

    def __str__(self) -> str:
        """Each argument is a line."""
        return "\n".join(map(str, self.args))


class LoggingWarning(UserWarning):
    """Something could not be logged. Training goes on.

    Example:

    ```python
    warnings.simplefilter("ignore", LoggingWarning)
    ```
    """


class Warner:
    """Gives each warning once, however many batches repeat its cause."""

    def __init__(self) -> None:
        self._given: set[Hashable] = set()

    def once(self, key: Hashable, message: str) -> None:
        if key not in self._given:
            self._given.add(key)
            warnings.warn(message, LoggingWarning, stacklevel=2)

    @contextlib.contextmanager
    def instead_of_failing(self, subject: str) -> Iterator[None]:
        """Turn an error in logging `subject` into a warning."""
        try:
            yield
        except Exception as error:
            self.once(subject, f"Could not log {subject}; training goes on. {type(error).__name__}: {error}")
