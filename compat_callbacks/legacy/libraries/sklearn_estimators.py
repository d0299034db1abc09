"""How scikit-learn's logistic regression and searches computed before 0.22.

Each follows an attribute that only an estimator of old code has. So it holds in a clone, in a worker process,
and for an estimator from an old pickle.
"""

import inspect
from types import ModuleType
from typing import Any

import numpy as np

from ...internals.patching import Function, around
from ...old_apis import behaviours, idioms
from ..release import had
from .restoring import for_old_code, note

_ONE_AGAINST_THE_REST = ("ovr", "warn")
# scikit-learn 1.10 has only these ways to choose a penalty.
_PENALTIES: dict[str | None, dict[str, float]] = {
    "l1": {"l1_ratio": 1.0},
    "l2": {"l1_ratio": 0.0},
    "elasticnet": {},
    "none": {"C": np.inf},
    None: {"C": np.inf},
}


def _keep_in_clones(cls: type, name: str) -> None:
    @around(cls, "__sklearn_clone__")
    def with_attribute(clone: Function, estimator: Any) -> Any:
        copy = clone(estimator)
        if name in vars(estimator):
            setattr(copy, name, getattr(estimator, name))
        return copy


def restore_logistic_regression(linear_model: ModuleType) -> None:
    cls = linear_model.LogisticRegression
    _keep_in_clones(cls, "multi_class")
    takes_penalty = "penalty" in inspect.signature(cls).parameters

    def in_todays_words(settings: dict[str, Any]) -> dict[str, Any]:
        if not takes_penalty and settings.get("penalty", "") in _PENALTIES:
            settings.update(_PENALTIES[settings.pop("penalty")])
        return settings

    @around(cls, "set_params")
    def set_params(todays: Function, model: Any, **settings: Any) -> Any:
        return todays(model, **in_todays_words(settings))

    @for_old_code(cls, "__init__")
    def with_old_defaults(initialize: Function, model: Any, *args: Any, **kwargs: Any) -> None:
        if had(behaviours.NEIGHBOURS_OF_2019):
            note(idioms.SCIKIT_LEARN_CHANGES)
            kwargs = {"solver": "liblinear", "multi_class": "ovr", **kwargs}
        scheme = kwargs.pop("multi_class", "auto")
        initialize(model, *args, **in_todays_words(kwargs))
        model.multi_class = "ovr" if scheme == "auto" and model.solver == "liblinear" else scheme

    @around(cls, "fit")
    def fit(todays: Function, model: Any, X: Any, y: Any, sample_weight: Any = None) -> Any:
        if vars(model).get("multi_class") in _ONE_AGAINST_THE_REST and len(np.unique(y)) > 2:
            return _fit_each_class(model, X, np.ravel(y), sample_weight)
        return todays(model, X, y, sample_weight)

    @around(cls, "predict_proba")
    def probabilities(todays: Function, model: Any, X: Any) -> Any:
        is_each_alone = vars(model).get("multi_class") in _ONE_AGAINST_THE_REST
        return model._predict_proba_lr(X) if is_each_alone else todays(model, X)


def _fit_each_class(model: Any, X: Any, y: np.ndarray, sample_weight: Any) -> Any:
    from sklearn.base import clone
    from sklearn.utils.class_weight import compute_class_weight

    classes, indices = np.unique(y, return_inverse=True)
    weights = compute_class_weight(model.class_weight, classes=classes, y=y)
    parts = []
    for index, weight in enumerate(weights):
        part, by_sample = clone(model), sample_weight
        if model.solver == "liblinear":  # It weighed the class itself, and none of the rest.
            part.class_weight = {0: 1.0, 1: weight}
        elif isinstance(model.class_weight, dict):
            part.class_weight = None
            by_sample = weights[indices] * (1 if sample_weight is None else np.asarray(sample_weight))
        parts.append(part.fit(X, (indices == index).astype(int), by_sample))
    vars(model).update({name: value for name, value in vars(parts[0]).items() if name.endswith("_")})
    for name in ("coef_", "intercept_", "n_iter_"):
        setattr(model, name, np.concatenate([np.atleast_1d(getattr(part, name)) for part in parts]))
    model.classes_ = classes
    return model


def restore_searches(selection: ModuleType) -> None:
    def with_iid(initialize: Function, search: Any, *args: Any, **kwargs: Any) -> None:
        search.iid = had(behaviours.NEIGHBOURS_OF_2019)  # A script's own `iid=` replaces it.
        initialize(search, *args, **kwargs)

    for cls in (selection.GridSearchCV, selection.RandomizedSearchCV):
        for_old_code(cls, "__init__")(with_iid)
        _keep_in_clones(cls, "iid")
        around(cls, "_format_results")(_weighed_by_size)


def _weighed_by_size(
    summarize: Function, search: Any, candidates: Any, folds: int, fits: Any, *args: Any, **kwargs: Any
) -> Any:
    """Each fold's score counted by its number of samples, which can choose another winner."""
    from scipy.stats import rankdata

    results = summarize(search, candidates, folds, fits, *args, **kwargs)
    if not vars(search).get("iid"):
        return results
    sizes = [fit["n_test_samples"] for fit in fits[:folds]]
    for name in [key.removeprefix("mean_") for key in results if key.startswith("mean_test_")]:
        scores = np.array([results[f"split{fold}_{name}"] for fold in range(folds)])
        means = results[f"mean_{name}"] = np.average(scores, 0, sizes)
        results[f"std_{name}"] = np.sqrt(np.average((scores - means) ** 2, 0, sizes))
        results[f"rank_{name}"] = rankdata(np.where(np.isnan(means), np.inf, -means), "min").astype(np.int32)
    return results
