"""The flags of TensorFlow 1.4 and before, which were a thin layer over argparse."""

import argparse
import importlib
import sys
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NoReturn

from ....old_apis import idioms
from ....old_apis.early import FLAG_NAMES
from ...hooks import notice
from ...hooks.facade import link
from ...libraries.restoring import replace_values

# Scripts read these two straight from the object's dictionary.
_VALUES, _IS_PARSED = "__flags", "__parsed"
_parser = argparse.ArgumentParser()
_required: set[str] = set()


class _FlagValues:
    """Reads the command line once, at its first use, and takes new settings by assignment."""

    def __init__(self) -> None:
        vars(self).update({_VALUES: {}, _IS_PARSED: False})

    def _parse_flags(self, args: Sequence[str] | None = None) -> list[str]:
        notice.record(idioms.EARLY_FLAGS)
        known, others = _parser.parse_known_args(args)
        vars(self)[_VALUES].update(vars(known))
        vars(self)[_IS_PARSED] = True
        _require(self, _required)
        return others

    def __getattr__(self, name: str) -> Any:
        # A copy is asked for its methods while it is still empty.
        if _VALUES not in vars(self) or name not in _values_of(self):
            raise AttributeError(name)
        return _values_of(self)[name]

    def __setattr__(self, name: str, value: Any) -> None:
        _values_of(self)[name] = value
        _require(self, _required & {name})


def _values_of(flags: _FlagValues) -> dict[str, Any]:
    if not vars(flags)[_IS_PARSED]:
        flags._parse_flags()
    return vars(flags)[_VALUES]


def _require(flags: _FlagValues, names: Iterable[str]) -> None:
    for name in names:
        if _values_of(flags).get(name) is None:
            raise AttributeError(f"The flag --{name} is required, and has no value.")


def _definer(convert: Callable[[str], Any]) -> Callable[[str, Any, str], None]:
    def define(flag_name: str, default_value: Any, docstring: str) -> None:
        _parser.add_argument(f"--{flag_name}", type=convert, default=default_value, help=_help(docstring))

    return define


def _help(docstring: str | None) -> str:
    """Python 3.14 refuses a bare percent sign at once, where it used to break only `--help`."""
    return str(docstring or "").replace("%", "%%")


def _is_yes(text: str) -> bool:
    return text.lower() in {"1", "t", "true"}


def DEFINE_boolean(flag_name: str, default_value: Any, docstring: str) -> None:
    options = {"type": _is_yes, "default": default_value, "help": _help(docstring)}
    switch = _parser.add_argument(f"--{flag_name}", nargs="?", const=True, **options)
    _parser.add_argument(f"--no{flag_name}", dest=switch.dest, action="store_false")


def mark_flag_as_required(flag_name: str) -> None:
    _required.add(flag_name)


def mark_flags_as_required(flag_names: Iterable[str]) -> None:
    _required.update(flag_names)


FLAGS = _FlagValues()
DEFINE_bool = DEFINE_boolean
DEFINE_float, DEFINE_integer, DEFINE_string = map(_definer, (float, int, str))


def run(main: Callable[[list[str]], Any] | None = None, argv: Sequence[str] | None = None) -> NoReturn:
    others = FLAGS._parse_flags(argv[1:] if argv else None)
    sys.exit((main or sys.modules["__main__"].main)([sys.argv[0], *others]))


def restore() -> None:
    """`tf.flags` and `tf.app.flags` are this one module."""
    flags, app = (importlib.import_module(f"tensorflow.python.platform.{name}") for name in ("flags", "app"))
    replace_values(flags, {name: link(f"{__name__}:{name}") for name in FLAG_NAMES})
    replace_values(app, {"run": lambda: run})
