"""What a script could see of a tensor's class and of its shape."""

import functools
import linecache
import re
import sys
from typing import Any

import tensorflow.compat.v1 as tf
from tensorflow.python.framework import ops
from tf_keras.src.engine import keras_tensor

from ...internals.frames import called_by_old, is_old, is_users, stack
from ...old_apis import behaviours, idioms
from ..hooks import notice
from ..hooks.facade import OURS
from ..libraries.restoring import replace_values, set_member, set_metaclass
from ..release import had

_ASKS_FOR_LENGTH = re.compile(r"""hasattr\(\s*(.+?),\s*['"]__len__['"]""")
_LINES_OF_A_TEST = 3


def tensor_class() -> type:
    """`tf.Tensor` was the very class of a graph's tensors, which now have a subclass."""
    asker = next(frame for frame in stack() if not str(frame.f_globals.get("__name__")).startswith(OURS))
    if tf.executing_eagerly() or not is_old(asker.f_globals):
        return tf.Tensor
    if is_users(asker.f_globals) and re.search(r"\btype\(|__class__", _lines_at(asker, 1)):
        notice.record(idioms.TENSOR_TYPE)
    _stand_for_all_tensors()
    return ops.SymbolicTensor


def _lines_at(frame: Any, count: int) -> str:
    numbers = range(frame.f_lineno, frame.f_lineno + count)
    return "".join(linecache.getline(frame.f_code.co_filename, number) for number in numbers)


@functools.cache
def _stand_for_all_tensors() -> None:
    """In all else, old code must find the subclass to be `tf.Tensor`, to which eager tensors belong too."""
    symbolic, kind = ops.SymbolicTensor, type(ops.SymbolicTensor)

    class AsTensor(kind):  # type: ignore[misc, valid-type]
        def __new__(cls, name: str, bases: tuple[type, ...], members: dict[str, Any]) -> Any:
            return type(name, tuple(tf.Tensor if base is symbolic else base for base in bases), members)

        def __instancecheck__(cls, thing: object) -> bool:
            return isinstance(thing, tf.Tensor) and (super().__instancecheck__(thing) or called_by_old())

        def __subclasscheck__(cls, other: type) -> bool:
            return issubclass(other, tf.Tensor) and (super().__subclasscheck__(other) or called_by_old())

    set_metaclass(symbolic, AsTensor)


class _Length:
    """Absent for code that asks for it and then calls it. That fails from 1.15 on, so the code is older."""

    def __init__(self, method: Any) -> None:
        self._method = method

    def __get__(self, tensor: object, owner: type) -> Any:
        # After a miss, the tensor's own `__getattr__` asks once more.
        asker = sys._getframe(1 + (sys._getframe(1).f_code.co_name == "__getattr__"))
        if "__len__" in asker.f_code.co_consts and is_old(asker.f_globals):
            asked = _ASKS_FOR_LENGTH.search(_lines_at(asker, 1))
            if asked and f"len({asked[1]})" in _lines_at(asker, _LINES_OF_A_TEST):
                notice.record(idioms.TENSOR_TYPE)
                raise AttributeError("__len__")
        return self._method.__get__(tensor, owner)


def _restore_lengths() -> None:
    """Scripts tell one output from a list by `hasattr(output, "__len__")`. Eager tensors keep their own."""
    for symbolic in (tf.Tensor, keras_tensor.KerasTensor):
        if had(behaviours.TENSORS_WITHOUT_LEN):
            del symbolic.__len__
        else:
            set_member(symbolic, "__len__", _Length(symbolic.__len__))


def _take_any_whole_size() -> None:
    todays = tf.Dimension.__init__

    def initialize(dimension: Any, value: Any) -> None:
        if type(value) is int and value >= 0:  # each feed of each step comes here
            dimension._value = value
        else:
            todays(dimension, value if value is None or type(value) is tf.Dimension else _as_size(value))

    tf.Dimension.__init__ = initialize


def _as_size(value: Any) -> Any:
    """What is no whole number stays as it is, for TensorFlow to refuse."""
    number = value.item() if hasattr(value, "item") and getattr(value, "size", None) == 1 else value
    if isinstance(number, bool) or (isinstance(number, float) and number.is_integer()):
        notice.record(idioms.SHAPE_SIZES)
        return int(number)
    return number


def _let_unknown_sizes_differ() -> None:
    todays = tf.TensorShape.__eq__

    def is_equal(shape: Any, other: Any) -> Any:
        answer = todays(shape, other)
        is_open = answer is True and shape is not other and shape.rank and not shape.is_fully_defined()
        if is_open and is_users(sys._getframe(1).f_globals):
            notice.record(idioms.SHAPE_EQUALITY)
            return False
        return answer

    tf.TensorShape.__eq__ = is_equal


def restore() -> None:
    if had(behaviours.ONE_TENSOR_CLASS):
        ops.SymbolicTensor.__name__ = "Tensor"
        replace_values(ops, {"Tensor": tensor_class})
    if had(behaviours.TENSORFLOW_1):
        _restore_lengths()
        _take_any_whole_size()
        _let_unknown_sizes_differ()
