import tracemalloc
from types import SimpleNamespace

import pytest

from compat_callbacks.ab.judging.second_tries import lone_readings, other_orders_of_draws
from compat_callbacks.recording.events import ClockRead


def test_the_orders_of_many_draws_are_not_all_listed():
    draws = {"16 uniform": (9, [(ordinal, "") for ordinal in range(9)])}
    side = SimpleNamespace(steps=[SimpleNamespace(draws=draws)])
    tracemalloc.start()
    try:
        orders, are_all = other_orders_of_draws(
            side, side, SimpleNamespace(cause=SimpleNamespace(kind="loss", step=0))
        )
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert (len(orders), are_all) == (6, False)
    assert peak < 1e6


@pytest.mark.parametrize(
    ("in_a", "in_b", "choices"),
    [
        ({"start": 1, "end": 3}, {"start": 1, "end": 3, "more": 3}, [["more"]]),
        ({"start": 1, "lost": 2, "end": 1}, {"begin": 1, "end": 1}, [["begin", "lost", "start"], ["lost"]]),
        ({"start": 1}, {"begin": 1}, []),
        ({"start": 1, "end": 3}, {"start": 1, "end": 2}, []),
    ],
)
def test_only_readings_of_the_clock_in_lines_of_one_side_are_left_out(in_a, in_b, choices):
    sides = [{ClockRead: [ClockRead(counts)]} for counts in (in_a, in_b)]
    assert lone_readings(*sides) == choices
