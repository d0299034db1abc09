"""What changed in TensorFlow's neighbours since 2017-2019. `run` restores each row, and `check` finds it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from . import idioms
from .idioms import Idiom

IDIOMS_BY_LIBRARY = {
    "numpy": idioms.NUMPY_ARRAYS,
    "scipy": idioms.SCIPY_REMOVALS,
    "h5py": idioms.H5PY_2,
    "PIL": idioms.PILLOW_CHANGES,
    "skimage": idioms.SCIKIT_IMAGE_CHANGES,
    "sklearn": idioms.SCIKIT_LEARN_CHANGES,
    "pandas": idioms.PANDAS_CHANGES,
}


def idiom_of(dotted: str) -> Idiom:
    return IDIOMS_BY_LIBRARY.get(dotted.partition(".")[0], idioms.PYTHON_ALIASES)


def _moved(old: str, new: str, names: str) -> dict[str, str]:
    """`names` has `name`, or `old_name:new_name`."""
    pairs = (name.partition(":") for name in names.split())
    return {f"{old}.{name}": f"{new}.{renamed or name}" for name, _, renamed in pairs}


def _merged(package: str, modules: str) -> dict[str, str]:
    return {f"{package}.{module}": package for module in modules.split()}


# The modules of each package that scikit-learn made private.
_PRIVATE_SINCE_0_22 = {
    "cluster": "affinity_propagation_ bicluster birch dbscan_ hierarchical k_means_ mean_shift_ spectral",
    "covariance": "elliptic_envelope empirical_covariance_ robust_covariance shrunk_covariance_",
    "cross_decomposition": "cca_ pls_",
    "datasets": "base samples_generator svmlight_format",
    "decomposition": "dict_learning factor_analysis fastica_ incremental_pca kernel_pca nmf online_lda pca "
    "sparse_pca truncated_svd",
    "ensemble": "bagging base forest gradient_boosting iforest voting weight_boosting",
    "feature_extraction": "dict_vectorizer hashing",
    "feature_selection": "from_model mutual_info_ rfe univariate_selection variance_threshold",
    "gaussian_process": "gpc gpr",
    "linear_model": "base bayes coordinate_descent huber least_angle logistic omp passive_aggressive "
    "perceptron ransac ridge stochastic_gradient theil_sen",
    "manifold": "isomap locally_linear mds spectral_embedding_ t_sne",
    "metrics": "classification ranking regression scorer",
    "metrics.cluster": "supervised unsupervised",
    "mixture": "bayesian_mixture gaussian_mixture",
    "neighbors": "ball_tree classification graph kd_tree kde lof nearest_centroid regression unsupervised",
    "neural_network": "multilayer_perceptron rbm",
    "preprocessing": "data imputation label",
    "semi_supervised": "label_propagation",
    "svm": "base classes",
    "tree": "export tree",
}

# Modules that are gone, with the one that has their contents. Old pickles name many of them.
FORMER_MODULES = {
    **_merged("scipy.ndimage", "filters fourier interpolation io measurements morphology"),
    "scipy.misc.pilutil": "scipy.misc",
    **_merged("scipy.sparse.linalg", "eigen.arpack eigen.arpack.arpack eigen.lobpcg dsolve.linsolve"),
    "scipy.sparse.linalg.isolve.iterative": "scipy.sparse.linalg",
    **_merged("numpy.linalg", "linalg"),
    **_merged("numpy.fft", "helper"),
    **dict.fromkeys(
        _merged(
            "numpy.lib",
            "arraypad arraysetops function_base histograms index_tricks nanfunctions polynomial shape_base "
            "twodim_base type_check ufunclike",
        ),
        "numpy",
    ),
    **_moved("skimage.morphology", "skimage.morphology", "selem:footprints grey:gray"),
    "sklearn.externals.joblib": "joblib",
    "sklearn.externals.six": "six",
    **dict.fromkeys(
        ("sklearn.cross_validation", "sklearn.grid_search", "sklearn.learning_curve"),
        "sklearn.model_selection",
    ),
    "sklearn.utils.linear_assignment_": "sklearn.utils",
    **{
        f"sklearn.{package}.{module}": f"sklearn.{package}"
        for package, modules in _PRIVATE_SINCE_0_22.items()
        for module in modules.split()
    },
    "sklearn.feature_extraction.stop_words": "sklearn.feature_extraction.text",
    "h5py.highlevel": "h5py",
}

# The same object under another name.
RENAMED = {
    "fractions.gcd": "math.gcd",
    **_moved("base64", "base64", "encodestring:encodebytes decodestring:decodebytes"),
    "numpy.RankWarning": "numpy.exceptions.RankWarning",
    "numpy.typeDict": "numpy.sctypeDict",
    **_moved("numpy.lib", "numpy", "pad"),
    **_moved("scipy", "numpy.random", "rand randn"),
    "scipy.misc.pade": "scipy.interpolate.pade",
    **_moved("scipy.misc", "scipy.special", "comb factorial factorial2 factorialk logsumexp"),
    **_moved(
        "scipy.integrate", "scipy.integrate", "trapz:trapezoid cumtrapz:cumulative_trapezoid simps:simpson"
    ),
    **_moved("scipy.linalg", "numpy", "kron tri tril triu"),
    "scipy.linalg.pinv2": "scipy.linalg.pinv",
    **_moved(
        "scipy.signal",
        "scipy.signal.windows",
        "barthann bartlett blackman blackmanharris bohman boxcar chebwin cosine exponential flattop gaussian"
        " general_gaussian hamming hann hanning:hann kaiser nuttall parzen triang tukey",
    ),
    **_moved("PIL.Image", "PIL.Image", "ANTIALIAS:LANCZOS CUBIC:BICUBIC LINEAR:BILINEAR"),
    **dict.fromkeys(("PIL.PILLOW_VERSION", "PIL.Image.PILLOW_VERSION"), "PIL.__version__"),
    **_moved("skimage.color", "skimage.color", "rgb2grey:rgb2gray grey2rgb:gray2rgb"),
    **_moved("skimage.feature", "skimage.feature", "greycomatrix:graycomatrix greycoprops:graycoprops"),
    **_moved("skimage.measure", "skimage.metrics", "compare_mse:mean_squared_error"),
    **_moved("skimage.measure", "skimage.metrics", "compare_psnr:peak_signal_noise_ratio"),
    **_moved("skimage.measure", "skimage.metrics", "compare_nrmse:normalized_root_mse"),
    "skimage.morphology.watershed": "skimage.segmentation.watershed",
    "skimage.transform.match_histograms": "skimage.exposure.match_histograms",
    "skimage.util.pad": "numpy.pad",
    **_moved(
        "sklearn.utils", "joblib", "Memory Parallel delayed cpu_count effective_n_jobs parallel_backend"
    ),
    **_moved("sklearn.covariance", "sklearn.covariance", "GraphLasso:GraphicalLasso"),
    "sklearn.metrics.calinski_harabaz_score": "sklearn.metrics.calinski_harabasz_score",
    "sklearn.neighbors.DistanceMetric": "sklearn.metrics.DistanceMetric",
    **_moved("pandas", "pandas", "Int64Index:Index Float64Index:Index"),
    "pandas.np": "numpy",
    "pandas.datetime": "datetime.datetime",
    "pandas.io.json.json_normalize": "pandas.json_normalize",
}

# All else that `scipy` offered at its top was NumPy's.
_SCIPYS_OWN = re.compile(
    r"_\w*|cluster|constants|datasets|differentiate|fft|fftpack|integrate|interpolate|io|linalg|misc|ndimage"
    r"|odr|optimize|signal|sparse|spatial|special|stats|test|version|show_config|LowLevelCallable"
)


def lent_by_numpy(dotted: str) -> str | None:
    """NumPy's own name for one such as `scipy.zeros`."""
    package, _, name = dotted.partition(".")
    is_lent = package == "scipy" and name.isidentifier() and not _SCIPYS_OWN.fullmatch(name)
    return f"numpy.{name}" if is_lent else None


