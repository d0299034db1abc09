"""Adding to and removing from lists of arguments, names or statements, in their own layout."""

import ast
import itertools
import re
from collections.abc import Collection, Iterator, Sequence

from ...sources.scopes import start
from . import edits
from .splices import LINE_END, Layout, Range, Splice, closing, opening, replacing

_PUNCTUATION = re.compile(r"#[^\r\n]*|[(),]")


def without_items(layout: Layout, items: Sequence[Range], removed: Collection[int]) -> Iterator[Splice]:
    for is_removed, group in itertools.groupby(range(len(items)), removed.__contains__):
        if not is_removed:
            continue
        run = list(group)
        first, last = run[0], run[-1]
        is_at_end = last == len(items) - 1
        # The removed item's line break, or the end of the list, then follows the item before it.
        if first and (is_at_end or (_breaks(layout, items, last) and not _breaks(layout, items, first - 1))):
            yield replacing((items[first - 1][1], items[last][1]), "")
        else:
            yield replacing((items[first][0], items[last][1] if is_at_end else items[last + 1][0]), "")


def _breaks(layout: Layout, items: Sequence[Range], index: int) -> bool:
    return bool(LINE_END.search(layout.text, items[index][1], items[index + 1][0]))


def argument_splices(
    layout: Layout,
    call: ast.Call,
    changes: Sequence[edits.ChangeArgument],
    additions: Sequence[edits.AddArgument],
) -> Iterator[Splice]:
    whole = layout.extent(call)
    written: list[ast.expr | ast.keyword] = sorted([*call.args, *call.keywords], key=start)
    bracket = next(
        place for place, mark in _marks(layout, layout.extent(call.func)[1], whole[1]) if mark == "("
    )
    items = _with_brackets(layout, [layout.extent(node) for node in written], bracket + 1, whole[1] - 1)
    removed = {change.index for change in changes if not change.keyword and not change.code}
    yield from without_items(layout, items, removed)
    for index, (node, item) in enumerate(zip(written, items, strict=True)):
        own = [change for change in changes if change.index == index and index not in removed]
        if keyword := next((change.keyword for change in reversed(own) if change.keyword), None):
            if isinstance(node, ast.keyword):
                yield replacing((item[0], item[0] + len(node.arg or "")), keyword)
            else:
                yield opening(item[0], f"{keyword}=", whole)
        if code := next((change.code for change in reversed(own) if change.code), None):
            yield replacing(layout.extent(node.value if isinstance(node, ast.keyword) else node), code)

    kept = [index for index in range(len(items)) if index not in removed]
    first = [addition.code for addition in additions if not addition.keyword]
    last = [f"{addition.keyword}={addition.code}" for addition in additions if addition.keyword]
    if not kept:
        commas = _marks(layout, items[-1][1], whole[1]) if items else ()
        yield from (replacing((place, place + 1), "") for place, mark in commas if mark == ",")
        yield closing(bracket + 1, ", ".join(first + last), whole)
        return
    if items[0][0] == bracket:  # a lone generator expression shares the call's brackets
        yield from (
            opening(bracket, "(", (whole[0] - 1, whole[1])),
            closing(whole[1], ")", (whole[0], whole[1])),
        )
    yield closing(items[0][0], "".join(f"{code}, " for code in first), whole)
    separator = ", "
    if len(kept) > 1 and all(_breaks(layout, items, index - 1) for index in kept[1:]):
        separator = "," + layout.newline + layout.margin(layout.line_at(items[kept[-1]][0]))
    yield closing(items[kept[-1]][1], "".join(separator + code for code in last), (whole[0] + 1, whole[1]))


def _marks(layout: Layout, begin: int, end: int) -> Iterator[tuple[int, str]]:
    """The punctuation between two items, where there are no strings."""
    return ((found.start(), found[0]) for found in _PUNCTUATION.finditer(layout.text, begin, end))


def _with_brackets(layout: Layout, items: list[Range], begin: int, end: int) -> list[Range]:
    """The syntax tree leaves the brackets of `(argument)` out of its extent."""
    edges = [(begin, begin), *items, (end, end)]
    return [
        (
            min(
                (place for place, mark in _marks(layout, before[1], item[0]) if mark == "("), default=item[0]
            ),
            max(
                (place + 1 for place, mark in _marks(layout, item[1], after[0]) if mark == ")"),
                default=item[1],
            ),
        )
        for before, item, after in zip(edges, items, edges[2:], strict=False)
    ]
