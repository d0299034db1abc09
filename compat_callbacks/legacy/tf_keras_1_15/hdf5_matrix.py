"""`HDF5Matrix`: rows of an HDF5 data set, read when they are asked for."""

from collections.abc import Callable
from typing import Any

import h5py
import numpy as np


class HDF5Matrix:
    def __init__(
        self,
        datapath: str,
        dataset: str,
        start: int = 0,
        end: int | None = None,
        normalizer: Callable[[np.ndarray], np.ndarray] | None = None,
    ) -> None:
        self.data = h5py.File(datapath, "r")[dataset]
        self.start, self.end = start, len(self.data) if end is None else end
        self.normalizer = normalizer
        first = self[:1]
        self.shape, self.dtype = (len(self), *first.shape[1:]), first.dtype
        self.ndim, self.size = len(self.shape), int(np.prod(self.shape))

    def __len__(self) -> int:
        return self.end - self.start

    def __getitem__(self, key: Any) -> Any:
        rows = range(self.start, self.end)
        if isinstance(key, slice):
            values = self.data[rows[key].start : rows[key].stop : rows[key].step]
        elif np.ndim(key) == 0:
            values = self.data[rows[key]]
        else:
            # HDF5 reads rows only in rising order, and each once.
            wanted, places = np.unique([rows[row] for row in key], return_inverse=True)
            values = self.data[wanted][places]
        return self.normalizer(values) if self.normalizer else values

    def __array__(self, dtype: Any = None, copy: Any = None) -> np.ndarray:
        return np.asarray(self[:], dtype)
