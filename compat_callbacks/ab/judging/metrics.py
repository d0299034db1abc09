"""Judges the metrics that `fit` reports after each epoch."""

import dataclasses
import re
from collections.abc import Mapping

import numpy as np

from ...compare.facts import SeriesResult
from ...compare.judging.outcome import differ
from ...compare.measured import measured_series
from ...compare.reading.meaning import full_metric_name
from ...compare.settings import Settings
from ...old_apis import idioms
from ...recording import events
from .differences import Difference, Findings
from .judges import judges
from .record import Record

_ROUNDING_OF_LARGEST = 1e-6
_VALIDATION = "val_"
_TOTALS = ("loss", "val_loss")


@judges(events.EpochEnded)
def judge_metrics(a: Record, b: Record, settings: Settings, found: Findings) -> None:
    if bool(a.epochs) != bool(b.epochs):
        found.notes.append(f"Only {'A' if a.epochs else 'B'} calls `fit`, so its metrics have no partner.")
    by_step = {epoch.step: epoch for epoch in b.epochs}
    starts = [
        dict(zip(ends, [0, *ends], strict=False)) for ends in ([e.step for e in s.epochs] for s in (a, b))
    ]
    for model in sorted({step.model for step in a.steps}):
        shared = [
            (number, *_comparable(epoch, by_step[epoch.step], starts[0][epoch.step] == starts[1][epoch.step]))
            for number, epoch in enumerate(a.epochs_of(model))
            if epoch.step in by_step
        ]
        if shared:
            numbers, in_a, in_b = (list(part) for part in zip(*shared, strict=True))
            _judge_model(a.model_name(model), np.array(numbers), in_a, in_b, settings, found)


def _comparable(a: events.EpochEnded, b: events.EpochEnded, start_together: bool) -> list[events.EpochEnded]:
    """Epochs that only end together have their validation in common."""
    logs = [{k: v for k, v in e.logs.items() if start_together or k.startswith(_VALIDATION)} for e in (a, b)]
    return [dataclasses.replace(a, logs=logs[0]), dataclasses.replace(b, logs=logs[1])]


class _Metric:
    def __init__(self, key: str, epochs: list[events.EpochEnded]) -> None:
        self.key, self.name = key, full_metric_name(key)
        self.is_there = np.array([key in epoch.logs for epoch in epochs])
        self.values = np.array([epoch.logs.get(key, np.nan) for epoch in epochs])
        self.weighted = np.array([epoch.weighted.get(key, epoch.logs.get(key, np.nan)) for epoch in epochs])

    def differs_from(self, other: "_Metric", settings: Settings) -> np.ndarray:
        larger = np.nan_to_num(np.maximum(abs(self.values), abs(other.values)), posinf=0)
        allowance = settings.allowance(larger) + _ROUNDING_OF_LARGEST * larger.max()
        ways = [(self.values, other.values), (self.weighted, other.weighted)]
        return np.all([differ(*way, allowance) for way in ways], axis=0) | (self.is_there != other.is_there)


def _judge_model(
    model: str,
    numbers: np.ndarray,
    a: list[events.EpochEnded],
    b: list[events.EpochEnded],
    settings: Settings,
    found: Findings,
) -> None:
    in_a, in_b = ([_Metric(key, s) for key in dict.fromkeys(k for e in s for k in e.logs)] for s in (a, b))
    partners = _pair(in_a, in_b, settings)
    totals = [metric for metric in partners if metric.name in _TOTALS]
    totals_agree = totals and not any(total.differs_from(partners[total], settings).any() for total in totals)
    for metric in in_a:
        name = f"{model}/{metric.name}"
        if metric not in partners:
            found.differs("metrics", name, "only A computes it")
            continue
        other = partners[metric]
        shown = metric.is_there | other.is_there
        differs = metric.differs_from(other, settings)
        if differs.any() and totals_agree and metric.key.removeprefix(_VALIDATION) in a[0].output_losses:
            note = (
                "the total agrees, and Kerases average an output's loss over uneven batches in different ways"
            )
            found.series.append(SeriesResult(name, "scalar", "not comparable", name, name, note=note))
            continue
        is_reweighted = ~differs & differ(metric.values, other.values, settings.allowance(abs(metric.values)))
        values = [np.where(is_reweighted, side.weighted, side.values)[shown] for side in (metric, other)]
        note = "graph mode's mean is weighted here by the batches' sizes" * bool(is_reweighted.any())
        series = measured_series(
            name, numbers[shown], *values, differs=differs[shown], unit="epoch", note=note
        )
        if differs.any():
            first = differs.argmax()
            words = f"{metric.values[first]:.7g} in A and {other.values[first]:.7g} in B"
            detail = f"after epoch {numbers[first]} it is {words}"
            suspects = () if metric.name.endswith("loss") else (idioms.METRIC_NAMES,)
            step = a[first].step - 1
            found.differences.append(Difference("metrics", step, name, detail, series, suspects))
        else:
            found.series.append(series)
    extra = [f"{model}/{metric.name}" for metric in in_b if metric not in partners.values()]
    found.series += [SeriesResult(name, "scalar", "only in B", name_b=name) for name in extra]


def _pair(in_a: list[_Metric], in_b: list[_Metric], settings: Settings) -> Mapping[_Metric, _Metric]:
    """The metrics of several outputs have the numbers of automatic layer names in theirs."""

    def plain(metric: _Metric) -> str:
        return re.sub(r"_\d+", "", metric.name)

    def agree(a: _Metric, b: _Metric) -> bool:
        return not a.differs_from(b, settings).any()

    def are_own_names(a: _Metric, b: _Metric) -> bool:
        return a.name.startswith(_VALIDATION) == b.name.startswith(_VALIDATION) and agree(a, b)

    rules = (
        lambda a, b: settings.mapping.get(a.key) == b.key,
        lambda a, b: plain(a) == plain(b) and agree(a, b),
        lambda a, b: a.name == b.name and plain(a) == a.name,
        are_own_names,
        lambda a, b: plain(a) == plain(b),
    )
    partners: dict[_Metric, _Metric] = {}
    for rule in rules:
        for a in (metric for metric in in_a if metric not in partners):
            if b := next((b for b in in_b if b not in partners.values() and rule(a, b)), None):
                partners[a] = b
    return partners
