"""TensorFlow's own names."""

import ast
import functools

from ....old_apis.early import known_part
from ....old_apis.keras_names import keras_name
from ....old_apis.recorded import TENSORFLOW, TF_KERAS, Signature, below, join
from ....old_apis.renames import TENSORFLOW_KEYWORDS
from ....old_apis.tensorflow_names import (
    COMPAT_V1,
    DATASET_SOURCES,
    ITERATOR_MAKERS,
    SAME_RESULT,
    V1_ITERATORS,
)
from ...editing.relocation import Move, relocate
from .. import Call, Findings, Fix, Phase, Script, behaviours, idioms, rule

_NOT_RECORDED = (
    "compat",
    "contrib",
    "core",
    "estimator",
    "examples",
    "experimental",
    "python",
    "raw_ops",
    "tools",
)
_SEED_SETTERS = ("set_random_seed", "random.set_random_seed")


def _path(dotted: str) -> str | None:
    path = below(dotted, "tensorflow")
    return None if not path or path.partition(".")[0] in _NOT_RECORDED or keras_name(dotted) else path


@rule("compat", Phase.NAMES)
def moves(script: Script) -> Findings:
    switches = {
        call.node.func for call in script.calls("tensorflow.enable_eager_execution") if not call.arguments
    }
    return relocate(
        script, functools.partial(_move, is_tf1=script.had(behaviours.TENSORFLOW_1)), skipped=switches
    )


def _move(dotted: str, is_tf1: bool) -> Move | None:
    path = _path(dotted)
    # TensorFlow 2 has `tf.losses`, `tf.metrics` and `tf.initializers` too, but they are Keras's.
    if not path or TENSORFLOW.offers(path) or (not is_tf1 and TF_KERAS.offers(path)):
        return None
    if not TENSORFLOW.offers(f"compat.v1.{path}"):
        is_gone = is_tf1 and not known_part(path)  # another rule moves the early names
        message = f"`tf.{path}` is gone: replace it, or stay on `run`"
        return Move(None, idioms.REMOVED_API, message) if is_gone else None
    exported, attributes = TENSORFLOW.split(f"compat.v1.{path}")
    successor = "random.set_seed" if path in _SEED_SETTERS else TENSORFLOW.first_name(exported)
    if successor.startswith("compat.") or "experimental" in successor:
        successor = exported
    message = f"`tf.{exported.removeprefix('compat.v1.')}` is now `tf.{successor}`"
    return Move(join("tensorflow", successor, attributes), idioms.TF1_NAMES, message, keeps_import=False)


@rule("compat", keeps=behaviours.TENSORFLOW_1)
def changed_meanings(script: Script) -> Findings:
    """Names that both versions have, for different things."""
    iterates_as_v1 = script.attributes(*V1_ITERATORS) or script.mentions(*ITERATOR_MAKERS)
    for reference in script.references:
        path = _path(reference.dotted)
        name, _ = TENSORFLOW.split(path or "")
        old, new = TENSORFLOW.signature(f"compat.v1.{name}"), TENSORFLOW.signature(name)
        if not path or not old or not new or (name == "data.Dataset" and not iterates_as_v1):
            continue
        call = script.call_of(reference, old)
        selects_rows = name == "where" and call and len(call.arguments) > 1
        lacks_iterators = iterates_as_v1 and DATASET_SOURCES.fullmatch(name)
        if (old == new and not selects_rows and not lacks_iterators) or (call and _is_v2_call(call, new)):
            continue
        if SAME_RESULT.fullmatch(name) and (not call or _reaches_the_same(call, new)):
            yield from _renamed_keywords(script, call, new) if call else ()
        else:
            message = f"`tf.{path}` has other arguments or results now: the old one is `tf.compat.v1.{path}`"
            fix = Fix(script).respell(reference, join(COMPAT_V1, path))
            yield fix.finding(idioms.TF1_MEANINGS, reference.node, message)


def _is_v2_call(call: Call, new: Signature) -> bool:
    return any(
        found.name and found.name not in call.signature and found.name in new for found in call.arguments
    )


def _reaches_the_same(call: Call, new: Signature) -> bool:
    count = len(call.node.args)
    keywords = [TENSORFLOW_KEYWORDS.get(keyword.arg or "", keyword.arg) for keyword in call.node.keywords]
    # The first parameter was often renamed, but it is the input in both.
    return call.signature.positional[1:count] == new.positional[1:count] and all(
        keyword and keyword in new for keyword in keywords
    )


def _renamed_keywords(script: Script, call: Call, new: Signature) -> Findings:
    for argument in call.arguments:
        if not argument.is_positional and argument.name in TENSORFLOW_KEYWORDS and argument.name not in new:
            keyword = TENSORFLOW_KEYWORDS[argument.name]
            fix = Fix(script).change(call, argument, keyword)
            yield fix.finding(
                idioms.RENAMED_KEYWORDS, argument.value, f"`{argument.name}=` is now `{keyword}=`"
            )


@rule("eager", keeps=behaviours.KERAS_2)
def dimension_values(script: Script) -> Findings:
    for node in script.attributes("value", use=ast.Load):
        if _is_dimension(script, node.value):
            fix = Fix(script).replace(node, script.source(node.value))
            yield fix.finding(idioms.DIMENSION_VALUE, node, "a dimension is now an integer, without `.value`")


def _is_dimension(script: Script, node: ast.expr) -> bool:
    value = script.values.evident(node)
    shapes = [value.value] if isinstance(value, ast.Subscript) else script.values.loops_over(node)
    for shape in shapes:
        match script.values.evident(shape):
            case ast.Attribute(attr="shape") | ast.Call(func=ast.Attribute(attr="get_shape")):
                return True
            case ast.Name(id="input_shape"):
                return True
    return False
