"""The ledger's entry for how the scripts end."""

from collections.abc import Iterator

from ...compare.facts import EntryStatus, LedgerEntry
from ...compare.settings import Settings
from ...recording import events
from ..judging.judges import judges
from ..judging.record import Record
from . import text


def unreached(side: Record) -> str:
    """The lines that a limit kept a script from running."""
    return ", ".join(dict.fromkeys(lines for cut in side.cuts for lines in cut.unreached))


@judges(events.Ended)
def ending_entries(a: Record, b: Record, settings: Settings) -> Iterator[LedgerEntry]:
    if not (a[events.Ended] and b[events.Ended]):
        return
    in_a, in_b = a[events.Ended][0], b[events.Ended][0]
    words = _in_words(a, in_a), _in_words(b, in_b)
    status: EntryStatus = "matched"
    if in_a.code != in_b.code or text.difference(in_a.message, in_b.message, settings):
        status = "not compared" if a.cuts or b.cuts else "differs"
    detail = f"each side {words[0]}" if words[0] == words[1] else f"A {words[0]}, and B {words[1]}"
    yield LedgerEntry("ending", "exit", status, detail, line_a=in_a.line or None, line_b=in_b.line or None)


def _in_words(side: Record, ending: events.Ended) -> str:
    if side.cuts:
        return "is ended by the limit"
    return f"ends with exit code {ending.code}" + f" and the message {ending.message!r}" * bool(
        ending.message
    )
