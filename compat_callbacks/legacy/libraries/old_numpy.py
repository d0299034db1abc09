"""NumPy's old names, and its old ways of making arrays."""

import functools
import pickle
import sys
from collections.abc import Iterable, Sequence
from types import ModuleType
from typing import Any

import numpy as np

from ...internals.patching import Function, around, when_imported
from ...old_apis import aliases, idioms
from . import numpy_scalars
from .restoring import AUTOGRAPH, add_members, add_names, grant, note, replace_function

_REMOVALS = {
    "NINF": float("-inf"),
    "NZERO": -0.0,
    "PZERO": 0.0,
    "asfarray": lambda a, dtype=float: np.asarray(a, dtype if np.dtype(dtype).kind in "fc" else float),
    "asscalar": lambda a: a.item(),
    "in1d": lambda ar1, ar2, *args, **kwargs: np.isin(ar1, ar2, *args, **kwargs).ravel(),
    "msort": lambda a: np.sort(a, axis=0),
}
_MAKERS = ("array", "asarray", "asanyarray")
# NumPy's own functions make their arrays on behalf of their caller.
_ON_BEHALF = (
    AUTOGRAPH,
    "numpy.",
    f"{__package__}.restoring.",
    f"{__name__}.",
    f"{__package__}.neighbours.translated",
    # So does a session, of what it is fed.
    "tensorflow.python.client.session.",
    *("compat_callbacks.legacy.tensorflow_1.feeds.", "compat_callbacks.internals.patching."),
)
_array = np.array


def restore(_: ModuleType) -> None:
    add_names(np, idioms.NUMPY_ALIASES, {**aliases.NUMPY_ALIASES, **_REMOVALS})
    add_members(
        np.ndarray,
        idioms.NUMPY_ARRAYS,
        tostring=np.ndarray.tobytes,
        itemset=_itemset,
        ptp=lambda array, *args, **kwargs: np.ptp(array, *args, **kwargs),
        newbyteorder=lambda array, order="S": array.view(array.dtype.newbyteorder(order)),
    )
    _restore_makers()
    _restore_arguments()
    _restore_lists()
    _restore_loading()
    numpy_scalars.restore()
    when_imported("numpy.random", _restore_random)


def _restore_random(random: ModuleType) -> None:
    @replace_function(random, "permutation")
    def of_ragged_rows(permute: Function, x: Any) -> Any:
        return permute(np.asarray(x) if isinstance(x, list | tuple) else x)


def _itemset(array: np.ndarray, *arguments: Any) -> None:
    *place, value = arguments
    if len(place) == 1 and np.ndim(place[0]) == 0:
        array.flat[place[0]] = value
    else:
        array[place[0] if len(place) == 1 else tuple(place)] = value


def _restore_makers() -> None:
    """These are hot, so they ask who called only after NumPy has refused."""
    lenient = {name: _lenient(getattr(np, name)) for name in _MAKERS}
    for module in [module for name, module in list(sys.modules.items()) if name.startswith("numpy.")]:
        # Pickles and dispatchers know the makers in their own homes.
        if not module.__name__.endswith(("multiarray", "_multiarray_umath", ".numeric")):
            names = vars(module)
            names.update({name: lenient[name] for name in _MAKERS if names.get(name) is getattr(np, name)})
            if "_array_converter" in names:
                names["_array_converter"] = _lenient(names["_array_converter"], updated=())
            if "_wrapreduction" in names:
                around(module, "_wrapreduction")(_reduce_any_list)
    vars(np).update(lenient)


def _reduce_any_list(reduce: Function, values: Any, *args: Any, **kwargs: Any) -> Any:
    """`np.sum` and its like make their array in C, out of the makers' reach."""
    try:
        return reduce(values, *args, **kwargs)
    except (ValueError, NotImplementedError) as error:
        retry = _old_way(str(error), (values,), {})
        if not (retry and grant(idioms.NUMPY_ARRAYS, (*_ON_BEHALF, "compat_callbacks.internals."))):
            raise
    return reduce(*retry[0], *args, **kwargs)


def _lenient(make: Function, updated: Sequence[str] = ("__dict__",)) -> Function:
    @functools.wraps(make, updated=updated)
    def lenient(*args: Any, **kwargs: Any) -> Any:
        try:
            return make(*args, **kwargs)
        except (ValueError, OverflowError, NotImplementedError) as error:
            retry = args and _old_way(str(error), args, kwargs)
            if not (retry and grant(idioms.NUMPY_ARRAYS, _ON_BEHALF)):
                raise
        return lenient(*retry[0], **retry[1])

    return lenient


