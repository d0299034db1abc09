"""Takes a rewrite out of a file that may have been edited since: a three-way merge of lines."""

import difflib
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Merged:
    content: bytes
    has_conflicts: bool = False
    edited: bytes | None = None  # a notebook that cannot hold conflict marks, to be saved beside it

    def files(self, path: Path) -> dict[Path, bytes]:
        if self.edited is None:
            return {path: self.content}
        copy = path.with_name(f"{path.name}.edited")
        while copy.exists():
            copy = copy.with_name(f"{copy.name}~")
        return {copy: self.edited, path: self.content}

    @property
    def remark(self) -> str:
        if self.edited is None:
            return "your edits clash with the old text. Both are in the file, between <<<<<<< and >>>>>>>."
        return "your edits clash with the old text. The edited notebook is beside it, ending in `.edited`."


@dataclass(frozen=True)
class _Hunk:
    """Lines that take the place of some in the rewritten text."""

    start: int
    end: int
    lines: Sequence[bytes]
    is_edit: bool


def taken_back(path: Path, rewrites: Sequence[tuple[bytes, bytes]], current: bytes) -> Merged:
    """`rewrites` has the text before and after each, the oldest first."""
    content, has_conflicts = current, False
    for before, after in reversed(rewrites):
        content, clashes = (before, False) if content == after else _merge(before, after, content)
        has_conflicts |= clashes
    if path.suffix.lower() == ".ipynb" and (has_conflicts or not _is_json(content)):
        return Merged(rewrites[0][0], has_conflicts=True, edited=current)
    return Merged(content, has_conflicts)


def _is_json(content: bytes) -> bool:
    try:
        json.loads(content)
    except ValueError:
        return False
    return True


def _merge(before: bytes, after: bytes, current: bytes) -> tuple[bytes, bool]:
    end = _line_end(current)
    if end != _line_end(after):  # as in a checkout on another system
        before, after = (text.replace(_line_end(text), end) for text in (before, after))
    old, base, edited = (text.splitlines(keepends=True) for text in (before, after, current))
    hunks = [*_hunks(base, old, is_edit=False), *_hunks(base, edited, is_edit=True)]
    lines, done, has_conflicts = list[bytes](), 0, False
    for group in _overlapping(hunks):
        start, stop = group[0].start, max(hunk.end for hunk in group)
        ours, theirs = (_applied(base, start, stop, group, is_edit) for is_edit in (True, False))
        lines += base[done:start]
        if base[start:stop] == ours:
            lines += theirs
        elif theirs in (ours, base[start:stop]):
            lines += ours
        else:
            lines += [b"<<<<<<< your edit", *ours, b"=======", *theirs, b">>>>>>> the old text" + end]
            has_conflicts = True
        done = stop
    lines += base[done:]
    ended = [line if line.endswith((b"\n", b"\r")) else line + end for line in lines[:-1]]
    return b"".join(ended + lines[-1:]), has_conflicts


def _line_end(text: bytes) -> bytes:
    return next((end for end in (b"\r\n", b"\n", b"\r") if end in text), b"\n")


def _hunks(base: list[bytes], other: list[bytes], is_edit: bool) -> Iterator[_Hunk]:
    matcher = difflib.SequenceMatcher(None, base, other, autojunk=len(base) > 5000)
    for tag, start, end, first, last in matcher.get_opcodes():
        if tag == "replace" and end - start == last - first:  # line by line, so that fewer clash
            for offset, line in enumerate(other[first:last]):
                yield _Hunk(start + offset, start + offset + 1, [line], is_edit)
        elif tag != "equal":
            yield _Hunk(start, end, other[first:last], is_edit)


def _overlapping(hunks: list[_Hunk]) -> list[list[_Hunk]]:
    """Two insertions at one place overlap too, since their order is unknown."""
    groups: list[list[_Hunk]] = []
    for hunk in sorted(hunks, key=lambda hunk: (hunk.start, hunk.end)):
        last = groups[-1] if groups else []
        if any(hunk.start < other.end or hunk.end == other.start for other in last):
            last.append(hunk)
        else:
            groups.append([hunk])
    return groups


def _applied(base: list[bytes], start: int, stop: int, group: list[_Hunk], is_edit: bool) -> list[bytes]:
    lines = []
    for hunk in (hunk for hunk in group if hunk.is_edit == is_edit):
        lines += [*base[start : hunk.start], *hunk.lines]
        start = hunk.end
    return lines + base[start:stop]
