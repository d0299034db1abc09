"""The closing lines that tell which old behaviours this script used."""

import os
import sys
import textwrap

from ..old_apis.idioms import IDIOMS, Idiom
from . import settings

_used: set[Idiom] = set()


def record(*idioms: Idiom) -> None:
    assert all(idiom.restored for idiom in idioms), "the catalogue says that `run` does not restore this"
    _used.update(idioms)


def show(owner_pid: int) -> None:
    """Print the notice, unless this is a fork of the process that should."""
    if not _used or os.getpid() != owner_pid:
        return
    used = [idiom for idiom in IDIOMS.values() if idiom in _used]
    lines = [f"compat-callbacks restored these old behaviours (--mode {settings.current.mode}):"]
    for label, silent in (("would fail today", False), ("would change silently", True)):
        if names := ", ".join(idiom.name for idiom in used if idiom.silent is silent):
            lines += textwrap.wrap(
                f"{label}: {names}",
                100,
                initial_indent="  ",
                subsequent_indent="    ",
                break_on_hyphens=False,
            )
    lines.append("`compat-callbacks explain NAME` describes each.")
    print("\n".join(lines), file=sys.stderr)