# Until TensorBoard 2, `tensorboard.summary` had these from its `v1`.
TENSORBOARD_SUMMARIES = (
    *(
        f"{kind}{form}"
        for kind in ("audio", "custom_scalar", "histogram", "image", "pr_curve", "scalar", "text")
        for form in ("", "_pb")
    ),
    *("pr_curve_streaming_op", "pr_curve_raw_data_op", "pr_curve_raw_data_pb"),
)
# What tensorflow-hub had for graphs, and the release to install for it.
HUB_NAMES = re.compile(
    r"Module\w*|\w+_module(_\w+)?|\w+_column|add_signature|attach_\w+|LatestModuleExporter"
)
OLD_HUB = "tensorflow-hub==0.7.0"

_UNSCALED = ", which does not stretch other types to 0-255"
# Names with no equal today, and what to do. `run` has code of its own for each.
REMOVED = {
    "inspect.getargspec": "use `getfullargspec`",
    "inspect.ArgSpec": "use `FullArgSpec`",
    **dict.fromkeys(("scipy.misc.imread", "scipy.ndimage.imread"), "use Pillow's `Image.open`"),
    "scipy.misc.fromimage": "use `np.array`",
    "scipy.misc.bytescale": "scale the array yourself",
    "scipy.misc.toimage": f"use Pillow's `Image.fromarray`{_UNSCALED}",
    **{
        f"scipy.misc.im{name}": f"use Pillow's `Image.{name}`{_UNSCALED}"
        for name in ("save", "resize", "rotate", "filter")
    },
    "scipy.stats.itemfreq": "use `np.unique` with `return_counts`",
    "skimage.draw.circle": "use `disk((row, column), radius)`",
    "skimage.measure.compare_ssim": "use `metrics.structural_similarity`; for floats `data_range` was 2",
    **{
        f"sklearn.cross_validation.{name}": "use `model_selection`'s, and give the data to its `split`"
        for name in ("KFold", "StratifiedKFold", "ShuffleSplit", "StratifiedShuffleSplit", "LeaveOneOut")
    },
    **{
        f"sklearn.grid_search.{name}": "use `model_selection`'s, and `cv_results_` for `grid_scores_`"
        for name in ("GridSearchCV", "RandomizedSearchCV")
    },
    "sklearn.preprocessing.Imputer": "use `impute.SimpleImputer`",
    "sklearn.metrics.jaccard_similarity_score": "for labels it was `accuracy_score`",
    "sklearn.utils.linear_assignment_.linear_assignment": "stack what SciPy's `linear_sum_assignment` gives",
    "pandas.value_counts": "use the method of a `Series`",
}

