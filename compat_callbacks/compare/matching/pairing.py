"""Decides which series of one run is which of the other."""

import dataclasses
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from ..reading.meaning import Meaning
from ..reading.runs import Entry
from ..settings import Settings
from .layer_numbers import LayerNumbers


@dataclass
class Pairing:
    pairs: list[tuple[Entry, Entry]] = field(default_factory=list)
    ambiguous: list[tuple[list[Entry], list[Entry]]] = field(default_factory=list)
    only_a: list[Entry] = field(default_factory=list)
    only_b: list[Entry] = field(default_factory=list)
    renumbered: dict[str, str] = field(default_factory=dict)


def is_named(entry: Entry, name: str) -> bool:
    return name in (entry.series.name, entry.series.tag)


def is_ignored(entry: Entry, patterns: Iterable[str]) -> bool:
    names = (entry.series.name, entry.series.tag, entry.meaning.label)
    return any(name == pattern or fnmatchcase(name, pattern) for pattern in patterns for name in names)


def pair_series(a: list[Entry], b: list[Entry], settings: Settings) -> Pairing:
    def kept(entries: Iterable[Entry]) -> list[Entry]:
        return [entry for entry in entries if not is_ignored(entry, settings.ignore)]

    # Ignored series are paired too: they take their partners with them, and keep the layers' numbers whole.
    found = _pair(a, b, settings.mapping)
    pairs = [pair for pair in found.pairs if len(kept(pair)) == 2]
    result = Pairing(pairs, [], kept(found.only_a), kept(found.only_b), found.renumbered)
    for group in found.ambiguous:
        rest = kept(group[0]), kept(group[1])
        settled = Pairing(ambiguous=[group]) if rest == group else _pair(*rest, mapping={})
        result.pairs += settled.pairs
        result.ambiguous += settled.ambiguous
        result.only_a += settled.only_a
        result.only_b += settled.only_b
    return result


def _pair(a: list[Entry], b: list[Entry], mapping: Mapping[str, str]) -> Pairing:
    pairer = _Pairer(a, b)
    for name_a, name_b in mapping.items():
        pairer.pair_named(name_a, name_b)
    for name_a, name_b in mapping.items():
        pairer.pair_layer(name_a, name_b)
    pairer.pair_by_meaning()
    return pairer.result


class _Pairer:
    def __init__(self, a: list[Entry], b: list[Entry]) -> None:
        self.result = Pairing()
        # The series that are still free, with the meanings under which they are matched.
        self._a = {entry: entry.meaning for entry in a}
        self._b = {entry: entry.meaning for entry in b}

    def pair_named(self, name_a: str, name_b: str) -> None:
        def named(side: dict[Entry, Meaning], name: str) -> list[Entry]:
            in_full = [entry for entry in side if entry.series.name == name]
            return in_full or [entry for entry in side if is_named(entry, name)]

        a, b = named(self._a, name_a), named(self._b, name_b)
        # One tag is several series if it holds several images, or Keras 2.2.4's batches and epochs.
        self._pair_alike(a, b, lambda m: (m.kind, m.role == "batch", m.kind == "image" and m.detail))
        self._pair_alike([e for e in a if e in self._a], [e for e in b if e in self._b], lambda m: m.kind)

    def pair_layer(self, name_a: str, name_b: str) -> None:
        a = [entry for entry in self._a if name_a in entry.meaning.path]
        b = [entry for entry in self._b if name_b in entry.meaning.path]
        for entry in a:
            path = tuple(name_b if part == name_a else part for part in entry.meaning.path)
            self._a[entry] = dataclasses.replace(entry.meaning, path=path)
        self._pair_alike(a, b, lambda m: (m.family, m.path))
        # What the named layers have on one side only must not go to a namesake.
        self.result.only_a += [entry for entry in a if self._a.pop(entry, None)]
        self.result.only_b += [entry for entry in b if self._b.pop(entry, None)]

    def pair_by_meaning(self) -> None:
        numbers = LayerNumbers(list(self._a), list(self._b))
        self._settle_ambiguous(
            *([e for e in side if numbers.is_unclear(e.meaning)] for side in (self._a, self._b))
        )
        self._a = {entry: numbers.as_in_b(meaning) for entry, meaning in self._a.items()}
        self.result.renumbered = numbers.renamed
        self._pair_alike(list(self._a), list(self._b), lambda m: (m.family, m.path))
        self._pair_across_scopes()
        self.result.only_a += self._a
        self.result.only_b += self._b

    def _pair_alike(self, a: list[Entry], b: list[Entry], key: Callable[[Meaning], Hashable]) -> None:
        groups: dict[Hashable, tuple[list[Entry], list[Entry]]] = defaultdict(lambda: ([], []))
        for index, (entries, meanings) in enumerate(((a, self._a), (b, self._b))):
            for entry in entries:
                groups[key(meanings[entry])][index].append(entry)
        for group in groups.values():
            self._settle(*group)

    def _settle(self, a: list[Entry], b: list[Entry]) -> None:
        """Pair series of one meaning. Among several, only the very same name settles which is which."""
        for spelling in (lambda e: None, lambda e: e.series.name, lambda e: e.series.tag):
            a, b = [e for e in a if e in self._a], [e for e in b if e in self._b]
            names_a, names_b = list(map(spelling, a)), list(map(spelling, b))
            for entry, name in zip(a, names_a, strict=True):
                if names_a.count(name) == names_b.count(name) == 1:
                    self._take(entry, b[names_b.index(name)])
        self._settle_ambiguous([e for e in a if e in self._a], [e for e in b if e in self._b])

    def _pair_across_scopes(self) -> None:
        """Pair `net/dense/kernel` with `dense/kernel`: one path is the other with scopes left out."""
        candidates = defaultdict(list)
        for entry, meaning in self._b.items():
            if meaning.role != "plain" and meaning.kind != "scalar":
                candidates[meaning.family, meaning.path[-1]].append(entry)
        partners = {
            entry: [e for e in candidates[m.family, m.path[-1]] if _is_within(m.path, self._b[e].path)]
            for entry, m in self._a.items()
            if m.role != "plain"
        }
        rivals = defaultdict(list)
        for entry, found in partners.items():
            for partner in found:
                rivals[partner].append(entry)
        for entry, found in partners.items():
            if entry in self._a and len(found) == 1 and len(rivals[found[0]]) == 1:
                self._take(entry, found[0])
            elif entry in self._a:
                claimants = dict.fromkeys(e for partner in found for e in rivals[partner] if e in self._a)
                self._settle_ambiguous(list(claimants), [e for e in found if e in self._b])

    def _take(self, a: Entry, b: Entry) -> None:
        del self._a[a], self._b[b]
        self.result.pairs.append((a, b))

    def _settle_ambiguous(self, a: list[Entry], b: list[Entry]) -> None:
        if a and b:
            self.result.ambiguous.append((a, b))
            for entry in a:
                del self._a[entry]
            for entry in b:
                del self._b[entry]


def _is_within(a: tuple[str, ...], b: tuple[str, ...]) -> bool:
    shorter, longer = sorted((a, b), key=len)
    rest = iter(longer)
    return all(part in rest for part in shorter)
