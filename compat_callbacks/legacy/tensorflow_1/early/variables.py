"""Which variables the first releases made, and from what they started."""

import copy
from typing import Any

import tensorflow.compat.v1 as tf
from tensorflow.python.ops import variable_scope
from tf_keras.src.layers.rnn import legacy_cells

from ....internals.frames import called_by_old
from ....internals.patching import Function, around
from ....internals.private import private
from ....old_apis import idioms
from ....old_apis.early import INPUT_SIZE_PLACES
from ...hooks import notice

_MAKING = "_compat_callbacks_making"


def restore_default_initializer() -> None:
    @around(private(variable_scope, "_VariableStore"), "_get_default_initializer")
    def default(todays: Function, store: Any, name: str, shape: Any = None, dtype: Any = tf.float32) -> Any:
        if not dtype.is_floating:
            return todays(store, name, shape, dtype)
        notice.record(idioms.EARLY_VARIABLES)
        return tf.uniform_unit_scaling_initializer(), False


def take_input_sizes() -> None:
    """It was unused, but it moves the arguments after it."""
    for name, place in INPUT_SIZE_PLACES.items():
        _drop_input_size(getattr(legacy_cells, name), place)


def _drop_input_size(cell_class: type, place: int) -> None:
    @around(cell_class, "__init__")
    def initialize(todays: Function, cell: Any, *args: Any, **kwargs: Any) -> None:
        count = len(args) + len(kwargs)
        if called_by_old(2):
            kwargs.pop("input_size", None)
            # A boolean there is the next parameter, in a script that is later than it was taken for.
            if len(args) > place and (args[place] is None or type(args[place]) is int):
                args = (*args[:place], *args[place + 1 :])
        if len(args) + len(kwargs) < count:
            notice.record(idioms.EARLY_NAMES)
        todays(cell, *args, **kwargs)


class _Making:
    """How a cell was made, and what stands for it in each scope that has called it."""

    def __init__(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        self.args, self.kwargs = args, kwargs
        self.twins: dict[tuple[Any, ...], Any] = {}

    def __deepcopy__(self, memo: dict[int, Any]) -> "_Making":
        """contrib's decoders copy a cell to get other variables."""
        return _Making(copy.deepcopy(self.args, memo), self.kwargs)


def make_variables_by_scope() -> None:
    """A cell had no variables of its own: each call took those of the scope that it was made in."""
    for name in (*INPUT_SIZE_PLACES, "MultiRNNCell"):
        _by_scope(getattr(legacy_cells, name))
    tf.get_logger().addFilter(lambda record: "will share weights" not in record.getMessage())


def _by_scope(cell_class: type) -> None:
    @around(cell_class, "__init__")
    def initialize(todays: Function, cell: Any, *args: Any, **kwargs: Any) -> None:
        todays(cell, *args, **kwargs)
        vars(cell)[_MAKING] = _Making(args, kwargs)

    construct = cell_class.__init__  # type: ignore[misc]

    @around(cell_class, "__call__")
    def call(todays: Function, cell: Any, inputs: Any, state: Any, scope: Any = None, **options: Any) -> Any:
        making = vars(cell)[_MAKING]
        graph = tf.get_default_graph()
        place = (graph, tf.get_variable_scope().name, getattr(scope, "name", scope))
        if not making.twins:
            making.twins[place] = cell
        elif place not in making.twins:
            notice.record(idioms.EARLY_VARIABLES)
            # Of the plain class: a subclass's own `__call__` is running already.
            twin = making.twins[place] = cell_class.__new__(cell_class)  # type: ignore[call-overload]
            construct(twin, *making.args, **making.kwargs)
        return todays(making.twins[place], inputs, state, scope=scope, **options)
