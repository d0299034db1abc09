"""Finds where the sides can no longer be laid side by side. What differs from there on proves nothing."""

import itertools
import math
from collections.abc import Iterator

from ...recording import events
from ...recording.lockstep.layouts import kind_of
from . import lengths, starts
from .differences import Difference, Findings
from .judges import judges
from .record import Record

_SAME_LOSS = 1e-5
# They come before the first step.
_FIRST_VALUES = -1


@judges(events.NotLinedUp)
def doubt_what_is_not_lined_up(a: Record, b: Record, found: Findings) -> None:
    found.doubts += [each.why for each in b[events.NotLinedUp]]
    reasons = (_other_layout, _cell_of_its_own, _built_late, _other_calls, _other_cuts, _other_shuffles)
    for step, why in sorted(lost for reason in reasons for lost in reason(a, b, found))[:1]:
        found.doubts.insert(0, why)
        found.differences[:] = [difference for difference in found.differences if _step_of(difference) < step]


def _step_of(difference: Difference) -> float:
    if difference.step is not None:
        return difference.step
    return _FIRST_VALUES if difference.kind in starts.KINDS else math.inf


def _other_layout(a: Record, b: Record, found: Findings) -> Iterator[tuple[int, str]]:
    alone = starts.trained_alone(a, b)
    in_a, in_b = (sum(math.prod(weight.shape) for weight in weights) for weights in alone)
    if in_a == in_b > 0:
        yield (
            _FIRST_VALUES,
            f"both sides train {in_a:,} numbers in layouts that ab cannot line up: "
            f"{starts.with_sides(alone)}. Give B's weights the shapes of A's",
        )


def _cell_of_its_own(a: Record, b: Record, found: Findings) -> Iterator[tuple[int, str]]:
    """Bare variables do not tell in what order they hold their gates."""
    # A weight that got A's values too late explains a first loss, and has a second try.
    for pair in b.pairs if not any(pair.is_late for pair in b.pairs) else ():
        in_a, in_b = a.weights[pair.a], b.weights[pair.b]
        has_gates = in_b.role == "recurrent_kernel" and kind_of(in_b.shape) in ("lstm", "gru")
        kinds = {difference.kind for difference in found.differences if difference.step == in_b.step}
        if has_gates and not pair.gates and in_a.role != in_b.role and kinds & {"outputs", "loss"}:
            yield (
                _FIRST_VALUES,
                f"the first loss differs, and {in_a.name} in A may hold its gates in another order than "
                f"{in_b.name} in B. Port A's own cell as it is, or give it Keras's order first",
            )


def _built_late(a: Record, b: Record, found: Findings) -> Iterator[tuple[int, str]]:
    """A second try gives most such weights A's values as they are made."""
    for weight in (b.weights[pair.b] for pair in b.pairs if pair.is_late and b.plan.partners):
        yield weight.step, f"B uses {weight.name} before it can be given A's values. Build its layer first"


def _other_calls(a: Record, b: Record, found: Findings) -> Iterator[tuple[int, str]]:
    """One side takes the gradients of several losses at once, and the other gets the same losses in turn."""
    pairs = enumerate(zip(a.steps, b.steps, strict=False))
    for step, _ in itertools.islice((p for p in pairs if len(p[1][0].losses) != len(p[1][1].losses)), 1):
        fine, coarse = sorted((a, b), key=lambda side: len(side.steps[step].losses))
        together = sorted(coarse.steps[step].losses)
        apart = sorted(loss for each in fine.steps[step : step + len(together)] for loss in each.losses)
        if len(together) == len(apart) > 1 and all(
            math.isclose(*losses, rel_tol=_SAME_LOSS) for losses in zip(together, apart, strict=True)
        ):
            yield (
                step,
                f"{coarse.name} trains on {len(together)} losses in one step, and {fine.name} takes a step "
                "for each. Make the same calls in both scripts",
            )


def _other_cuts(a: Record, b: Record, found: Findings) -> Iterator[tuple[int, str]]:
    """A limit ends a fit with its epoch, so sides with other epochs go on from other places."""
    for own, other in ((a, b), (b, a)):
        others_ends = lengths.ends_of_fits(other)
        for fit, end in zip(own.fits, lengths.ends_of_fits(own), strict=True):
            goes_on = end < min(len(a.steps), len(b.steps)) and end not in others_ends
            if goes_on and lengths.is_fit_cut(own, fit, end):
                yield (
                    end,
                    f"the limit ended a fit of {own.name} after batch {end:,}, where {other.name} went on. "
                    "Raise the limit, or leave it out",
                )


def _other_shuffles(a: Record, b: Record, found: Findings) -> Iterator[tuple[int, str]]:
    """One side's library gets the shared orders, and the other's shuffle cannot be given them."""
    steps = [d.step for d in found.differences if d.kind == "batches" and d.step is not None]
    for own, other in ((a, b), (b, a)) if steps else ():
        is_by_sequence = any(each.what for each in own[events.ShuffledAtEpochEnd])
        is_unshared = is_by_sequence or not any([own.fits, own[events.Shuffled], own[events.LoopShuffled]])
        is_shared = any(fit.rows for fit in other.fits) or any(each.rows for each in other[events.Shuffled])
        if is_unshared and is_shared and _only_reorders(own, other):
            yield (
                _FIRST_VALUES,
                f"{own.name} reads the same rows as {other.name} in each epoch, and shuffles them in a way "
                "that ab cannot share. Shuffle them with `np.random.permutation`, or leave it to `fit`",
            )


def _only_reorders(own: Record, other: Record) -> bool:
    ends = [0, *(epoch.step for epoch in other.epochs or own.epochs)][:3]
    if len(ends) < 3 or ends[2] > min(len(own.steps), len(other.steps)):
        return False

    def totals(side: Record) -> list[float]:
        arrays = zip(*(step.batch for step in side.steps[ends[1] : ends[2]]), strict=False)
        return [sum(size * mean for size, mean, _ in digests) for digests in arrays]

    fewer, more = sorted(map(totals, (own, other)), key=len)
    is_alike = all(any(math.isclose(one, each, rel_tol=_SAME_LOSS) for each in more) for one in fewer)
    return bool(fewer) and is_alike and own.steps[0].batch != own.steps[ends[1]].batch