def _old_way(refusal: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """The arguments that give today what these once gave."""
    dtype = args[1] if len(args) > 1 else kwargs.get("dtype")
    if "inhomogeneous" in refusal and dtype is None:
        return (_array(args[0], object), *args[1:]), kwargs
    if "inhomogeneous" in refusal and np.dtype(dtype).kind in "biuf":
        items = _array(args[0], object)  # an array of one element passed for a number
        if all(np.size(item) == 1 for item in items.flat):
            numbers = _array([_array(item).item() for item in items.flat])
            return (numbers.reshape(items.shape), *args[1:]), kwargs
    if (
        "Cannot convert a symbolic" in refusal
        and dtype in (None, object)
        and isinstance(args[0], list | tuple)
    ):
        return (_of_objects(args[0]), *args[1:]), kwargs
    if "avoid copy" in refusal and kwargs.get("copy") is False:
        return args, {**kwargs, "copy": None}
    if "Python integer" in refusal and dtype is not None:
        return (_array(args[0]).astype(dtype), *args[1:]), kwargs
    return None


def _of_objects(items: Sequence[Any]) -> np.ndarray:
    """Before 1.20, NumPy took each symbolic tensor in a list for one object."""
    if all(isinstance(item, list | tuple) for item in items) and len(set(map(len, items))) == 1:
        return np.stack([_of_objects(item) for item in items])
    return np.fromiter(items, object, len(items))


def _restore_arguments() -> None:
    def from_any_iterable(stack: Function, *args: Any, **kwargs: Any) -> Any:
        if args and isinstance(args[0], Iterable) and not hasattr(args[0], "__getitem__"):
            note(idioms.NUMPY_ARRAYS)
            args = (list(args[0]), *args[1:])
        return stack(*args, **kwargs)

    for name in ("stack", "vstack", "hstack", "dstack", "column_stack"):
        replace_function(np, name)(from_any_iterable)

    @replace_function(np, "linspace")
    def with_any_count(linspace: Function, start: Any, stop: Any, num: Any = 50, *a: Any, **k: Any) -> Any:
        if isinstance(num, float | np.floating):
            note(idioms.NUMPY_ARRAYS)
            num = int(num)
        return linspace(start, stop, num, *a, **k)

    @replace_function(np, "fromstring")
    def from_bytes_too(
        parse: Function, string: Any, dtype: Any = float, count: int = -1, sep: str = ""
    ) -> Any:
        if sep:
            return parse(string, dtype, count, sep=sep)
        note(idioms.NUMPY_ARRAYS)
        return np.frombuffer(string.encode() if isinstance(string, str) else string, dtype, count).copy()

    @replace_function(np, "unique")
    def with_flat_inverse(unique: Function, *args: Any, **kwargs: Any) -> Any:
        found = unique(*args, **kwargs)
        return tuple(found[:1] + tuple(map(np.ravel, found[1:]))) if kwargs.get("return_inverse") else found


def _restore_lists() -> None:
    """NumPy 2 returns tuples. Most scripts only unpack them, so the notice says nothing."""

    def as_list(function: Function, *args: Any, **kwargs: Any) -> Any:
        found = function(*args, **kwargs)
        return list(found) if isinstance(found, tuple) else found

    for name in ("atleast_1d", "atleast_2d", "atleast_3d", "broadcast_arrays", "gradient", "meshgrid"):
        replace_function(np, name)(as_list)


class _OnlyData:
    """A value for `allow_pickle`. NumPy takes it for a no, and `_DataUnpickler` then takes over."""

    def __bool__(self) -> bool:
        return False


class _DataUnpickler(pickle.Unpickler):
    """Loads arrays and plain containers. Unlike the old default, it cannot run a file's code."""

    _ALLOWED = frozenset(
        {
            *("numpy.ndarray", "numpy.dtype", "numpy.multiarray._reconstruct", "numpy.multiarray.scalar"),
            *("numpy.numeric._frombuffer", "collections.OrderedDict", "_codecs.encode"),
            *(f"builtins.{name}" for name in ("set", "frozenset", "complex", "bytearray", "range", "slice")),
        }
    )

    def find_class(self, module: str, name: str) -> Any:
        known = module.replace("._core", "").replace(".core", "").replace("__builtin__", "builtins")
        if f"{known}.{name}" not in self._ALLOWED:
            raise ValueError(
                f"This file holds a pickled {module}.{name}, and loading that can run code. "
                "If you trust the file, pass allow_pickle=True to np.load."
            )
        return super().find_class(module, name)


def _restore_loading() -> None:
    @replace_function(np, "load")
    def with_objects(load: Function, *args: Any, **kwargs: Any) -> Any:
        return load(*args, **({"allow_pickle": _OnlyData(), **kwargs} if len(args) < 3 else kwargs))

    @around(np.lib.format, "read_array")
    def read_objects(read: Function, file: Any, *args: Any, **kwargs: Any) -> Any:
        try:
            return read(file, *args, **kwargs)
        except ValueError as error:
            if not (isinstance(kwargs.get("allow_pickle"), _OnlyData) and "Object arrays" in str(error)):
                raise
        grant(idioms.NUMPY_ARRAYS, (*_ON_BEHALF, "compat_callbacks.internals."))
        return _DataUnpickler(file, **(kwargs.get("pickle_kwargs") or {})).load()