_TEXT_BOX = "take the right and the bottom of `textbbox` or `getbbox`"
# Attributes that a library's objects have lost, and what to do.
REMOVED_MEMBERS = {
    "numpy": {"tostring": "use `tobytes`", "itemset": "assign to the element"},
    "h5py": {"value": "index the data set with `[()]`"},
    "PIL": {
        **dict.fromkeys(("textsize", "multiline_textsize", "getsize_multiline", "getsize"), _TEXT_BOX),
        "getoffset": "take the left and the top of `getbbox`",
    },
    "sklearn": {"get_feature_names": "use `get_feature_names_out`"},
    "threading": {"isAlive": "use `is_alive`"},
    "xml": {"getchildren": "use `list(element)`", "getiterator": "use `iter`"},
    "pandas": {
        **dict.fromkeys(("as_matrix", "get_values"), "use `to_numpy()`"),
        **dict.fromkeys(("get_value", "set_value"), "use `at`"),
        **dict.fromkeys(("clip_lower", "clip_upper"), "use `clip`"),
        "ix": "use `loc` for labels and `iloc` for positions",
        "append": "use `pd.concat`",
        "applymap": "use `map`",
        "iteritems": "use `items`",
        "from_items": "use `from_dict`",
        "mad": "take the mean of the absolute deviations",
    },
}


@dataclass(frozen=True)
class OldCall:
    order: str = ""  # of the old parameters; those after `*` must now be passed by keyword
    renamed: Mapping[str, str] = field(default_factory=dict)
    switches: Mapping[str, Mapping[Any, Mapping[str, Any]]] = field(default_factory=dict)  # by old value
    dropped: tuple[str, ...] = ()
    defaults: Mapping[str, Any] = field(default_factory=dict)  # up to 2019

    @property
    def names(self) -> list[str]:
        return self.order.replace("*", "").split()

    @property
    def positions_kept(self) -> int | None:
        return len(self.order.partition("*")[0].split()) if "*" in self.order else None

    @property
    def keywords(self) -> set[str]:
        return {*self.renamed, *self.switches, *self.dropped}


def _each(module: str, names: str, call: OldCall) -> dict[str, OldCall]:
    return {f"{module}.{name}": call for name in names.split()}


_CHANNELS: dict[str, dict[Any, dict[str, Any]]] = {
    "multichannel": {True: {"channel_axis": -1}, False: {"channel_axis": None}, None: {}}
}
_READING = OldCall(
    "filepath_or_buffer * sep",
    switches={
        "delim_whitespace": {True: {"sep": r"\s+"}, False: {}},
        "error_bad_lines": {True: {}, False: {"on_bad_lines": "warn"}},
    },
    dropped=("infer_datetime_format", "warn_bad_lines"),
)
_THREE_FOLDS = {"cv": 3}

