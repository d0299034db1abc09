"""Telling what a script was written for.

`import keras` and `tf.keras` look the same in every era, so old defaults are spelled out only where
something shows that the script is old.
"""

import ast
import enum
import re
from collections.abc import Iterator, Set

from ...old_apis.keras_names import (
    IN_COMPAT_V1,
    IN_TENSORFLOW,
    PRIVATE,
    STANDALONE,
    TF_KERAS_PACKAGE,
    KerasName,
    keras_name,
)
from ...old_apis.keywords import KERAS1_KEYWORDS
from ...old_apis.recorded import KERAS_3, KERAS_3_IN_TF, TENSORFLOW, TF_KERAS, below
from ...old_apis.tensorflow_names import GRAPH_SWITCHES, LEGACY_KERAS_VARIABLE, v1_name
from .marks import KERAS3_MARK
from .script import Age, Era, Script

_OLD_METHODS = ("fit_generator", "evaluate_generator", "predict_generator", "predict_classes")
_OLD_KEYWORDS = ("lr", "decay", "period", "write_grads", "embeddings_data", "batch_input_shape")
_OLD_NUMPY = ("numpy.int", "numpy.float", "numpy.object", "numpy.str", "numpy.asscalar")


class Sign(enum.Enum):
    KERAS_3 = enum.auto()  # runs on nothing else
    TF_KERAS = enum.auto()  # has chosen today's Keras 2
    TF1 = enum.auto()  # fails on every TensorFlow 2
    TF2 = enum.auto()  # fails on TensorFlow 1, or had little use there
    KERAS_2 = enum.auto()  # fails on Keras 3
    KERAS_2_3 = enum.auto()  # standalone Keras had it from 2.3 on
    STANDALONE = enum.auto()
    RECENT_HABIT = enum.auto()
    PYTHON_2_HABIT = enum.auto()
    GRAPH_MODE = enum.auto()
    EAGER_MODE = enum.auto()
    # A pin outlives the migration, so it counts for less than what the code shows.
    PINNED_OLD = enum.auto()
    PINNED_KERAS_2_2 = enum.auto()
    PINNED_KERAS_2_3 = enum.auto()


CHOICES = {Sign.KERAS_3, Sign.TF_KERAS}


def age_of(own: Set[Sign], together: Set[Sign], of_unmoved: Set[Sign], assume_old: bool) -> Age:
    """`together` are the signs in its program, and `of_unmoved` those in files that chose no new Keras."""
    if own & {Sign.TF1, *CHOICES}:
        signs = own
    elif Sign.KERAS_2 in own or assume_old:  # neighbours that have been migrated say nothing of its age
        signs = of_unmoved
    else:
        signs = together
    era = _era(signs, assume_old or Sign.PINNED_OLD in signs)
    is_2_3 = era == "tf1" and Sign.PINNED_KERAS_2_2 not in signs
    is_2_3 &= bool(of_unmoved & {Sign.KERAS_2_3, Sign.PINNED_KERAS_2_3})
    is_eager = Sign.EAGER_MODE in together or (Sign.TF2 in signs and Sign.TF1 not in signs)
    graph_mode = (era == "tf1" and not is_eager) or (era != "modern" and Sign.GRAPH_MODE in together)
    may_be_2_3 = Sign.KERAS_2_3 in signs and not signs & {Sign.TF2, *CHOICES}
    was_left_behind = (
        Sign.TF_KERAS in signs and not own & {Sign.TF_KERAS, Sign.TF2} and Sign.KERAS_2 not in own
    )
    is_doubtful = era == "unknown" or (era == "keras2" and (may_be_2_3 or was_left_behind))
    standalone = is_2_3 or (era == "tf1" and graph_mode and Sign.STANDALONE in of_unmoved)
    return Age(era, graph_mode, is_2_3, standalone, is_doubtful)


def signs_of(age: Age) -> frozenset[Sign]:
    """The signs that a file of this age would have."""
    if age.keras_2_3:
        return frozenset({Sign.PINNED_KERAS_2_3, Sign.TF1 if age.graph_mode else Sign.TF2})
    if age.standalone:
        return frozenset({Sign.TF1, Sign.STANDALONE})
    if age.is_tf1:
        return frozenset({Sign.TF1} if age.graph_mode else {Sign.TF1, Sign.EAGER_MODE})
    return frozenset({Sign.TF2, Sign.GRAPH_MODE if age.graph_mode else Sign.KERAS_2})


def _era(signs: Set[Sign], assume_old: bool) -> Era:
    if Sign.KERAS_3 in signs:
        return "modern"
    if Sign.TF_KERAS in signs:
        return "keras2"
    if Sign.TF1 in signs or (Sign.PINNED_KERAS_2_3 in signs and Sign.GRAPH_MODE not in signs):
        return "tf1"
    if Sign.TF2 in signs or (Sign.KERAS_2_3 in signs and not assume_old):
        return "keras2" if signs & {Sign.KERAS_2, Sign.GRAPH_MODE} else "modern"
    if Sign.KERAS_2 in signs or assume_old:
        return "tf1"
    if Sign.GRAPH_MODE in signs:
        return "keras2"
    if Sign.RECENT_HABIT in signs:
        return "modern"
    return "tf1" if Sign.PYTHON_2_HABIT in signs else "unknown"


