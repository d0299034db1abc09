"""The closing lines that tell which old behaviours this script used."""

import dataclasses
import os
import sys
import textwrap
from collections.abc import Iterable

from ...old_apis import idioms
from ...old_apis.idioms import IDIOMS, Idiom
from .. import settings

_ABOUT_MIGRATION = (
    "compat-callbacks ran the `eager` migration of this script, and changed no file. That is unproved:\n"
    "`compat-callbacks ab SCRIPT` compares it with the real Keras."
)
_used: set[Idiom] = set()
_remarks: set[str] = set()


def record(*used: Idiom) -> None:
    assert all(idiom.restored for idiom in used), "the catalogue says that `run` does not restore this"
    _used.update(used)


def remark(text: str) -> None:
    """Tell of something that the script relied on, and did not get."""
    _remarks.add(text)


def has(idioms: Iterable[Idiom]) -> bool:
    return _used.issuperset(idioms)


def show(owner_pid: int) -> None:
    """Print the notice, unless this is a fork of the process that should."""
    release = settings.current.release
    if release.python_doubt and os.getpid() == owner_pid:
        print(f"compat-callbacks: {release.python_doubt}", file=sys.stderr)
    if settings.current.migrated and os.getpid() == owner_pid:
        print(f"{_ABOUT_MIGRATION}\n  written for: {release}", file=sys.stderr)
        return
    if not (_used or _remarks or release.evidence) or os.getpid() != owner_pid:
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
    for text in sorted(_remarks):
        lines += textwrap.wrap(text, 100, initial_indent="  ", subsequent_indent="    ")
    # A library may have imported `keras`, where the script does not.
    shown = dataclasses.replace(release, api="keras") if idioms.STANDALONE_KERAS in _used else release
    lines.append(f"  written for: {shown}")
    if settings.current.tensorflow != release.tensorflow:
        lines.append(f"  that Keras runs with the names of TensorFlow {settings.current.tensorflow} here")
    lines.append("`compat-callbacks explain NAME` describes each.")
    print("\n".join(lines), file=sys.stderr)
