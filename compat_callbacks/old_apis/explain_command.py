"""`compat-callbacks explain`."""

import argparse
import difflib
import re
from collections.abc import Sequence

from .idioms import IDIOMS


def main(argv: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="compat-callbacks explain",
        description="Describe an old idiom that `run`, `check` or `migrate` named.",
    )
    parser.add_argument("idiom", nargs="?", metavar="IDIOM", help="without it, list them all")
    typed = parser.parse_args(argv).idiom
    if typed is None:
        width = max(map(len, IDIOMS))
        print(*(f"{name:{width}}  {IDIOMS[name].summary}" for name in sorted(IDIOMS)), sep="\n")
        return 0
    name = typed.strip().lower().replace("_", "-")
    if name not in IDIOMS:
        near = difflib.get_close_matches(name, IDIOMS)
        hint = f"Did you mean {' or '.join(near)}?" if near else "Without a name, this lists them all."
        parser.error(f"there is no idiom {typed!r}. {hint}")
    print(_without_links(IDIOMS[name].section), end="")
    return 0


def _without_links(markdown: str) -> str:
    markdown = re.sub(r"\[([^]]+)\]\(#[\w-]+\)", r"\1", markdown)
    return re.sub(r"\[([^]]+)\]\(([\w./-]+\.md)[^)]*\)", r"\1 (the guide's \2)", markdown)
