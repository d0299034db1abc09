"""The ledger: all that left the sides, each entry matched, different or not compared."""

from collections.abc import Iterator

from ...compare.facts import LedgerEntry
from ...compare.settings import Settings
from ..judging.record import Record
from .prints import print_entries


def entries(a: Record, b: Record, settings: Settings) -> Iterator[LedgerEntry]:
    yield from print_entries(a, b, settings)
