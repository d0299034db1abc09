"""matplotlib 3.1."""

import functools
from types import ModuleType
from typing import Any

import numpy as np

from ...old_apis import idioms
from .restoring import AUTOGRAPH, grant

# `xticks`, `setp`, a color bar and all the others end at an axis.
_ON_THE_WAY = ("matplotlib.", "mpl_toolkits.", f"{__name__}.", AUTOGRAPH)


def restore_ticks(axis_module: ModuleType) -> None:
    """Only calls that raise today are changed."""
    cls = axis_module.Axis
    todays_labels, todays_ticks = cls.set_ticklabels, cls.set_ticks

    @functools.wraps(todays_labels)
    def set_ticklabels(axis: Any, labels: Any, *args: Any, **kwargs: Any) -> Any:
        if args and grant(idioms.TICK_LABELS, _ON_THE_WAY):
            args, kwargs = args[2:], {**dict(zip(("fontdict", "minor"), args, strict=False)), **kwargs}
        ticks = _fixed_ticks(axis, kwargs.get("minor", False))
        if ticks is not None and np.iterable(labels):
            labels = list(labels)
            if len(labels) not in (0, len(ticks)) and grant(idioms.TICK_LABELS, _ON_THE_WAY):
                labels = (labels + [""] * len(ticks))[: len(ticks)]
        return todays_labels(axis, labels, *args, **kwargs)

    @functools.wraps(todays_ticks)
    def set_ticks(axis: Any, ticks: Any, *args: Any, **kwargs: Any) -> Any:
        is_old = len(args) == 1 and not kwargs and _is_no_labels(args[0], ticks)
        if is_old and grant(idioms.TICK_LABELS, _ON_THE_WAY):
            return todays_ticks(axis, ticks, minor=bool(args[0]))
        return todays_ticks(axis, ticks, *args, **kwargs)

    cls.set_ticklabels, cls.set_ticks = set_ticklabels, set_ticks


def _fixed_ticks(axis: Any, minor: bool) -> Any:
    locator = axis.get_minor_locator() if minor else axis.get_major_locator()
    # A polar axis wraps its locator.
    return getattr(getattr(locator, "base", locator), "locs", None)


def _is_no_labels(second: Any, ticks: Any) -> bool:
    """The second argument was `minor`, for which a list of labels counted as true."""
    return isinstance(second, int) or (
        isinstance(second, list | tuple) and len(second) not in (0, len(ticks))
    )
