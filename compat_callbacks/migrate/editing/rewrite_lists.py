"""Adding to and removing from comma-separated lists, in the layout that they already have."""

from collections.abc import Sequence
from typing import Any

import libcst as cst


def without_items(items: Sequence[Any], removed: set[int]) -> list[Any]:
    kept: list[Any] = []
    for index, item in enumerate(items):
        if index not in removed:
            kept.append(item)
        elif kept and (index == len(items) - 1 or (_breaks_line(item) and not _breaks_line(kept[-1]))):
            # The removed item's line break, or the end of the list, now follows the item before it.
            ending = {
                name: getattr(item, name) for name in ("comma", "whitespace_after_arg") if hasattr(item, name)
            }
            kept[-1] = kept[-1].with_changes(**ending)
    return kept


def add_argument(arguments: list[cst.Arg], new: cst.Arg) -> list[cst.Arg]:
    if not arguments or not new.keyword:
        return [new, *arguments]
    *others, last = arguments
    separator = cst.Comma(whitespace_after=cst.SimpleWhitespace(" "))
    if others and all(map(_breaks_line, others)):
        line_break = cst.ensure_type(others[-1].comma, cst.Comma).whitespace_after
        plain = line_break.with_changes(first_line=cst.TrailingWhitespace(), empty_lines=[])
        separator = cst.Comma(whitespace_after=plain)
    new = new.with_changes(comma=last.comma, whitespace_after_arg=last.whitespace_after_arg)
    return [*others, last.with_changes(comma=separator, whitespace_after_arg=cst.SimpleWhitespace("")), new]


def _breaks_line(item: Any) -> bool:
    comma = item.comma
    return isinstance(comma, cst.Comma) and isinstance(comma.whitespace_after, cst.ParenthesizedWhitespace)