# A class stands for its constructor.
CALLS = {
    "numpy.reshape": OldCall(renamed={"newshape": "shape"}),
    "numpy.unravel_index": OldCall(renamed={"dims": "shape"}),
    **_each("numpy", "histogram histogram2d", OldCall(renamed={"normed": "density"})),
    **_each("numpy", "percentile quantile nanpercentile", OldCall(renamed={"interpolation": "method"})),
    "scipy.stats.mode": OldCall(defaults={"keepdims": True}),
    "skimage.io.imread": OldCall(renamed={"as_grey": "as_gray", "flatten": "as_gray"}),
    "skimage.feature.hog": OldCall(renamed={"visualise": "visualize"}, switches=_CHANNELS),
    "skimage.filters.gaussian": OldCall(switches=_CHANNELS),
    **_each(
        "skimage.transform",
        "rescale pyramid_gaussian pyramid_reduce pyramid_expand",
        OldCall(switches=_CHANNELS),
    ),
    **_each("skimage.restoration", "denoise_bilateral denoise_tv_chambolle", OldCall(switches=_CHANNELS)),
    "skimage.metrics.structural_similarity": OldCall(switches=_CHANNELS),
    "skimage.filters.median": OldCall(renamed={"selem": "footprint"}),
    **_each(
        "skimage.morphology",
        "erosion dilation opening closing binary_erosion binary_dilation binary_opening binary_closing",
        OldCall(renamed={"selem": "footprint"}),
    ),
    "sklearn.utils.class_weight.compute_class_weight": OldCall("class_weight * classes y"),
    "sklearn.metrics.confusion_matrix": OldCall("y_true y_pred * labels sample_weight"),
    "sklearn.metrics.classification_report": OldCall(
        "y_true y_pred * labels target_names sample_weight digits"
    ),
    "sklearn.metrics.accuracy_score": OldCall("y_true y_pred * normalize sample_weight"),
    "sklearn.metrics.roc_curve": OldCall("y_true y_score * pos_label sample_weight"),
    "sklearn.metrics.fbeta_score": OldCall("y_true y_pred * beta labels pos_label average"),
    "sklearn.metrics.log_loss": OldCall(dropped=("eps",)),
    "sklearn.preprocessing.label_binarize": OldCall("y * classes neg_label pos_label"),
    "sklearn.preprocessing.OneHotEncoder": OldCall(renamed={"sparse": "sparse_output"}),
    "sklearn.manifold.TSNE": OldCall(renamed={"n_iter": "max_iter"}),
    "sklearn.cluster.KMeans": OldCall(dropped=("n_jobs", "precompute_distances"), defaults={"n_init": 10}),
    **_each("sklearn.svm", "SVC SVR", OldCall(defaults={"gamma": "auto"})),
    **_each(
        "sklearn.ensemble",
        "RandomForestClassifier RandomForestRegressor",
        OldCall("n_estimators", defaults={"n_estimators": 10}),
    ),
    **_each("sklearn.model_selection", "KFold StratifiedKFold", OldCall("n_splits * shuffle random_state")),
    **_each(
        "sklearn.model_selection",
        "cross_val_score cross_val_predict cross_validate",
        OldCall("estimator X y * groups", renamed={"fit_params": "params"}, defaults=_THREE_FOLDS),
    ),
    "sklearn.model_selection.GridSearchCV": OldCall(
        "estimator param_grid * scoring", dropped=("iid",), defaults=_THREE_FOLDS
    ),
    "sklearn.model_selection.RandomizedSearchCV": OldCall(
        "estimator param_distributions * n_iter scoring", dropped=("iid",), defaults=_THREE_FOLDS
    ),
    "pandas.concat": OldCall("objs * axis join"),
    "pandas.get_dummies": OldCall(defaults={"dtype": "uint8"}),
    **_each("pandas", "read_csv read_table", _READING),
    "pandas.read_excel": OldCall(renamed={"sheetname": "sheet_name"}),
    "pandas.DataFrame.drop": OldCall("labels * axis"),
    "pandas.DataFrame.dropna": OldCall("* axis how"),
    "pandas.DataFrame.any": OldCall("* axis"),
    "pandas.DataFrame.pivot": OldCall("* index columns values"),
    "pandas.DataFrame.sort_values": OldCall("by * axis ascending"),
    "pandas.DataFrame.to_csv": OldCall("path_or_buf * sep", renamed={"line_terminator": "lineterminator"}),
}
