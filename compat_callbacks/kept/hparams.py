"""`tf.contrib.training.HParams`: named settings, each of which keeps the type of its first value."""

import json
import numbers
import re
from collections.abc import Mapping
from typing import Any

_ASSIGNMENT = re.compile(r"\s*([A-Za-z][\w.]*)\s*=\s*(?:\[([^\]]*)\]|([^,\[]*))(?:,|$)")
_TRUTH = {"true": True, "True": True, "1": True, "false": False, "False": False, "0": False}
_ACCEPTED: dict[type, type] = {int: numbers.Integral, float: numbers.Real}


def _checked(name: str, kind: type, value: Any) -> Any:
    if kind is type(None):
        return value
    if not isinstance(value, _ACCEPTED.get(kind, kind)) or isinstance(value, bool) != (kind is bool):
        raise ValueError(f"The hyperparameter {name} takes {kind.__name__} values, not {value!r}")
    return kind(value) if kind in _ACCEPTED else value


def _parsed(name: str, kind: type, text: str) -> Any:
    try:
        return _TRUTH[text] if kind is bool else kind(text)
    except (KeyError, TypeError, ValueError) as error:
        raise ValueError(f"The hyperparameter {name} takes {kind.__name__} values, not {text!r}") from error


class HParams:
    """Named settings, with the methods of `tf.contrib.training.HParams`. To drop it, use a dataclass.

    Args:
        values: The settings, with their defaults.

    Example:

    ```python
    settings = HParams(rate=0.1, units=[8, 4]).parse("rate=0.5")
    ```
    """

    def __init__(self, **values: Any) -> None:
        # Each name's type, and whether it holds a list of that.
        self._hparam_types: dict[str, tuple[type, bool]] = {}
        for name, value in values.items():
            self.add_hparam(name, value)

    def add_hparam(self, name: str, value: Any) -> None:
        if getattr(self, name, None) is not None:
            raise ValueError(f"The name {name} is taken")
        is_list = isinstance(value, list | tuple)
        if is_list and not value:
            raise ValueError(f"The hyperparameter {name} is an empty list, which gives it no type")
        self._hparam_types[name] = (type(value[0] if is_list else value), is_list)
        setattr(self, name, value)

    def set_hparam(self, name: str, value: Any) -> None:
        kind, is_list = self._hparam_types[name]
        if isinstance(value, list) != is_list:
            raise ValueError(f"The hyperparameter {name} takes {'a' if is_list else 'no'} list")
        checked = [_checked(name, kind, each) for each in (value if is_list else [value])]
        setattr(self, name, checked if is_list else checked[0])

    def del_hparam(self, name: str) -> None:
        if self._hparam_types.pop(name, None):
            delattr(self, name)

    def override_from_dict(self, values_dict: Mapping[str, Any]) -> "HParams":
        for name, value in values_dict.items():
            self.set_hparam(name, value)
        return self

    set_from_map = override_from_dict

    def parse(self, values: str) -> "HParams":
        found: dict[str, Any] = {}
        while values:
            match = _ASSIGNMENT.match(values)
            if not match:
                raise ValueError(f"Expected `name=value` or `name=[value,...]`, not {values!r}")
            name, items, single = match.groups()
            if name not in self:
                raise ValueError(f"There is no hyperparameter {name}")
            kind, _ = self._hparam_types[name]
            texts = [single] if items is None else items.replace(",", " ").split()
            parsed = [_parsed(name, kind, text) for text in texts]
            found[name] = parsed[0] if items is None else parsed
            values = values[match.end() :]
        return self.override_from_dict(found)

    def parse_json(self, values_json: str) -> "HParams":
        return self.override_from_dict(json.loads(values_json))

    def to_json(self, indent: int | None = None, separators: Any = None, sort_keys: bool = False) -> str:
        plain = {name: value for name, value in self.values().items() if not callable(value)}
        return json.dumps(plain, indent=indent, separators=separators, sort_keys=sort_keys)

    def values(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self._hparam_types}

    def get(self, key: str, default: Any = None) -> Any:
        return getattr(self, key) if key in self else default

    def __contains__(self, key: str) -> bool:
        return key in self._hparam_types

    def __str__(self) -> str:
        return str(sorted(self.values().items()))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self})"
