"""The user's own layers and functions, and the list of all that stands in the way of a conversion."""

import importlib
import importlib.util
import os
import sys
from pathlib import Path
from typing import Any

from ...errors import BadInputError
from ...internals.private import is_keras_module
from ...kept import registry
from ..request import first_line


def module_file(name: str) -> Path:
    """`name` is a path, or what `import` takes in the current folder."""
    if name.endswith(".py"):
        if not Path(name).is_file():
            raise BadInputError(f"{name}: no such file.")
        return Path(name).absolute()
    sys.path.append(os.getcwd())
    try:
        found = importlib.util.find_spec(name)
    except (ImportError, ValueError) as error:
        raise BadInputError(f"Cannot find the module {name!r} ({first_line(error)}).") from error
    if not found or not found.origin:
        raise BadInputError(f"Cannot find the module {name!r}.")
    return Path(found.origin)


def _members(name: str) -> dict[str, Any]:
    path = module_file(name)
    if name.endswith(".py"):
        sys.path.insert(0, str(path.parent))
    spec: Any = importlib.util.spec_from_file_location(path.stem if name.endswith(".py") else name, path)
    module = importlib.util.module_from_spec(spec)
    sys.modules.setdefault(spec.name, module)
    try:
        spec.loader.exec_module(module)
    except Exception as error:  # the user's code
        raise BadInputError(
            f"Importing {name} failed ({first_line(error)}). It must suit the new Keras: `migrate` ports it, "
            "and --old-custom-objects takes the old version."
        ) from error
    return {key: value for key, value in vars(module).items() if not key.startswith("__")}


class Supplied:
    def __init__(self, module: str | None) -> None:
        self.members = _members(module) if module else {}
        self.used: dict[str, Any] = {}
        # The parts for the Keras that NEW is for, which files of migrated scripts name.
        self.kept: Any = None
        self._missing: dict[str, str] = {}
        self._refused: list[str] = []

    def overrides(self, name: str) -> bool:
        """Whether the user has another object than Keras's under this name, which they may have imported."""
        return name in self.members and not is_keras_module(getattr(self.members[name], "__module__", ""))

    def get(self, name: str, purpose: str) -> Any:
        """None if it is missing, which is then on the list."""
        package, _, name = name.rpartition(">")
        if package == registry.PACKAGE and name in registry.names():
            return getattr(self.kept, name)
        if name not in self.members:
            self._missing.setdefault(name, purpose)
            return None
        self.used[name] = self.members[name]
        return self.used[name]

    def refuse(self, reason: str) -> None:
        self._refused.append(reason)

    @property
    def has_problems(self) -> bool:
        return bool(self._missing or self._refused)

    def raise_problems(self) -> None:
        sections = []
        if self._refused:
            sections += ["Cannot convert:", *(f"  {reason}" for reason in dict.fromkeys(self._refused))]
        if self._missing:
            sections += ["Define these in a module, and name it with --custom-objects:"]
            sections += [f"  {name}: {purpose}" for name, purpose in self._missing.items()]
        if sections:
            raise BadInputError("\n".join(sections))
