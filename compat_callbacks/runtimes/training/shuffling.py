"""The order in which a loop of Keras 2's graph mode, or an older one, takes the rows of arrays."""

from typing import Any

import numpy as np


class ArrayOrder:
    """Such a loop shuffles its `rows` in place with NumPy's global generator. Other loops have no rows."""

    def __init__(self, rows: np.ndarray | None = None, shuffles: bool = False) -> None:
        self._rows = rows
        self._shuffles = shuffles

    def state(self) -> dict[str, Any] | None:
        if not self._shuffles or self._rows is None:
            return None
        return {"rows": self._rows, "generator": np.random.get_state(legacy=False)}

    def restore(self, state: dict[str, Any]) -> None:
        if not self._shuffles:
            return
        if state["generator"]["bit_generator"] == np.random.get_state(legacy=False)["bit_generator"]:
            np.random.set_state(state["generator"])
        # tf-keras makes its rows anew in each epoch, and accepted changes may include their number.
        if self._rows is not None and self._rows.shape == state["rows"].shape:
            self._rows[:] = state["rows"]
