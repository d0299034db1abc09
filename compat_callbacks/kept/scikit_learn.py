"""The wrappers that let scikit-learn cross-validate and tune a Keras model."""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from ..internals.shapes import Nested, Tensor
from ..old_apis.defaults import FIT, QUEUE_ARGUMENTS

# What the methods of the old models took, but for the data.
_FIT = (*FIT.split()[2:], "validation_freq", *QUEUE_ARGUMENTS)
_PREDICT = ("batch_size", "verbose", "steps", "callbacks", *QUEUE_ARGUMENTS)
_EVALUATE = (*_PREDICT, "sample_weight")


def classes_of(scores: Tensor) -> Any:
    return scores.argmax(axis=-1) if scores.shape[-1] > 1 else (scores > 0.5).astype("int32")


def _takes(function: Callable[..., Any], name: str) -> bool:
    parameter = inspect.signature(function).parameters.get(name)
    return parameter is not None and parameter.kind is not parameter.VAR_KEYWORD


class BaseWrapper:
    def __init__(self, build_fn: Callable[..., Any] | None = None, **sk_params: Any) -> None:
        self.build_fn, self.sk_params = build_fn, sk_params
        self.check_params(sk_params)

    @property
    def _builder(self) -> Any:
        """Without `build_fn`, a subclass builds the model in `__call__`."""
        return self if self.build_fn is None else self.build_fn

    def check_params(self, params: dict[str, Any]) -> None:
        for name in params:
            if name not in ("nb_epoch", *_FIT, *_EVALUATE) and not _takes(self._builder, name):
                raise ValueError(f"Neither build_fn nor the model's methods take {name!r}")

    def get_params(self, **params: Any) -> dict[str, Any]:
        return {**self.sk_params, "build_fn": self.build_fn}

    def set_params(self, **params: Any) -> "BaseWrapper":
        self.check_params(params)
        self.sk_params.update(params)
        return self

    def filter_sk_params(
        self, fn: Callable[..., Any], override: dict[str, Any] | None = None
    ) -> dict[str, Any]:
        return {name: value for name, value in self.sk_params.items() if _takes(fn, name)} | (override or {})

    def _options(self, names: tuple[str, ...], override: dict[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in self.sk_params.items() if name in names} | override

    def _targets(self, y: Nested) -> Any:
        loss = getattr(self.model.loss, "__name__", self.model.loss)
        if loss != "categorical_crossentropy" or np.ndim(y) == 2:
            return y
        return np.eye(int(np.max(y)) + 1, dtype="float32")[np.asarray(y, int)]

    def _predict(self, x: Nested, options: dict[str, Any]) -> Any:
        return self.model.predict(x, **{"verbose": 0, **self._options(_PREDICT, options)})

    def _evaluate(self, x: Nested, y: Nested, options: dict[str, Any]) -> dict[str, Any]:
        options = self._options(_EVALUATE, options)
        if _takes(self.model.evaluate, "return_dict"):  # Keras 3's `metrics_names` does not name each metric
            return dict(self.model.evaluate(x, self._targets(y), **options, return_dict=True))
        results = self.model.evaluate(x, self._targets(y), **options)
        return dict(zip(self.model.metrics_names, np.atleast_1d(results), strict=True))

    def fit(self, x: Nested, y: Nested, **kwargs: Any) -> Any:
        self.model = self._builder(**self.filter_sk_params(self._builder))
        return self.model.fit(x, self._targets(y), **self._options(_FIT, kwargs))

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model")

    def __sklearn_tags__(self) -> Any:
        """The old wrappers claimed no type, so their folds were not stratified.

        The folds are made before `fit`. After it, scorers such as `roc_auc` insist on a classifier.
        """
        from sklearn.utils import Tags, TargetTags

        return Tags(
            estimator_type="classifier" if hasattr(self, "classes_") else None,
            target_tags=TargetTags(required=True),
        )


class KerasClassifier(BaseWrapper):
    """A Keras model as a scikit-learn classifier. To drop it, use Keras 3's `wrappers.SKLearnClassifier`.

    Args:
        build_fn: A function that returns the compiled model.
        sk_params: Arguments for that function, and for the model's `fit`, `predict` and `evaluate`.

    Example:

    ```python
    cross_val_score(KerasClassifier(build, epochs=5, verbose=0), x, y)
    ```
    """

    def fit(self, x: Nested, y: Nested, sample_weight: Nested = None, **kwargs: Any) -> Any:
        y = np.asarray(y)
        is_one_hot = y.ndim == 2 and y.shape[1] > 1
        self.classes_ = np.arange(y.shape[1]) if is_one_hot else np.unique(y)
        self.n_classes_ = len(self.classes_)
        return super().fit(x, self._indices(y), sample_weight=sample_weight, **kwargs)

    def _indices(self, y: Nested) -> Any:
        return y if np.ndim(y) == 2 and np.shape(y)[1] > 1 else np.searchsorted(self.classes_, y)

    def predict(self, x: Nested, **kwargs: Any) -> Any:
        return self.classes_[classes_of(self._predict(x, kwargs))]

    def predict_proba(self, x: Nested, **kwargs: Any) -> Any:
        scores = self._predict(x, kwargs)
        return np.hstack([1 - scores, scores]) if scores.shape[1] == 1 else scores

    def score(self, x: Nested, y: Nested, **kwargs: Any) -> Any:
        results = self._evaluate(x, self._indices(y), kwargs)
        if not results.keys() & {"acc", "accuracy"}:
            raise ValueError('To score a classifier, compile its model with metrics=["accuracy"].')
        return results.get("acc", results.get("accuracy"))


class KerasRegressor(BaseWrapper):
    """A Keras model as a scikit-learn regressor. To drop it, use Keras 3's `wrappers.SKLearnRegressor`.

    Args:
        build_fn: A function that returns the compiled model.
        sk_params: Arguments for that function, and for the model's `fit`, `predict` and `evaluate`.

    Example:

    ```python
    cross_val_score(KerasRegressor(build, epochs=5, verbose=0), x, y)
    ```
    """

    def predict(self, x: Nested, **kwargs: Any) -> Any:
        return np.squeeze(self._predict(x, kwargs))

    def score(self, x: Nested, y: Nested, **kwargs: Any) -> Any:
        return -self._evaluate(x, y, kwargs)["loss"]
