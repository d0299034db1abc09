"""From the series' results to one verdict, which claims no more than they show."""

from collections import defaultdict
from collections.abc import Sequence

from ..facts import SeriesResult, Verdict
from ..report.wording import listed
from ..settings import Settings
from .findings import Finding
from .outcome import counted

_PLURALS = {"epoch": "epochs", "batch": "batches", "step": "logged steps"}


def verdict_on(findings: Sequence[Finding], overlap: str | None, settings: Settings) -> tuple[Verdict, str]:
    """The verdict, and the words that follow it."""
    series = [finding.result for finding in findings]
    compared = sum(result.status in ("agrees", "differs") for result in series)
    if differing := sum(result.status == "differs" for result in series):
        return "differ", f"{differing:,} of {compared:,} compared series."
    if reason := _why_nothing_is_shown(findings):
        return "nothing in common", reason
    points = counted(sum(result.points_compared for result in series), "point")
    if settings.strict and (one_sided := sum(result.is_one_sided for result in series)):
        return (
            "differ",
            f"{one_sided:,} series wholly or partly on one side only; the {points} compared agree.",
        )
    part = f"only {overlap} can be compared; " if overlap else ""
    if gaps := _gaps(series, with_points=not overlap):
        part += f"{gaps}; "
    if part and not settings.partial:
        return "differ", f"{part}the {points} compared agree. To accept that, add --partial."
    rest = f"; {len(series) - compared:,} more series not compared" if len(series) > compared else ""
    return "agree", f"{part}{compared:,} series, {points}{rest}."


def _gaps(series: Sequence[SeriesResult], with_points: bool) -> str:
    """The scalars that a log of the same training would hold, and that one of these lacks."""
    names: dict[str, dict[str, None]] = defaultdict(dict)
    for result in (result for result in series if result._is_expected):
        if result.status == "ambiguous":
            names["there is no clear partner for"][result.name] = None
        for side, count in (("B", result.points_only_in_a), ("A", result.points_only_in_b)):
            if result.status.startswith("only in") and count:
                names[f"{side} lacks"][result.name] = None
            elif count and with_points:
                names[f"{side} lacks points of"][result.name] = None
    return "; ".join(f"{words} {listed(list(found), most=3)}" for words, found in names.items())


def _why_nothing_is_shown(findings: Sequence[Finding]) -> str | None:
    compared = [finding for finding in findings if finding.result.points_compared]
    # Once the loss is NaN, accuracy and the like stand still at chance level in any two runs.
    for finding in findings:
        if finding.holds_no_number and (finding.entry.meaning.is_training_loss or not compared):
            return f"{finding.result.name} is NaN or infinite throughout, in both logs."
    if not compared:
        return "no series can be compared."
    has_unpaired = {"only in A", "only in B"} <= {finding.result.status for finding in findings}
    if all(f.entry.meaning.is_setting or (has_unpaired and _is_constant(f)) for f in compared):
        names = listed([finding.result.name for finding in compared], most=3)
        return f"the logs share only {names}, and no result of training. Pair their series with --map."
    return None


def _is_constant(finding: Finding) -> bool:
    evidence = finding.result._evidence
    if finding.result.kind != "scalar" or evidence is None:
        return False
    return len(evidence.a) > 1 and bool((evidence.a == evidence.a[0]).all())


def overlap_of(findings: Sequence[Finding], paired_runs: Sequence[bool]) -> str | None:
    """The part of the training that both logs hold, or None for all of it."""
    parts = [] if all(paired_runs) else [f"{sum(paired_runs):,} of {len(paired_runs):,} runs"]
    compared = [finding for finding in findings if finding.alignment]
    if compared:
        # Batches and histograms are often logged at different intervals. An epoch's loss is not.
        best = min(map(_indirectness, compared))
        finding = min((f for f in compared if _indirectness(f) == best), key=_shared_fraction)
        if _shared_fraction(finding) < 1:
            parts.append(_shared_part(finding))
    return " and ".join(parts) or None


def _indirectness(finding: Finding) -> tuple[bool, ...]:
    """Sorts first the series that tell best how long training went on."""
    meaning = finding.entry.meaning
    return meaning.kind != "scalar", meaning.is_setting, meaning.role == "batch", not meaning.is_training_loss


def _shared_fraction(finding: Finding) -> float:
    assert finding.alignment
    shared = len(finding.alignment.steps)
    return shared / (shared + finding.alignment.only_a + finding.alignment.only_b)


def _shared_part(finding: Finding) -> str:
    alignment, evidence = finding.alignment, finding.result._evidence
    assert alignment and evidence
    if min(alignment.fits) != max(alignment.fits):
        return f"the last {min(alignment.fits):,} of {max(alignment.fits):,} fits"
    shared = len(alignment.steps)
    where = f"the {alignment.shared_part} " if alignment.shared_part else ""
    return f"{where}{shared:,} of {shared + alignment.only_a + alignment.only_b:,} {_PLURALS[evidence.unit]}"
