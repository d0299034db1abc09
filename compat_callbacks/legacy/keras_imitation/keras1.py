"""Translates the Keras 1 spellings that Keras 2.2.4 accepted. Also serves as `keras.legacy.interfaces`."""

import functools
import warnings
from collections.abc import Callable
from typing import Any

from ...old_apis import idioms
from ...old_apis.keywords import KERAS1_KEYWORDS, KERAS1_VALUES, KERNEL_SIDES
from .. import notice

Arguments = tuple[tuple[Any, ...], dict[str, Any]]
_RECURRENT = ("SimpleRNN", "GRU", "LSTM")


def translate(name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Arguments:
    """The arguments of the class or method `name`, in Keras 2's spelling."""
    before = (len(args), set(kwargs))
    kwargs = dict(kwargs)
    args = _translate_special_cases(name, args, kwargs)
    _rename(kwargs, KERAS1_KEYWORDS.get(name, {}), KERAS1_VALUES)
    if before != (len(args), set(kwargs)):
        notice.record(idioms.KERAS1_KEYWORDS)
    return args, kwargs


def raise_duplicate_arg_error(old_arg: str, new_arg: str) -> None:
    raise TypeError(f"Both `{new_arg}` and its Keras 1 spelling `{old_arg}` were given")


def _rename(kwargs: dict[str, Any], names: dict[str, str], values: dict[str, dict[str, Any]]) -> None:
    for old, new in names.items():
        if old in kwargs:
            if new in kwargs:
                raise_duplicate_arg_error(old, new)
            value = kwargs.pop(old)
            kwargs[new] = values[old].get(value, value) if old in values else value


def generate_legacy_interface(
    allowed_positional_args: Any = None,
    conversions: Any = None,
    preprocessor: Any = None,
    value_conversions: Any = None,
    object_type: str = "class",
) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Lets a script's own layer take old keywords."""

    def decorate(method: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(method)
        def wrapper(*args: Any, **kwargs: Any) -> Any:
            args, kwargs = preprocessor(args, kwargs)[:2] if preprocessor else (args, kwargs)
            _rename(kwargs, dict(conversions or ()), value_conversions or {})
            return method(*args, **kwargs)

        return wrapper

    return decorate


def _translate_special_cases(name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Any, ...]:
    if name == "Conv2DTranspose":
        kwargs.pop("output_shape", None)
        args = args[:3] if len(args) == 4 and isinstance(args[3], tuple) else args
    if name in KERNEL_SIDES:
        args = _join_kernel_sides(name, args, kwargs)
    if name == "SeparableConv2D" and "init" in kwargs:
        kwargs["depthwise_initializer"] = kwargs["pointwise_initializer"] = kwargs.pop("init")
    if name in (*_RECURRENT, "Conv1D") and "input_dim" in kwargs:
        kwargs["input_shape"] = (kwargs.pop("input_length", None), kwargs.pop("input_dim"))
    if kwargs.pop("forget_bias_init", None) == "one":
        kwargs["unit_forget_bias"] = True
    if name == "Embedding" and kwargs.pop("dropout", None):
        warnings.warn("Embedding ignores `dropout`, as it did in Keras 2.2.4.", stacklevel=4)
    if name == "BatchNormalization" and kwargs.pop("mode", 0) != 0:
        raise TypeError("BatchNormalization has only Keras 1's mode=0")
    if name == "ZeroPadding2D" and isinstance(sides := args[0] if args else kwargs.get("padding"), dict):
        pairs = (("top_pad", "bottom_pad"), ("left_pad", "right_pad"))
        kwargs["padding"], args = (
            tuple(tuple(sides.get(side, 0) for side in pair) for pair in pairs),
            args[1:],
        )
    if name == "fit_generator" and "samples_per_epoch" in kwargs:
        generator = args[0] if args else kwargs["generator"]
        kwargs["samples_per_epoch"] //= getattr(generator, "batch_size", 1)
    if "input_dtype" in kwargs and name != "InputLayer":
        kwargs.setdefault("dtype", kwargs.pop("input_dtype"))
    return args


def _join_kernel_sides(name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Any, ...]:
    keywords = KERNEL_SIDES[name]
    by_keyword = [keyword for keyword in keywords if keyword in kwargs]
    sides = [*args[1:], *(kwargs[keyword] for keyword in by_keyword)]
    if len(sides) != len(keywords) or not all(isinstance(side, int) for side in sides):
        return args
    if not by_keyword and {"padding", "strides", "data_format"} & kwargs.keys():
        raise ValueError(f"{name}{args} gives the kernel's sides as Keras 1 did, beside Keras 2's keywords")
    for keyword in by_keyword:
        del kwargs[keyword]
    kwargs["kernel_size"] = tuple(sides)
    return args[:1]


def _support(name: str) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    def decorate(method: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(method)
        def wrapper(self: Any, *args: Any, **kwargs: Any) -> Any:
            args, kwargs = translate(name, args, kwargs)
            return method(self, *args, **kwargs)

        return wrapper

    return decorate


def accepts_keras1(method: Callable[..., Any]) -> Callable[..., Any]:
    return _support(method.__name__)(method)


def legacy_get_updates_support(get_updates: Callable[..., Any]) -> Callable[..., Any]:
    """Keras 1 called `get_updates(params, constraints, loss)`."""

    @functools.wraps(get_updates)
    def wrapper(self: Any, *args: Any, **kwargs: Any) -> Any:
        if len(args) == 3 or (len(args) == 2 and "loss" in kwargs):
            notice.record(idioms.KERAS1_KEYWORDS)
            return get_updates(self, loss=args[2] if len(args) == 3 else kwargs["loss"], params=args[0])
        return get_updates(self, *args, **kwargs)

    return wrapper


# Custom layers copied from Keras's source keep its decorators.
globals().update(
    {
        f"legacy_{short}_support": _support(name)
        for short, name in {
            **{name.lower(): name for name in KERAS1_KEYWORDS},
            "batchnorm": "BatchNormalization",
            "deconv2d": "Conv2DTranspose",
            "generator_methods": "fit_generator",
            "global_pooling": "GlobalMaxPooling2D",
            "input": "InputLayer",
            "lambda": "Lambda",
            "model_constructor": "Model",
            "recurrent": "LSTM",
            "separable_conv2d": "SeparableConv2D",
            "spatialdropoutNd": "SpatialDropout2D",
            **{f"pooling{rank}d": f"MaxPooling{rank}D" for rank in (1, 2, 3)},
        }.items()
    }
)
