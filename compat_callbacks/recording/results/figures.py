"""Notes what is drawn in each figure that matplotlib saves, since its pixels change with every release."""

from __future__ import annotations

import hashlib
import os
import pickle
import sys
from pathlib import Path
from typing import Any

import numpy as np

from ..hooks import Function, argument, on_import, wrap
from ..plan import Plan

# A figure's note has these parts. Releases build the `SHAPES` of one call, such as contours, in other ways.
VERSION, DRAWN, SHAPES, ERROR = "version", "drawn", "shapes", "error"


def note_of(plan: Plan, content: bytes) -> Path:
    """It is found by the saved bytes, so the script may move or copy the file."""
    return plan.file(f"figure-{hashlib.sha256(content).hexdigest()}")


def watch(plan: Plan) -> None:
    def savefig(original: Function, figure: Any, *args: Any, **kwargs: Any) -> Any:
        result = original(figure, *args, **kwargs)
        content = _saved(argument(args, kwargs, 0, "fname"), kwargs.get("format"))
        if content:
            note = {VERSION: sys.modules["matplotlib"].__version__}
            try:
                note.update(_described(figure))
                pickled = pickle.dumps(note, protocol=4)
            except Exception as error:  # an artist of any library may be in the figure
                pickled = pickle.dumps({ERROR: repr(error)}, protocol=4)
            note_of(plan, content).write_bytes(pickled)
        return result

    on_import("matplotlib.figure", lambda module: wrap(module.Figure, "savefig", savefig))


def _saved(target: Any, form: str | None) -> bytes | None:
    if not isinstance(target, (str, os.PathLike)):
        content = target.getvalue() if hasattr(target, "getvalue") else None
        if isinstance(getattr(target, "name", None), str) and os.path.isfile(target.name):
            target.flush()
            content = Path(target.name).read_bytes()
        return content.encode() if isinstance(content, str) else content
    path = os.fspath(target)
    if not form and not os.path.splitext(path)[1][1:]:
        path = f"{path.rstrip('.')}.{sys.modules['matplotlib'].rcParams['savefig.format']}"
    return Path(path).read_bytes() if os.path.isfile(path) else None


def _described(figure: Any) -> dict[str, Any]:
    plots = [axes for axes in figure.axes if axes.get_label() != "<colorbar>"]
    parts = [_plot(axes) for axes in plots]
    drawn = {
        "size": np.array(figure.get_size_inches()),
        "texts": [text.get_text() for text in figure.texts],
        "legends": [_legend(legend) for legend in figure.legends],
        "images": [_image(image) for image in figure.images],
        "color bars": [axes.get_xlabel() + axes.get_ylabel() for axes in figure.axes if axes not in plots],
        "plots": [plain for plain, _ in parts],
    }
    return {DRAWN: drawn, SHAPES: [shapes for _, shapes in parts]}


def _plot(axes: Any) -> tuple[dict[str, Any], list[Any]]:
    spec = getattr(axes, "get_subplotspec", lambda: None)()
    drawn: dict[str, Any] = {
        "place": spec and [int(number) for number in spec.get_topmost_subplotspec().get_geometry()],
        "title": [axes.get_title(place) for place in ("left", "center", "right")],
        "has axes": bool(axes.axison),
        "x axis": _axis(axes.xaxis, None if axes.get_autoscalex_on() else axes.get_xlim()),
        "y axis": _axis(axes.yaxis, None if axes.get_autoscaley_on() else axes.get_ylim()),
        "legend": _legend(axes.get_legend()),
        "lines": [_line(line) for line in axes.lines],
        "images": [_image(image) for image in axes.images],
        "texts": [[text.get_text(), _numbers(text.get_unitless_position())] for text in axes.texts],
        "tables": [[c.get_text().get_text() for c in table.get_celld().values()] for table in axes.tables],
        "bars": [],
        "points": [],
    }
    shapes: list[Any] = [type(artist).__name__ for artist in axes.artists]
    for patch in axes.patches:
        color = _numbers(patch.get_facecolor())
        if type(patch).__name__ == "Rectangle":
            drawn["bars"].append({"corners": _numbers(patch.get_bbox().get_points()), "color": color})
        else:
            shapes.append([_numbers(patch.get_patch_transform().transform(patch.get_path().vertices)), color])
    for group in axes.collections:
        values = {"values": _numbers(group.get_array()), "color map": group.get_cmap().name}
        colors = values if group.get_array() is not None else {"colors": _numbers(group.get_facecolor())}
        if type(group).__name__ == "PathCollection" and len(group.get_sizes()):
            places = {"places": _numbers(group.get_offsets()), "sizes": _numbers(group.get_sizes())}
            drawn["points"].append({**places, **colors})
        elif hasattr(group, "get_coordinates"):
            drawn["images"].append({"mesh": _numbers(group.get_coordinates()).ravel(), **_flat(colors)})
        else:
            shapes.append([[_numbers(path.vertices) for path in group.get_paths()], colors])
    return drawn, shapes


def _flat(colors: dict[str, Any]) -> dict[str, Any]:
    return {name: np.ravel(value) for name, value in colors.items()}


def _numbers(values: Any) -> np.ndarray:
    return np.ma.filled(np.ma.asarray([] if values is None else values, float), np.nan)


def _axis(axis: Any, limits: Any) -> dict[str, Any]:
    is_chosen = type(axis.get_major_locator()).__name__ in ("FixedLocator", "StrCategoryLocator")
    return {
        "label": axis.get_label_text(),
        "scale": axis.get_scale(),
        "limits": _numbers(limits),
        "ticks": [label.get_text() for label in axis.get_majorticklabels()] if is_chosen else [],
    }


def _legend(legend: Any) -> list[str]:
    return [text.get_text() for text in legend.get_texts()] if legend else []


def _line(line: Any) -> dict[str, Any]:
    points = _numbers(line.get_data_3d() if hasattr(line, "get_data_3d") else line.get_xydata().T)
    color = sys.modules["matplotlib.colors"].to_hex(line.get_color())
    style = [color, str(line.get_linestyle()), str(line.get_marker()), float(line.get_linewidth())]
    return {**dict(zip("xyz", points)), "style": style}


def _image(image: Any) -> dict[str, Any]:
    values = _numbers(image.get_array())
    scale = {"color map": image.get_cmap().name, "range": _numbers(image.get_clim())}
    return {"values": values, "extent": _numbers(image.get_extent()), **(scale if values.ndim == 2 else {})}
