import tracemalloc
from types import SimpleNamespace

from compat_callbacks.ab.judging.second_tries import other_orders_of_draws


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