def signs_in(script: Script) -> set[Sign]:
    names = {dotted for _, _, dotted in script.imports()} | {found.dotted for found in script.references}
    signs = {sign for dotted in names for sign in _name_signs(dotted)}
    signs.update(_call_signs(script), _string_signs(script))
    for statement, _, _ in script.imports():
        if re.search(rf"{KERAS3_MARK}\s*$", script.lines[(statement.end_lineno or 1) - 1]):
            signs.add(Sign.KERAS_3)
    return signs


def _name_signs(dotted: str) -> Iterator[Sign]:
    if keras := keras_name(dotted):
        yield from _keras_signs(keras)
    elif path := below(dotted, "tensorflow"):
        yield from _tensorflow_signs(dotted, path)
    elif dotted in _OLD_NUMPY:
        yield Sign.KERAS_2
    elif dotted.startswith("__future__.") and not dotted.endswith("annotations"):
        yield Sign.PYTHON_2_HABIT
    elif dotted.startswith("compat_callbacks.kept.tf_keras"):
        yield Sign.TF_KERAS
    elif dotted.startswith(("compat_callbacks.TensorBoard", "compat_callbacks.kept")):
        yield Sign.RECENT_HABIT


def _keras_signs(keras: KerasName) -> Iterator[Sign]:
    if keras.package == TF_KERAS_PACKAGE:
        yield Sign.TF_KERAS
        return
    if keras.package == STANDALONE:
        yield Sign.STANDALONE
    if keras.package == IN_COMPAT_V1:
        yield Sign.TF1
    if keras.is_keras3_only:
        yield Sign.KERAS_3
    elif not keras.is_old and TF_KERAS.offers(keras.written):
        yield Sign.TF2
    still_there = KERAS_3.offers(keras.written) or (
        keras.package == IN_TENSORFLOW and KERAS_3_IN_TF.offers(keras.written)
    )
    is_known = keras.is_old or keras.public is not None
    if keras.package == PRIVATE or "optimizers.legacy" in keras.written or (is_known and not still_there):
        yield Sign.KERAS_2


def _tensorflow_signs(dotted: str, path: str) -> Iterator[Sign]:
    name = v1_name(dotted)
    if name in GRAPH_SWITCHES:
        yield Sign.GRAPH_MODE
    if name.endswith("enable_eager_execution"):
        yield Sign.EAGER_MODE
    if path.startswith("compat"):
        yield Sign.RECENT_HABIT
    elif path.startswith(("contrib", "examples")):
        yield Sign.TF1
    elif not TF_KERAS.offers(path):
        in_v1, in_v2 = TENSORFLOW.offers("compat.v1." + path), TENSORFLOW.offers(path)
        if in_v1 != in_v2:
            yield Sign.TF1 if in_v1 else Sign.TF2
        elif path in ("function", "GradientTape"):
            yield Sign.TF2


def _call_signs(script: Script) -> Iterator[Sign]:
    for call in script.calls():
        if not (call.reference and call.reference.keras):
            continue
        keywords = {keyword.arg for keyword in call.node.keywords}
        if keywords & {*_OLD_KEYWORDS, *KERAS1_KEYWORDS.get(call.short_name, ())}:
            yield Sign.KERAS_2
        if "learning_rate" in keywords and call.name.startswith("optimizers."):
            yield Sign.KERAS_2_3 if call.is_standalone else Sign.RECENT_HABIT
        if "negative_slope" in keywords and call.name == "layers.LeakyReLU":
            yield Sign.KERAS_3
        if call.name == "Input" and _opens_a_sequential(script, call.node):
            yield Sign.RECENT_HABIT
    if any(node.attr in _OLD_METHODS for node in script.nodes(ast.Attribute)):
        yield Sign.KERAS_2
    if any(
        keyword.arg == "nb_epoch" for call in script.method_calls("fit") for keyword in call.node.keywords
    ):
        yield Sign.KERAS_2


def _opens_a_sequential(script: Script, node: ast.Call) -> bool:
    parent = script.parent(node)
    if isinstance(parent, ast.List):
        return script.name_of(script.parent(parent)) == "Sequential"
    return isinstance(parent, ast.Call) and getattr(parent.func, "attr", "") == "add"


def _string_signs(script: Script) -> Iterator[Sign]:
    texts = {text for _, text in script.strings()}
    if LEGACY_KERAS_VARIABLE in texts:
        yield Sign.TF_KERAS
    if "val_accuracy" in texts and script.keras_packages:
        yield Sign.KERAS_2_3 if STANDALONE in script.keras_packages else Sign.TF2
    elif "val_acc" in texts and any(
        isinstance(node, ast.Constant) and node.value == "accuracy"
        for keyword in script.nodes(ast.keyword)
        if keyword.arg == "metrics"
        for node in ast.walk(keyword.value)
    ):
        yield Sign.KERAS_2
    if any(text.endswith((".keras", ".weights.h5")) for text in texts):
        yield Sign.RECENT_HABIT
