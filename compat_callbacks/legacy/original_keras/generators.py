"""Lets `fit`, `evaluate` and `predict` take any generator or iterator, as the imitation's do."""

import inspect
from types import ModuleType
from typing import Any

from ...internals.patching import Function, wrap
from ...internals.shapes import Model

# They describe arrays, and a generator's batches come ready-made.
_FOR_ARRAYS = ("y", "sample_weight", "validation_split")
_FOR_GENERATORS = ("max_queue_size", "workers", "use_multiprocessing")


def apply(keras: ModuleType) -> None:
    if keras.__version__.startswith("1."):
        return

    def is_generator(data: object) -> bool:
        return hasattr(data, "__next__") or isinstance(data, keras.utils.Sequence)

    def forward(method: Function, model: Model, *args: Any, **kwargs: Any) -> Any:
        if not is_generator(args[0] if args else kwargs.get("x")):
            if is_generator(kwargs.get("validation_data")):
                raise ValueError(
                    f"Keras {keras.__version__} cannot train on arrays and validate on a generator. "
                    "`--keras imitation` can."
                )
            return method(
                model, *args, **{name: kwargs[name] for name in kwargs if name not in _FOR_GENERATORS}
            )
        parameters = inspect.signature(method).parameters
        given = dict(zip(list(parameters)[1:], args, strict=False), **kwargs)
        for name in _FOR_ARRAYS:
            value = given.pop(name, None)
            if value is not None and (name != "validation_split" or value):
                raise ValueError(f"`{method.__name__}` takes no `{name}` with a generator.")
        given.pop("batch_size", None)
        on_generator = getattr(model, f"{method.__name__}_generator")
        verbose = given.pop("verbose", parameters["verbose"].default)
        if "verbose" in inspect.signature(on_generator).parameters:
            given["verbose"] = verbose
        return on_generator(given.pop("x"), **given)

    for cls in (keras.models.Model, keras.models.Sequential):
        for name in {"fit", "evaluate", "predict"} & vars(cls).keys():
            wrap(cls, name, forward)
