"""PyYAML 5, which needed no loader."""

from types import ModuleType
from typing import Any

from ...internals.patching import Function
from ...old_apis import idioms
from .restoring import note, replace_function


def restore(yaml: ModuleType) -> None:
    @replace_function(yaml, "load")
    @replace_function(yaml, "load_all")
    def with_default_loader(load: Function, stream: Any, Loader: type | None = None) -> Any:
        if Loader is None:
            note(idioms.YAML_LOADER)
        return load(stream, Loader or yaml.FullLoader)
