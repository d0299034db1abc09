"""Other ways to pin the two sides, for when the first steps differ."""

from collections.abc import Iterator

from ...compare.result import Comparison
from ...recording import events
from ...recording.chance.origins import is_drawn
from ...recording.lockstep.pairing import Source, pair
from ...recording.lockstep.weights import key_of
from .judges import judges
from .record import Record


def rows_shuffled_by_a_loop(a: Record, b: Record) -> int | None:
    """Where one side leaves the shuffling to `fit`, and the other may do it by itself."""
    for loop, other in ((a, b), (b, a)):
        for fit in other.fits if not loop.fits and not loop[events.Shuffled] else ():
            if fit.rows:
                return fit.rows
    return None


@judges(events.WeightsPlaced)
def other_pairings(a: Record, b: Record, first: Comparison) -> Iterator[tuple[dict[str, Source], list[str]]]:
    """The source for each key of B's weights, and the keys of those that are to be set when they are made.

    Eager code uses a weight before anyone knows its place. And `f(x) + g(x)` is also `g(x) + f(x)`.
    """
    cause = first.cause
    if cause is None or cause.kind == "batch" or b.gave_up:
        return
    was_late = any(found.is_late for found in b.pairs)
    tried = [] if was_late else [b.partners]
    for order in (_by_place, _by_birth):
        sources = pair(order(a), order(b), b.plan.layer_names)
        partners = {own: source.number for own, source in sources.items()}
        moved = [b.weights[own].step for own, other in partners.items() if b.partners.get(own) != other]
        could_matter = was_late or (cause.step or 0) <= max(moved, default=-1) + len(b[events.ModelTrained])
        if partners not in tried and could_matter:
            tried.append(partners)
            keys = {own: key_of(b.weights[own].birth) for own in partners}
            drawn = [own for own, other in partners.items() if _are_drawn(a.weights[other], b.weights[own])]
            yield {keys[own]: source for own, source in sources.items()}, [keys[own] for own in drawn]


def _are_drawn(*weights: events.WeightMet) -> bool:
    return all(is_drawn(weight.origin) for weight in weights)


def _by_place(side: Record) -> list[events.WeightMet]:
    placed = (number for each in side[events.WeightsPlaced] for number in each.numbers)
    return [side.weights[number] for number in dict.fromkeys([*placed, *range(len(side.weights))])]


def _by_birth(side: Record) -> list[events.WeightMet]:
    return sorted(side.weights, key=lambda weight: weight.birth)
