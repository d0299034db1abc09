"""Other ways to share weights and chance between the sides, for when their first steps differ."""

import itertools
import math
import re
from collections.abc import Callable, Iterator

from ...compare.result import Comparison
from ...recording import events
from ...recording.chance.origins import is_drawn
from ...recording.lockstep.pairing import Source, pair
from ...recording.lockstep.weights import key_of
from .judges import judges
from .record import Record

_MOST_ORDERS, _MOST_CLOCKS = 6, 3
_Draws = list[tuple[int, str]]


def rows_shuffled_by_a_loop(a: Record, b: Record) -> int | None:
    """Where one side leaves the shuffling to a library, and the other may do it by itself."""
    for loop, other in ((a, b), (b, a)):
        if not loop[events.Shuffled] and not any(fit.shuffling for fit in loop.fits):
            shuffled = [*other.fits, *other[events.Shuffled]]
            if rows := next((each.rows for each in shuffled if each.rows), None):  # type: ignore[attr-defined]
                return rows
    return None


def may_keep_its_order(a: Record, b: Record, comparison: Comparison) -> bool:
    """Whether the first epoch agrees, and a loop may shuffle what it has shuffled before."""
    second = min((each.step for s in (a, b) for each in s[events.LoopShuffled] if each.step), default=None)
    return comparison.cause is not None and second is not None and comparison.cause.step == second


@judges(events.ClockRead)
def lone_readings(a: Record, b: Record) -> list[list[str]]:
    """Values for `Plan.lone_readings` with which both sides read the shared clock equally often."""
    in_a, in_b = ({**side[events.ClockRead][0].counts} if side[events.ClockRead] else {} for side in (a, b))
    surplus = sum(in_a.values()) - sum(in_b.values())
    lone = {line: in_a.get(line, 0) - in_b.get(line, 0) for line in sorted(in_a.keys() ^ in_b.keys())}
    # A line that was only reworded looks lone too, so fewer lines are tried as well.
    choices = dict.fromkeys([tuple(lone), *itertools.combinations(lone, 1), *itertools.combinations(lone, 2)])
    fitting = [list(lines) for lines in choices if sum(lone[line] for line in lines) == surplus]
    return fitting[:_MOST_CLOCKS] if surplus and in_a and in_b else []


def other_orders_of_draws(a: Record, b: Record, first: Comparison) -> tuple[list[dict[str, int]], bool]:
    """Values for `Plan.moved_draws`, the likeliest first, and whether they are all that there are."""
    step = first.cause.step if first.cause and first.cause.kind in ("output", "loss") else None
    if step is None or step >= min(len(a.steps), len(b.steps)):
        return [], True
    drawn = _drawn_by_both(a.steps[step], b.steps[step])
    open_ = [pair for pair in drawn if len(pair[1]) > 1 or pair[1][0][0] != pair[2][0][0]]
    is_first = not any(
        _drawn_by_both(*steps) == drawn for steps in zip(a.steps[:step], b.steps, strict=False)
    )
    if not open_ or not is_first:
        return [], True
    guesses = [[_paired(*pair[1:], order) for pair in open_] for order in (_in_turn, _by_layer, _backwards)]
    # `product` lists each of its arguments first, and a dozen draws have too many orders for any memory.
    of_each = (itertools.permutations(ordinal for ordinal, _ in pair[1]) for pair in open_)
    every = itertools.product(*(itertools.islice(orders, _MOST_ORDERS + 1) for orders in of_each))
    for choice in itertools.islice(every, _MOST_ORDERS + 1):
        own = ([ordinal for ordinal, _ in pair[2]] for pair in open_)
        guesses.append([dict(zip(*both, strict=True)) for both in zip(own, choice, strict=True)])
    orders: list[dict[str, int]] = []
    for guess in guesses:
        moved = {
            f"{number} {pair[0]} {own}": other
            for number, steps in enumerate(zip(a.steps, b.steps, strict=False))
            for pair, moves in zip(open_, guess, strict=True)
            if pair in _drawn_by_both(*steps)
            for own, other in moves.items()
            if own != other
        }
        orders += [moved] * bool(moved and moved not in orders)
    return orders[:_MOST_ORDERS], math.prod(math.factorial(len(pair[1])) for pair in open_) <= _MOST_ORDERS


def _drawn_by_both(a: events.StepTaken, b: events.StepTaken) -> list[tuple[str, _Draws, _Draws]]:
    shared = (draw for draw, (count, _) in a.draws.items() if b.draws.get(draw, [0])[0] == count)
    return [(draw, a.draws[draw][1], b.draws[draw][1]) for draw in sorted(shared)]


def _paired(a: _Draws, b: _Draws, order: Callable[[_Draws, bool], _Draws]) -> dict[int, int]:
    return {own[0]: other[0] for own, other in zip(order(b, True), order(a, False), strict=True)}


def _in_turn(draws: _Draws, is_b: bool) -> _Draws:
    return draws


def _by_layer(draws: _Draws, is_b: bool) -> _Draws:
    """Automatic names count the layers as they are made, and Keras 3 calls them in another order."""
    return sorted(draws, key=lambda draw: re.sub(r"\d+", lambda digits: digits[0].zfill(9), draw[1]))


def _backwards(draws: _Draws, is_b: bool) -> _Draws:
    """Also the calls of a shared layer."""
    return _by_layer(draws[::-1] if is_b else draws, is_b)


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
