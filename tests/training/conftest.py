import pytest

from tests.callbacks.conftest import no_unexpected_warnings  # noqa: F401 (a fixture)


class Clock:
    """Stands in for the `time` module. It moves only when told to."""

    now = 1000.0

    def advance(self, seconds):
        self.now += seconds

    def time(self):
        return self.now

    perf_counter = time


@pytest.fixture
def clock(monkeypatch):
    clock = Clock()
    for module in ("time_history", "multi_batch"):
        monkeypatch.setattr(f"compat_callbacks.callbacks.{module}.time", clock)
    return clock
