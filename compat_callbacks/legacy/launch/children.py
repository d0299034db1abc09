"""Gives a child process the layer that its parent has."""

import dataclasses
import os
import sys
from importlib.abc import InspectLoader
from importlib.machinery import ModuleSpec
from typing import Any

from ...dating.options import Asked
from ...dating.programs import date_script
from .. import settings
from ..hooks import migrated, python2
from . import installation


def install_as_in_parent() -> None:
    wanted = settings.Settings.from_json(os.environ[settings.ENVIRONMENT_VARIABLE])
    is_script = sys.argv[0].endswith(".py") and os.path.isfile(sys.argv[0])
    # A launcher shows nothing of the Keras that the scripts it starts were written for.
    if is_script and wanted.release.api is None and not wanted.release.evidence:
        own = date_script(sys.argv[0], Asked(wanted.tensorflow))
        release = dataclasses.replace(own, unmet_pin=own.question or own.unmet_pin)
        wanted = dataclasses.replace(wanted, release=release)
    installation.install(wanted)
    if is_script and (migrated.is_possible() or python2.is_wanted()):
        sys.path_hooks.insert(0, _ScriptStarter)


class _ScriptStarter(InspectLoader):
    """Has `run` start the child's script, which may need a migration of its own.

    Python reads a script itself, unless a path hook accepts its path. It then asks that for `__main__`.
    """

    def __init__(self, path: str) -> None:
        if not os.path.isfile(path) or os.path.abspath(path) != os.path.abspath(sys.argv[0]):
            raise ImportError
        sys.path_hooks.remove(_ScriptStarter)

    def find_spec(self, name: str, target: Any = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name == "__main__" else None

    def get_source(self, fullname: str) -> str:
        return f"from {__package__}.script import run_in_child\nraise SystemExit(run_in_child())"
