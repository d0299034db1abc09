"""The comparison as one self-contained web page."""

import base64
from typing import Any

import jinja2

from ..facts import Facts, SeriesResult
from . import wording
from .charts import chart

# Drawing is slow beside comparing.
_MOST_CHARTS = 30


def as_html(comparison: Facts) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=_printable,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    drawable = [result for result in comparison.series if result.points_compared]
    charts = [(result, _chart_address(result, comparison.rtol)) for result in drawable[:_MOST_CHARTS]]
    return environment.get_template("page.html.jinja").render(
        comparison=comparison, wording=wording, charts=charts, undrawn=len(drawable) - len(charts)
    )


def _printable(value: Any) -> Any:
    return wording.printable(value) if isinstance(value, str) else value


def _chart_address(result: SeriesResult, rtol: float) -> str:
    assert result._evidence is not None
    svg = chart(result._evidence, result.kind == "scalar", rtol)
    return "data:image/svg+xml;base64," + base64.b64encode(svg).decode()
