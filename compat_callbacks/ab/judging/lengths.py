"""Judges how long the sides train: their fits, epochs and batches."""

import itertools
import math

from ...compare.judging.outcome import counted
from ...compare.report.wording import listed
from ...old_apis import idioms
from ...recording import events
from .differences import Findings
from .judges import judges
from .record import Record


def is_cut_short(side: Record) -> bool:
    """Whether --steps or --epochs left out some of its training."""
    ends = zip(side.fits, ends_of_fits(side), strict=True)
    return bool(side.cuts) or any(is_fit_cut(side, fit, end) for fit, end in ends)


def ends_of_fits(side: Record) -> list[int]:
    return [fit.step + sum(epochs) for fit, epochs in zip(side.fits, _epochs_by_fit(side), strict=True)]


def is_fit_cut(side: Record, fit: events.FitBegan, end: int) -> bool:
    most_epochs, most_steps = side.plan.epochs, side.plan.steps
    # A batch may take several steps.
    lacks_epochs = sum(fit.step < epoch.step <= end for epoch in side.epochs) < fit.epochs
    is_longer = lacks_epochs or not fit.batches or fit.batches > (most_steps or 0)
    by_steps = most_steps and end - fit.step >= most_steps and is_longer
    return bool(by_steps or (most_epochs and fit.epochs > most_epochs))


@judges(events.FitBegan, events.Cut)
def judge_lengths(a: Record, b: Record, found: Findings) -> None:
    shared, of_fits = min(len(a.steps), len(b.steps)), Findings()
    if a.fits and b.fits and _judge_fits(a, b, of_fits):
        if not _is_bookkeeping(a, b, found):
            found.differences += of_fits.differences
        return
    shorter = min(a, b, key=lambda side: len(side.steps))
    # The limits cut a loop and a `fit` in different places.
    is_by_limit = is_cut_short(shorter) and (a.cuts or b.cuts or not (a.fits and b.fits))
    if len(a.steps) != len(b.steps) and not is_by_limit:
        detail = f"A takes {counted(len(a.steps), 'training step')} and B takes {len(b.steps):,}"
        found.differs("steps", "the number of batches", detail, step=shared)


def _is_bookkeeping(a: Record, b: Record, found: Findings) -> bool:
    """Whether as many batches may merely be divided into other epochs. Each step is judged anyway."""
    note = "The sides divide their batches into other epochs."
    if not is_cut_short(a) and not is_cut_short(b):
        found.notes += [note] * (len(a.steps) == len(b.steps))
        return len(a.steps) == len(b.steps)
    if any(_runs_out(side) for side in (a, b)):
        return False
    in_a, in_b = _planned(a), _planned(b)
    if None in (*in_a, *in_b) or a.cuts or b.cuts:
        is_divided_alike = [fit.batches for fit in a.fits] == [fit.batches for fit in b.fits]
        if is_divided_alike and all(fit.batches or fit.epochs > 1 for fit in (*a.fits, *b.fits)):
            return False
        why = "it hides whether they come to the same number of batches"
    elif in_a != in_b and (len(in_a) == len(in_b) or sum(filter(None, in_a)) != sum(filter(None, in_b))):
        return False
    elif any(side[events.CallbackGiven] or side[events.OwnCallbackGiven] for side in (a, b)):
        why = "it hides what their callbacks would do at the end of each"
    else:
        found.notes.append(note)
        return True
    found.doubts.append(f"the sides have other epochs, and the limit was reached: {why}. Leave the limit out")
    return True


def _runs_out(side: Record) -> bool:
    """Whether some epoch was shorter than its fit asked for."""
    return any(
        count < min(fit.batches or max(epochs), side.plan.steps or math.inf)
        for fit, epochs in zip(side.fits, _epochs_by_fit(side), strict=True)
        for count in epochs
    )


def _planned(side: Record) -> list[int | None]:
    """The steps of each fit without the limit, if they are known."""

    def of_fit(fit: events.FitBegan, epochs: list[int]) -> int | None:
        if not is_fit_cut(side, fit, fit.step + sum(epochs)):
            return sum(epochs)
        is_whole = epochs and epochs[0] < (side.plan.steps or math.inf)
        batches = epochs[0] if is_whole else fit.batches
        return batches and batches * fit.epochs

    return list(map(of_fit, side.fits, _epochs_by_fit(side)))


def _judge_fits(a: Record, b: Record, found: Findings) -> bool:
    before = len(found.differences)
    epochs = [_epochs_by_fit(side) for side in (a, b)]
    if len(a.fits) != len(b.fits):
        # One side may call `fit` for each epoch, or train a part in a loop of its own.
        if len(a.steps) != len(b.steps) and not (a.cuts or b.cuts):
            detail = f"A makes {counted(len(a.fits), 'fit')} and B makes {len(b.fits):,}"
            found.differs("steps", "the number of fits", detail, step=min(len(a.steps), len(b.steps)))
        return len(found.differences) > before
    for number, (fit_a, fit_b, in_a, in_b) in enumerate(zip(a.fits, b.fits, *epochs, strict=True), start=1):
        of_fit = f" of fit {number}" * (len(a.fits) > 1)
        alike = len(list(itertools.takewhile(lambda pair: pair[0] == pair[1], zip(in_a, in_b, strict=False))))
        step = fit_a.step + sum(in_a[:alike])
        if alike < min(len(in_a), len(in_b)):
            lists = (listed([str(count) for count in side], most=8) for side in (in_a, in_b))
            detail = "they are {} in A, and {} in B".format(*lists)
            suspects = (idioms.FIT_GENERATOR,) if len(set(in_b)) > 1 else ()
            step += min(in_a[alike], in_b[alike])
            found.differs("steps", f"the batches of each epoch{of_fit}", detail, *suspects, step=step)
        elif len(in_a) != len(in_b):
            detail = f"A trains {counted(len(in_a), 'epoch')} and B trains {len(in_b):,}"
            found.differs("steps", f"the number of epochs{of_fit}", detail, step=step)
        elif is_cut_short(a) or is_cut_short(b):
            planned = {
                "epochs": (fit_a.epochs, fit_b.epochs),
                "batches in an epoch": (fit_a.batches, fit_b.batches),
            }
            for words, (of_a, of_b) in planned.items():
                if None not in (of_a, of_b) and of_a != of_b:
                    detail = f"without the limit, it would be {of_a:,} in A and {of_b:,} in B"
                    found.differs("steps", f"the number of {words}{of_fit}", detail, step=step)
        if len(found.differences) > before:
            return True
    return False


def _epochs_by_fit(side: Record) -> list[list[int]]:
    """The number of batches in each epoch of each fit."""
    ends: list[list[int]] = [[fit.step] for fit in side.fits]
    for epoch in side.epochs:
        ends[epoch.fit].append(epoch.step)
    return [[end - start for start, end in itertools.pairwise(steps)] for steps in ends]
