"""PyYAML 5, which needed no loader."""

from typing import Any

import yaml

from ...internals.patching import Function
from ...old_apis import idioms
from .restoring import for_old_code


def restore() -> None:
    for name in ("load", "load_all"):
        for_old_code(yaml, name, idioms.YAML_LOADER, lambda stream, Loader=None: Loader is None)(_load)


def _load(load: Function, stream: Any, Loader: None = None) -> Any:
    return load(stream, yaml.FullLoader)
