"""Which Keras a script imports, and where that Keras keeps each name."""

import functools

from ....old_apis.defaults import STANDALONE_OPTIMIZERS
from ....old_apis.keras_names import (
    IN_COMPAT_V1,
    IN_TENSORFLOW,
    PRIVATE,
    STANDALONE,
    TF_KERAS_PACKAGE,
    KerasName,
    keras_name,
)
from ....old_apis.recorded import KERAS_3, KERAS_3_IN_TF, TF_KERAS, below, join
from ....old_apis.removals import INTERNAL_MODULES, KERAS_ADVICE, SESSION_FUNCTIONS
from ....old_apis.renames import KEPT, KEPT_FOR_TF_KERAS, RENAMED_IN_KERAS_3
from ....old_apis.tensorflow_names import LEGACY_KERAS_VARIABLE
from ...editing.relocation import Move, relocate
from .. import Findings, Phase, Script, behaviours, idioms, report, rule
from .backend_math import left_the_backend

_WITH_RULES_OF_THEIR_OWN = (
    *("backend.image_dim_ordering", "backend.set_image_dim_ordering"),
    *("layers.CuDNNLSTM", "layers.CuDNNGRU"),
)
_WITH_RULES_FOR_KERAS_3 = ("layers.ThresholdedReLU", "backend.in_train_phase")


@rule("compat", Phase.KERAS_IMPORTS)
def to_tf_keras(script: Script) -> Findings:
    has_chosen = any(text == LEGACY_KERAS_VARIABLE for _, text in script.strings())
    called = {call.node.func for call in script.calls(*_WITH_RULES_OF_THEIR_OWN)}
    called_modules = [
        call.node.func
        for call in script.calls()
        if call.reference and call.reference.keras and TF_KERAS.is_module(call.reference.keras.public or "_")
    ]
    for node in called_modules:
        message = "this was a function in Keras 1 only: use `add`, `concatenate` or their kin"
        yield report(idioms.REMOVED_API, node, message)
    mover = functools.partial(_to_tf_keras, script, keeps_tf_keras=has_chosen)
    yield from relocate(script, mover, skipped=called, stuck=set(called_modules))


def _to_tf_keras(script: Script, dotted: str, keeps_tf_keras: bool) -> Move | None:
    keras, is_old = keras_name(dotted), script.had(behaviours.KERAS_2)
    if not keras or (keeps_tf_keras and keras.package in (IN_TENSORFLOW, IN_COMPAT_V1)):
        return None
    if keras.name in SESSION_FUNCTIONS:
        target = join(IN_COMPAT_V1, keras.name)
        message = f"`{keras.name}` is now `tf.compat.v1.keras.{keras.name}`"
        return (
            None if dotted == target else Move(target, idioms.BACKEND_FUNCTIONS, message, keeps_import=False)
        )
    if (wrapper := below(keras.written, "wrappers.scikit_learn")) is not None:
        return Move(
            join(KEPT, "scikit_learn", wrapper),
            idioms.KERAS_MODULE_PATHS,
            "Keras no longer has these wrappers",
        )
    if keras.leaked:
        return Move(keras.leaked, idioms.KERAS_MODULE_PATHS, f"Keras no longer passes `{keras.leaked}` on")
    if keras.public is None:
        is_known_to_be_gone = keras.is_old or keras.package == PRIVATE or is_old
        return _gone(keras) if is_known_to_be_gone and not KERAS_3.offers(keras.written) else None
    if not is_old:
        return None
    path = keras.public
    was_legacy = keras.package != TF_KERAS_PACKAGE and script.had(behaviours.LEGACY_OPTIMIZERS)
    if was_legacy and keras.name.removeprefix("optimizers.") in STANDALONE_OPTIMIZERS:
        path = keras.name.replace("optimizers.", "optimizers.legacy.")
    target = join(TF_KERAS_PACKAGE, path)
    return None if target == dotted else _moved(keras, dotted, target)


def _gone(keras: KerasName) -> Move:
    advice = next((text for name, text in KERAS_ADVICE.items() if below(keras.name, name) is not None), None)
    idiom = idioms.KERAS_INTERNALS if keras.written.startswith(INTERNAL_MODULES) else keras.removal_idiom
    return Move(None, idiom, f"`keras.{keras.written}` is gone: {advice or 'replace it, or stay on `run`'}")


def _moved(keras: KerasName, dotted: str, target: str) -> Move:
    last, new_last = dotted.rpartition(".")[2], target.rpartition(".")[2]
    message = f"`{dotted}` is now `{target}`"
    if ".legacy." in target:
        idiom = idioms.OPTIMIZER_NAMES if last != new_last else idioms.LEGACY_OPTIMIZERS
        return Move(target, idiom, message)
    if keras.package == PRIVATE:
        return Move(target, idioms.PRIVATE_KERAS, message)
    if keras.public != keras.written:
        is_merged_module = TF_KERAS.is_module(keras.public or "") and last != new_last
        return Move(target, idioms.KERAS_MODULE_PATHS, message, keeps_import=not is_merged_module)
    package = "keras" if keras.package == STANDALONE else "tf.keras"
    return Move(target, idioms.STANDALONE_KERAS, f"`{package}` is Keras 3 today", once=True)


@rule("keras3", Phase.KERAS_IMPORTS)
def to_keras3(script: Script) -> Findings:
    is_old = script.had(behaviours.KERAS_2)
    called = {call.node.func for call in script.calls(*_WITH_RULES_FOR_KERAS_3) if is_old}
    return relocate(script, functools.partial(_to_keras3, is_old=is_old), skipped=called)


def _to_keras3(dotted: str, is_old: bool) -> Move | None:
    if is_old and (part := below(dotted, KEPT_FOR_TF_KERAS)) is not None:
        return Move(
            join(KEPT, part), idioms.KERAS3_NAMES, "these parts derive from Keras 2's classes", once=True
        )
    keras = keras_name(dotted)
    if not keras or keras.package == IN_COMPAT_V1 or keras.name in SESSION_FUNCTIONS:
        return None
    is_tf_keras = keras.package == TF_KERAS_PACKAGE
    written = keras.written if is_tf_keras and KERAS_3.offers(keras.written) else keras.public
    if written is None:
        return _gone(keras) if is_tf_keras else None  # `to_tf_keras` has reported it
    path = RENAMED_IN_KERAS_3.get(written, written.replace("optimizers.legacy", "optimizers"))
    found = next((name for name in (path, *TF_KERAS.all_names(path)) if KERAS_3.offers(name)), None)
    if found is not None:
        is_in_place = not is_tf_keras and (found == keras.written or keras.public != keras.written)
        if is_in_place or not is_old:
            return None
        is_merged = TF_KERAS.is_module(written) and found != written and not written.endswith("legacy")
        message = "`tf_keras` is Keras 2" if is_tf_keras else f"`{written}` is `{found}` in Keras 3"
        return Move(join(STANDALONE, found), idioms.KERAS3_NAMES, message, not is_merged, once=is_tf_keras)
    if KERAS_3_IN_TF.offers(path):
        if keras.package == IN_TENSORFLOW or (is_tf_keras and not is_old):
            return None
        if name := below(path, "backend"):
            return Move(join(IN_TENSORFLOW, path), idioms.BACKEND_MATH, left_the_backend(name))
        message = f"Keras 3 keeps `{path}` under `tf.keras` only"
        return Move(join(IN_TENSORFLOW, path), idioms.KERAS3_NAMES, message)
    return Move(None, idioms.KERAS3_NAMES, f"Keras 3 has no `{written}`: replace it, or stay at `eager`")
