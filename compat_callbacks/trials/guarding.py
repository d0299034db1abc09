"""What the commands use: asks whether this system has a guard, enters it, and gathers what was written."""

import argparse
import os
import sys

from ..errors import BadInputError
from ..originals import cache
from . import best_effort
from .processes import end_with_parent
from .scratch import Scratch


class RefusedError(BadInputError):
    """A run was stopped, since it tried something that could not be kept from the user's data."""


def add_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--unguarded",
        action="store_true",
        help="run your code even if this system cannot guard your files from it",
    )


def obstacle() -> str | None:
    """Why this system cannot guard the user's files."""
    if sys.platform != "linux":
        return "only Linux has such a guard"
    from .linux import guard, landlock

    return guard.tracing_obstacle() or landlock.obstacle()


def require(unguarded: bool) -> None:
    if reason := obstacle():
        if not unguarded:
            raise BadInputError(
                f"this system cannot guard your files from the code that would run: {reason}. Nothing was "
                "run. Use a newer Linux, or back your files up and add --unguarded."
            )
        print(f"Your files are not fully guarded: {reason}.", file=sys.stderr)


def our_folders() -> list[str]:
    """`run` fills the cache as a script needs it. If it holds other files too, that stays private as well."""
    if not cache.is_ours_alone():
        return []
    try:
        cache.folder().mkdir(parents=True, exist_ok=True)
    except OSError as error:
        print(f"The cache in {cache.folder()} cannot be made: {error.strerror}.", file=sys.stderr)
        return []
    return [str(cache.folder())]


def enter(scratch: Scratch, script: str = "") -> str:
    """From here on, this process and all that it starts write only to the scratch folder.

    It must have one thread. The result is the path by which it finds the script: another in a best effort.
    """
    if sys.platform == "linux":
        from .linux import guard

        if not scratch.unguarded or guard.tracing_obstacle() is None:
            guard.enter(scratch)
            return script
    end_with_parent()
    best_effort.enter(scratch, [os.path.dirname(os.path.realpath(script))] if script else [])
    return f"{scratch.root}{os.path.splitdrive(script)[1]}" if os.path.isabs(script) else script


def leave_only_what_was_written(scratch: Scratch) -> None:
    if scratch.hollow_notes.exists():
        from .linux import large_files, view

        view.leave_only_what_was_written(str(scratch.root))
        large_files.settle(scratch.hollow_notes, scratch.root)
    else:
        best_effort.leave_only_what_was_written(scratch.root)
