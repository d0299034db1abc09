"""Python 2 made whole numbers of `random()`, so the same seed shuffled otherwise."""

import inspect
import random as _random


class _Random(_random.Random):
    """Draws from the generator that `random.seed` seeds."""

    def random(self) -> float:
        # `ab` wraps it, and would give a caller in this package other numbers than the script's.
        return inspect.unwrap(_random.random)()

    def _randbelow(self, count: int) -> int:
        return int(self.random() * count)

    def sample(self, population, k):  # type: ignore[no-untyped-def]
        return super().sample(population if isinstance(population, range | list) else list(population), k)


random = _Random()
