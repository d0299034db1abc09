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
    leading = _leading_series(comparison)
    drawable = [result for result in comparison.series if result._evidence and result is not leading]
    drawn = [leading, *drawable][:_MOST_CHARTS]
    return environment.get_template("page.html.jinja").render(
        comparison=comparison,
        wording=wording,
        leading=leading,
        charts=[(result, _chart_address(result, comparison.rtol)) for result in drawn if result],
    )


def _leading_series(comparison: Facts) -> SeriesResult | None:
    """The one that shows the verdict best."""
    drawable = [result for result in comparison.series if result._evidence]
    if cause := comparison.cause:
        failing = [entry for entry in comparison.ledger if entry.status == "differs"]
        shown = [result for result in drawable if result.name == cause.series]
        shown += [entry._series for entry in failing if entry.name == cause.place and entry._series]
        # A cause with no curve of its own may show in the loss.
        shown += [result for result in drawable if result.status == "differs"]
        return next((result for result in shown if result._evidence), None)
    if any(entry.status == "not compared" for entry in comparison.ledger):
        return None
    if not any(result.status == "differs" for result in comparison.series):
        losses = [result for result in drawable if result.name.endswith("loss")]
        return max(losses or drawable[:1], key=lambda result: result.points_compared, default=None)
    return next((result for result in drawable if result.status == "differs"), None)


def _printable(value: Any) -> Any:
    is_text = isinstance(value, str) and not hasattr(value, "__html__")  # A macro gives markup.
    return wording.printable(value) if is_text else value


def _chart_address(result: SeriesResult, rtol: float) -> str:
    assert result._evidence is not None
    svg = chart(result._evidence, result.kind == "scalar", rtol)
    return "data:image/svg+xml;base64," + base64.b64encode(svg).decode()
