"""Judges how long the sides train: their fits, epochs and batches."""

import itertools

from ...compare.judging.outcome import counted
from ...compare.report.wording import listed
from ...old_apis import idioms
from ...recording import events
from .differences import Findings
from .judges import judges
from .record import Record


def is_cut_short(side: Record) -> bool:
    """Whether --steps or --epochs left out some of its training."""
    ends = [fit.step for fit in side.fits[1:]] + [len(side.steps)]
    most_epochs, most_steps = side.plan.epochs, side.plan.steps

    def is_cut(fit: events.FitBegan, end: int) -> bool:
        planned = fit.epochs * (fit.batches or float("inf"))
        by_steps = most_steps and end - fit.step >= most_steps and planned > most_steps
        return bool(by_steps or (most_epochs and fit.epochs > most_epochs))

    return bool(side.cuts) or any(map(is_cut, side.fits, ends))


@judges(events.FitBegan, events.Cut)
def judge_lengths(a: Record, b: Record, found: Findings) -> None:
    shared = min(len(a.steps), len(b.steps))
    if a.fits and b.fits and _judge_fits(a, b, found):
        return
    shorter = min(a, b, key=lambda side: len(side.steps))
    # The limits cut a loop and a `fit` in different places.
    is_by_limit = is_cut_short(shorter) and (a.cuts or b.cuts or not (a.fits and b.fits))
    if len(a.steps) != len(b.steps) and not is_by_limit:
        detail = f"A takes {counted(len(a.steps), 'training step')} and B takes {len(b.steps):,}"
        found.differs("steps", "the number of batches", detail, step=shared)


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
