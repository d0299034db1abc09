"""Tells which of the script's files Python runs, since a proof says nothing about the others."""

from __future__ import annotations

import os
import sys
from typing import Any

from .. import events
from ..chance.streams import is_installed
from ..journal import Journal


def watch(journal: Journal) -> None:
    def note(event: str, arguments: tuple[Any, ...]) -> None:
        file = getattr(arguments[0], "co_filename", "") if event == "exec" else ""
        if file and not is_installed(file) and os.path.isfile(file):
            journal.add_once(events.FileRun(os.path.abspath(file)))

    sys.addaudithook(note)
