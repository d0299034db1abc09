"""The labels and columns of a pickled DataFrame or Series, whose layout changes with pandas's release."""

from typing import Any

import numpy as np

from .contents import Array, Instance, Unread


def is_frame(value: Any) -> bool:
    return isinstance(value, Instance) and value.name in ("DataFrame", "Series") and "pandas" in value.module


def read(frame: Instance) -> dict[str, Any] | Unread:
    try:
        manager = (frame.parts.get("_mgr") or frame.parts["_data"]).parts
        if "(arguments)" in manager:
            stored, axes = manager["(arguments)"][:2]
            blocks = [block.parts["(arguments)"][:2] for block in stored]
        else:
            state = manager["state"][3]["0.14.1"]
            axes, blocks = state["axes"], [(block["values"], block["mgr_locs"]) for block in state["blocks"]]
        index = Array.of(_labels(axes[-1]))
        if frame.name == "Series":
            return {"index": index, "values": Array.of(_values(blocks[0][0]))}
        names = _labels(axes[0])
        columns = {
            int(place): Array.of(column)
            for values, places in blocks
            for place, column in zip(_places(places, len(names)), np.atleast_2d(_values(values)), strict=True)
        }
        return {"index": index, "names": Array.of(names), "columns": [columns[n] for n in sorted(columns)]}
    except (KeyError, TypeError, AttributeError, ValueError, IndexError):
        return Unread(f"it is a {frame.name} with a kind of column or index that is unknown")


def _labels(index: Instance) -> np.ndarray:
    parts = index.parts["(arguments)"][1]
    return (
        _values(parts["data"]) if "data" in parts else np.arange(parts["start"], parts["stop"], parts["step"])
    )


def _places(places: Any, count: int) -> Any:
    return places.whole() if isinstance(places, Array) else range(count)[slice(*places.parts["(arguments)"])]


def _values(values: Any) -> np.ndarray:
    if isinstance(values, Array):
        return values.whole()
    kind, array = values.parts["state"][:2]
    if isinstance(kind, Instance) and kind.name != "StringDtype":
        raise TypeError(kind.name)
    return array.whole()
