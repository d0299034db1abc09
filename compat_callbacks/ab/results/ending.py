"""The ledger's entry for how the scripts end."""

from collections.abc import Iterator

from ...compare.facts import EntryStatus, LedgerEntry
from ...compare.settings import Settings
from ...recording import events
from ..judging.judges import judges
from ..judging.lengths import is_cut_short
from ..judging.record import Record
from . import text


def unreached(side: Record) -> str:
    """The lines that a limit or an error kept a script from running."""
    ends: list[events.Cut | events.Failed] = [*side.cuts, *side[events.Failed]]
    return ", ".join(dict.fromkeys(lines for end in ends for lines in end.unreached))


def ended_by(side: Record) -> str:
    return next(
        (f"`{failed.error}` ended the run" for failed in side[events.Failed]), "The limit ended the run"
    )


def fail_alike(a: Record, b: Record, settings: Settings) -> bool:
    """True too if neither fails."""
    in_a, in_b = (next((failed.error for failed in side[events.Failed]), "") for side in (a, b))
    return not text.difference(in_a, in_b, settings)


@judges(events.Ended, events.Failed)
def ending_entries(a: Record, b: Record, settings: Settings) -> Iterator[LedgerEntry]:
    if not (a[events.Ended] and b[events.Ended]):
        return
    in_a, in_b = a[events.Ended][0], b[events.Ended][0]
    words = _in_words(a, in_a), _in_words(b, in_b)
    status: EntryStatus = "matched"
    if in_a.code != in_b.code or text.difference(in_a.message, in_b.message, settings):
        status = "not compared" if a.cuts or b.cuts else "differs"
    elif a[events.Failed] and not (a[events.Failed][0].may_be_by_limit and is_cut_short(a)):
        status = "not compared"
    detail = f"each side {words[0]}" if words[0] == words[1] else f"A {words[0]}, and B {words[1]}"
    yield LedgerEntry("ending", "exit", status, detail, line_a=in_a.line or None, line_b=in_b.line or None)


def _in_words(side: Record, ending: events.Ended) -> str:
    if side[events.Failed]:
        return f"fails with `{side[events.Failed][0].error}`"
    if side.cuts:
        return "is ended by the limit"
    return f"ends with exit code {ending.code}" + f" and the message {ending.message!r}" * bool(
        ending.message
    )
