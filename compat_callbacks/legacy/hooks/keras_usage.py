"""What the notice learns from a script's use of standalone Keras."""

import dis
from collections.abc import Mapping, Sequence
from types import CodeType
from typing import Any

from ...internals.frames import called_by_user
from ...old_apis import idioms
from ...old_apis.defaults import OPTIMIZER_DEFAULTS, optimizer_arguments_moved
from ...old_apis.module_paths import MOVED_MODULES
from ...old_apis.recorded import KERAS_2_2, below, join
from . import notice


def note_import(name: str, fromlist: Sequence[str], importing_code: CodeType) -> None:
    notice.record(idioms.STANDALONE_KERAS)
    if MOVED_MODULES.keys() & {name, *(f"{name}.{child}" for child in fromlist)}:
        notice.record(idioms.KERAS_MODULE_PATHS)
    if "*" in fromlist and (part := below(name, "keras")) is not None:
        read, assigned = (_global_names(importing_code, verb) for verb in ("LOAD", "STORE"))
        if any(_is_imported_module(join(part, used)) for used in read - assigned):
            notice.record(idioms.STAR_IMPORTS)


def _is_imported_module(path: str) -> bool:
    """Such as `layers.np` and `layers.K`."""
    is_alias = KERAS_2_2.is_module(path) and KERAS_2_2.first_name(path) != path
    return is_alias or KERAS_2_2.leaked_module(path) is not None


def _global_names(code: CodeType, verb: str) -> set[str]:
    own = {
        step.argval
        for step in dis.get_instructions(code)
        if step.opname in (f"{verb}_NAME", f"{verb}_GLOBAL")
    }
    return own.union(*(_global_names(inner, verb) for inner in code.co_consts if isinstance(inner, CodeType)))


def note_optimizer(name: str, args: Sequence[Any], kwargs: Mapping[str, Any]) -> None:
    if "lr" in kwargs or "decay" in kwargs:
        notice.record(idioms.OPTIMIZER_LR)
    has_rate = args or "lr" in kwargs or "learning_rate" in kwargs
    if name in OPTIMIZER_DEFAULTS and (not has_rate or name == "Adagrad"):
        notice.record(idioms.OPTIMIZER_DEFAULTS)
    if optimizer_arguments_moved(name, len(args)):
        notice.record(idioms.OPTIMIZER_ARGUMENT_ORDER)


def _read_validation_data(callback: Any) -> Any:
    if called_by_user():
        notice.record(idioms.CALLBACK_VALIDATION_DATA)
    return vars(callback).get("validation_data")


VALIDATION_DATA = property(
    _read_validation_data, lambda callback, arrays: vars(callback).update(validation_data=arrays)
)
