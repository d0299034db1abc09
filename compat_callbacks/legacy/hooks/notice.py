"""The closing lines that tell which old behaviours this script used."""

import os
import sys
import textwrap
from collections.abc import Iterable

from ...old_apis import idioms, keras_signs
from ...old_apis.idioms import IDIOMS, Idiom
from ...old_apis.tensorflow_pins import DEFAULT_REASON
from .. import settings
from . import users_code

_ABOUT_MIGRATION = (
    "compat-callbacks ran the `eager` migration of this script, and changed no file. That is unproved:\n"
    "`compat-callbacks ab SCRIPT` compares it with the real Keras."
)
_used: set[Idiom] = set()


def record(*used: Idiom) -> None:
    assert all(idiom.restored for idiom in used), "the catalogue says that `run` does not restore this"
    _used.update(used)


def has(idioms: Iterable[Idiom]) -> bool:
    return _used.issuperset(idioms)


def show(owner_pid: int) -> None:
    """Print the notice, unless this is a fork of the process that should."""
    chosen = settings.current
    if chosen.migrated and os.getpid() == owner_pid:
        print(_ABOUT_MIGRATION, file=sys.stderr)
        return
    is_default = chosen.tensorflow_reason == DEFAULT_REASON
    if (not _used and is_default) or os.getpid() != owner_pid:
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
    if not is_default:
        lines.append(f"  TensorFlow: {chosen.tensorflow}, {chosen.tensorflow_reason}")
    if idioms.STANDALONE_KERAS in _used:
        lines += _about_keras()
    lines.append("`compat-callbacks explain NAME` describes each.")
    print("\n".join(lines), file=sys.stderr)


def _about_keras() -> list[str]:
    chosen = settings.current
    lines = [f"  Keras: the original {chosen.keras}, {chosen.keras_reason}"]
    if found := keras_signs.suggestion(map(users_code.text_of, users_code.loaded_files()), chosen.keras):
        words, other = found
        lines.append(f"    `{words}` is a sign of another release: try `--keras {other}`")
    return lines
