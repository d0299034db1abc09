"""scikit-learn 0.19 to 0.21. This loads while scikit-learn does, so its classes are made on first use."""

import functools
import importlib
from collections.abc import Iterator
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from ...internals.patching import Function, around
from ...old_apis import behaviours, idioms
from ..release import had
from .restoring import add_members, for_old_code, grant, note, replace_function

_IDIOM = idioms.SCIKIT_LEARN_CHANGES
_ON_BEHALF = ("sklearn.", "joblib.", "compat_callbacks.")


def _selection() -> Any:
    return importlib.import_module("sklearn.model_selection")


class _Splits:
    """The splitters of `cross_validation` took the data when they were made, and were iterated over."""

    def __init__(self, splitter: Any, y: Any) -> None:
        self._splitter, self._y = splitter, np.asarray(y)
        self.n, self.n_folds = len(self._y), splitter.get_n_splits(self._y)

    def __iter__(self) -> Iterator[Any]:
        return self._splitter.split(self._y, self._y)

    def __len__(self) -> int:
        return self.n_folds


def KFold(n: int, n_folds: int = 3, shuffle: bool = False, random_state: Any = None) -> _Splits:
    splitter = _selection().KFold(n_folds, shuffle=shuffle, random_state=random_state if shuffle else None)
    return _Splits(splitter, np.zeros(n))


def StratifiedKFold(y: Any, n_folds: int = 3, shuffle: bool = False, random_state: Any = None) -> _Splits:
    splitter = _selection().StratifiedKFold(
        n_folds, shuffle=shuffle, random_state=random_state if shuffle else None
    )
    _deal_class_by_class(splitter)
    return _Splits(splitter, y)


def ShuffleSplit(
    n: int, n_iter: int = 10, test_size: Any = 0.1, train_size: Any = None, random_state: Any = None
) -> _Splits:
    options = {"test_size": test_size, "train_size": train_size, "random_state": random_state}
    return _Splits(_selection().ShuffleSplit(n_iter, **options), np.zeros(n))


def StratifiedShuffleSplit(
    y: Any, n_iter: int = 10, test_size: Any = 0.1, train_size: Any = None, random_state: Any = None
) -> _Splits:
    options = {"test_size": test_size, "train_size": train_size, "random_state": random_state}
    return _Splits(_selection().StratifiedShuffleSplit(n_iter, **options), y)


def LeaveOneOut(n: int) -> _Splits:
    return _Splits(_selection().LeaveOneOut(), np.zeros(n))


def _deal_class_by_class(splitter: Any) -> None:
    splitter._make_test_folds = functools.partial(
        _folds_by_class, splitter.n_splits, splitter.shuffle, splitter.random_state
    )


def _folds_by_class(count: int, shuffle: bool, random_state: Any, X: Any, y: Any) -> np.ndarray:
    """Until 0.22 each class had a plain `KFold` of its own."""
    from sklearn.utils import check_random_state

    labels, generator = np.ravel(y), check_random_state(random_state)
    folds = np.zeros(len(labels), int)
    for label in np.unique(labels):
        members = np.flatnonzero(labels == label)
        for fold, (_, tested) in enumerate(KFold(max(len(members), count), count, shuffle, generator)):
            folds[members[tested[tested < len(members)]]] = fold
    return folds


class GridScore(NamedTuple):
    parameters: dict[str, Any]
    mean_validation_score: float
    cv_validation_scores: np.ndarray


def _grid_scores(search: Any) -> list[GridScore]:
    results = search.cv_results_
    scores = np.transpose([results[f"split{fold}_test_score"] for fold in range(search.n_splits_)])
    return list(map(GridScore, results["params"], results["mean_test_score"], scores))


def restore_folds(selection: ModuleType) -> None:
    def with_idle_seed(initialize: Function, splitter: Any, *args: Any, **kwargs: Any) -> None:
        if not kwargs.get("shuffle") and kwargs.pop("random_state", None) is not None:
            note(_IDIOM)
        initialize(splitter, *args, **kwargs)
        if type(splitter) is selection.StratifiedKFold and had(behaviours.NEIGHBOURS_OF_2019):
            note(_IDIOM)
            _deal_class_by_class(splitter)

    for cls in (selection.KFold, selection.StratifiedKFold):
        for_old_code(cls, "__init__")(with_idle_seed)
    for cls in (selection.GridSearchCV, selection.RandomizedSearchCV):
        add_members(cls, _IDIOM, grid_scores_=property(_grid_scores))


def restore_counted_folds(splitters: ModuleType) -> None:
    """All that takes `cv=3` makes its splitter here, on behalf of its caller."""

    @around(splitters, "check_cv")
    def dealt_as_before(check: Function, cv: Any = 5, *args: Any, **kwargs: Any) -> Any:
        splitter = check(cv, *args, **kwargs)
        is_made = splitter is not cv and type(splitter) is splitters.StratifiedKFold
        if is_made and had(behaviours.NEIGHBOURS_OF_2019) and grant(_IDIOM, _ON_BEHALF):
            _deal_class_by_class(splitter)
        return splitter


def Imputer(missing_values: Any = "NaN", strategy: str = "mean", axis: int = 0, **options: Any) -> Any:
    from sklearn.impute import SimpleImputer

    if axis != 0:
        raise ValueError("Imputer(axis=1) is gone. Transpose the data, and use sklearn.impute.SimpleImputer.")
    missing = np.nan if missing_values == "NaN" else missing_values
    return SimpleImputer(missing_values=missing, strategy=strategy, copy=options.get("copy", True))


def jaccard_similarity_score(
    y_true: Any, y_pred: Any, normalize: bool = True, sample_weight: Any = None
) -> Any:
    from sklearn import metrics

    if np.ndim(y_true) < 2 or np.shape(y_true)[1] == 1:
        return metrics.accuracy_score(y_true, y_pred, normalize=normalize, sample_weight=sample_weight)
    mean = metrics.jaccard_score(
        y_true, y_pred, average="samples", sample_weight=sample_weight, zero_division=1
    )
    return mean if normalize else mean * (len(y_true) if sample_weight is None else np.sum(sample_weight))


def linear_assignment(X: Any) -> np.ndarray:
    from scipy.optimize import linear_sum_assignment

    return np.column_stack(linear_sum_assignment(X))


def restore_metrics(metrics: ModuleType) -> None:
    @replace_function(metrics, "mean_squared_error")
    def with_root(todays: Function, *args: Any, squared: bool = True, **kwargs: Any) -> Any:
        if squared:
            return todays(*args, **kwargs)
        note(_IDIOM)
        return metrics.root_mean_squared_error(*args, **kwargs)


def restore_feature_names(base: ModuleType) -> None:
    def names(estimator: Any) -> Function:
        todays = estimator.get_feature_names_out  # an estimator that lacks it lacked the old one too
        return lambda *args, **kwargs: todays(*args, **kwargs).tolist()

    add_members(base.BaseEstimator, _IDIOM, get_feature_names=property(names))


def tag_wrappers(wrappers: ModuleType) -> None:
    """Today's scikit-learn asks the old Keras's wrappers what the kept ones answer."""
    from ...kept.scikit_learn import BaseWrapper

    for name in ("__sklearn_tags__", "__sklearn_is_fitted__"):
        setattr(wrappers.BaseWrapper, name, getattr(BaseWrapper, name))


def __getattr__(name: str) -> Any:
    if name in ("GridSearchCV", "RandomizedSearchCV"):
        return getattr(_selection(), name)
    raise AttributeError(name)
