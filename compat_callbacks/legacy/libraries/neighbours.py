"""Restores each library as soon as it is loaded, whoever loads it."""

import functools
import importlib
from types import ModuleType

from ...internals.patching import when_imported

# Each library, with the module here whose `restore` deals with it.
_RESTORERS = {"sys": "python", "numpy": "old_numpy", "h5py": "old_h5py", "yaml": "old_yaml"}


@functools.cache
def watch() -> None:
    when_imported(" ".join(_RESTORERS), _restore)


def _restore(library: ModuleType) -> None:
    importlib.import_module(f"{__package__}.{_RESTORERS[library.__name__]}").restore()
