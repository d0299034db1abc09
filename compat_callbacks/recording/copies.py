"""Knows the modules into which `migrate --to native` copies our parts, and watches those as the parts are."""

from __future__ import annotations

import sys
from typing import Any, Callable, Mapping

from .hooks import PACKAGE, on_import

MARK = "__origin__"
KEPT = f"{PACKAGE}.kept"


def origin_of(package: str) -> str:
    """The value of `MARK` in a copy of `kept` or `python2`. Users' projects keep it."""
    return f"compat-callbacks {package}"


def file_names(package: str) -> tuple[str, str]:
    """The second is for a project that uses the first for something else."""
    return package, f"{package}_parts"


_ORIGINALS = {origin_of(package): f"{PACKAGE}.{package}" for package in ("kept", "python2")}


def module_name(module_globals: Mapping[str, Any]) -> str:
    """A copy goes by the name of the package that it was made from."""
    origin = module_globals.get(MARK)
    return (type(origin) is str and _ORIGINALS.get(origin)) or str(module_globals.get("__name__"))


def module_of(kind: type) -> str:
    return module_name(getattr(sys.modules.get(kind.__module__), "__dict__", {"__name__": kind.__module__}))


def on_kept_import(module: str, patch: Callable[[Any], None]) -> None:
    """Call `patch` with this module of `kept`, and with a copy, which may lack any of its names."""
    on_import(f"{KEPT}.{module}", patch)
    on_import(
        " ".join(file_names("kept")), lambda copy: patch(copy) if module_name(vars(copy)) == KEPT else None
    )
