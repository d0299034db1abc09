"""Python 2 made whole numbers of `random()`, so the same seed shuffled otherwise."""

import inspect
import random as _random
from typing import Any


class Random(_random.Random):
    """`random.Random`, which also takes floats that are whole, and samples from any collection."""

    def _randbelow(self, count: int) -> int:
        return int(self.random() * count)

    def randrange(self, *bounds: Any) -> int:
        return super().randrange(*(int(each) if each == int(each) else each for each in bounds))

    def randint(self, a: Any, b: Any) -> int:
        return self.randrange(a, b + 1)

    def sample(self, population: Any, k: int) -> list[Any]:  # type: ignore[override]
        return super().sample(population if isinstance(population, range | list) else list(population), k)


class _Shared(Random):
    """Draws from the generator that `random.seed` seeds."""

    def random(self) -> float:
        # `ab` wraps it, and would give a caller in this package other numbers than the script's.
        return inspect.unwrap(_random.random)()

    _randbelow = Random._randbelow  # or Python would choose its own for this `random`


random = _Shared()
