"""The table of the names that need more than the catalogue's renames. Paths are below `tensorflow`."""

from collections.abc import Callable
from dataclasses import dataclass

from ....old_apis.recorded import Signature
from .calls import Bound, Today

Speller = Callable[[Bound], Today]


@dataclass(frozen=True)
class Entry:
    spell: Speller
    signature: Signature | None  # 1.15's, where the catalogue has none
    name: str | None  # for a mere reference, if something of today takes the old arguments
    makes_object: bool


ENTRIES: dict[str, Entry] = {}


def spells(
    *paths: str, signature: str | None = None, name: str | None = None, makes_object: bool = False
) -> Callable[[Speller], Speller]:
    def declare(spell: Speller) -> Speller:
        old = None if signature is None else Signature.parse(signature)
        ENTRIES.update(dict.fromkeys(paths, Entry(spell, old, name, makes_object)))
        return spell

    return declare


def renames(path: str, name: str, today: str, dropped: str = "", signature: str | None = None) -> None:
    """Declare that `name`, with the parameters `today`, computes the same."""

    @spells(path, signature=signature, name=name)
    def spell(call: Bound) -> Today:
        call.drop(dropped)
        return call.respelt(name, Signature.parse(today))
