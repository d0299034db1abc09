"""`--drop PART`: Keras's own in place of a kept part, whatever that changes."""

import ast
import re
from collections.abc import Collection, Iterator

from ...errors import BadInputError
from ...old_apis import idioms
from ...old_apis.recorded import Signature
from ...sources.references import Reference
from ..editing.findings import Finding, Fix, report
from ..source.calls import Call
from ..source.script import Script
from .copying.definitions import definition_at
from .copying.sources import parts
from .stock_callback import OUR_CALLBACK

# Where that is not the class that the part derives from and is named after.
_TODAYS = {
    "hard_sigmoid": "keras.activations.hard_sigmoid",
    "binary_crossentropy": "keras.losses.binary_crossentropy",
    "offset_binary_crossentropy": "keras.losses.binary_crossentropy",
    "categorical_crossentropy": "keras.losses.categorical_crossentropy",
    "sparse_categorical_crossentropy": "keras.losses.sparse_categorical_crossentropy",
    "rounded_accuracy": "keras.metrics.binary_accuracy",
    "CuDNNGRU": "keras.layers.GRU",
    "CuDNNLSTM": "keras.layers.LSTM",
    "load_model": "keras.models.load_model",
    "save_model": "keras.models.save_model",
    "Functional": "keras.Model",
    "ImageDataGenerator": "tensorflow.keras.preprocessing.image.ImageDataGenerator",
}
# Their first argument takes their place.
_WRAPPERS = (
    *("endless", "in_turns", "column_targets", "weighted_by_batch", "weigh_batches"),
    *("SummedOverBatch", "MeanOfAllSteps"),
)
_METHODS = ("predict", "fit", "save_weights", "load_weights")


def _definition(part: str) -> ast.FunctionDef | ast.ClassDef:
    found = definition_at(parts()[part]).snippet.tree.body[0]
    assert isinstance(found, ast.FunctionDef | ast.ClassDef)
    return found


def _todays(part: str) -> str | None:
    bases = map(ast.unparse, getattr(_definition(part), "bases", ()))
    namesakes = (base for base in bases if base.startswith("keras.") and base.endswith(f".{part}"))
    return _TODAYS.get(part) or next(namesakes, None)


def _advice(part: str) -> str:
    found = re.search(r"To\s+drop\s+it.*?(\n\n|$)", ast.get_docstring(_definition(part)) or "", re.DOTALL)
    return " ".join(found[0].split()) if found else ""


def check_names(names: Collection[str]) -> None:
    for name in (name for name in names if name != OUR_CALLBACK):
        if name not in parts():
            known = ", ".join(sorted([*parts(), OUR_CALLBACK], key=str.lower))
            raise BadInputError(f"--drop needs the name of a part; got {name!r}. There are: {known}")
        if name not in (*_WRAPPERS, *_METHODS, "Merge") and not _todays(name):
            raise BadInputError(f"`{name}` can only be dropped by hand. {_advice(name)}")


def remark_on(part: str) -> str:
    """A short run often misses what a part is kept for."""
    kept_for = (ast.get_docstring(_definition(part)) or "").partition("\n")[0]
    return f"Dropped `{part}`: {kept_for} A run can agree and yet not have met the difference."


def dropped(script: Script, uses: dict[Reference, str]) -> Iterator[Finding]:
    """`uses` has the part that each reference names."""
    for reference, part in uses.items():
        call = script.call_of(reference, _signature(part))
        if fix := _without(script, reference, call, part):
            yield fix.finding(idioms.NOT_NATIVE, reference.node, f"`{part}` is dropped")
        else:
            message = f"this `{part}` can only be dropped by hand. {_advice(part)}"
            yield report(idioms.NOT_NATIVE, reference.node, message)


def _parameters(part: str) -> ast.arguments | None:
    found = _definition(part)
    members = found.body if isinstance(found, ast.ClassDef) else [found]
    own = (each for each in members if isinstance(each, ast.FunctionDef) and each.name in (part, "__init__"))
    return next((each.args for each in own), None)


def _signature(part: str) -> Signature:
    parameters = _parameters(part)
    names = [each.arg for each in parameters.args if each.arg != "self"] if parameters else []
    return Signature.parse(" ".join(names))


def _without(script: Script, reference: Reference, call: Call | None, part: str) -> Fix | None:
    fix = Fix(script)
    if todays := _todays(part):
        fix.replace(reference.node, fix.spell(todays, reference.node))
        return _without_own_arguments(fix, call, part) if call else fix
    if not call or not call.arguments or (first := call.arguments[0]).index or not first.is_positional:
        return None
    if part in _METHODS:
        fix.replace(reference.node, f"{script.operand(first.value)}.{part}").remove(call, first)
        return fix.default(call, {"verbose": 0}) if part == "predict" else fix
    if part == "Merge":
        mode = script.values.constant(first.value)
        if not isinstance(mode, str):
            return None
        layer = fix.spell(f"keras.layers.{mode.title()}", reference.node)
        return fix.replace(reference.node, layer).remove(call, first)
    is_plain = not call.is_opaque and not call.get("class_weight")
    return fix.replace(call.node, script.operand(first.value)) if is_plain else None


def _without_own_arguments(fix: Fix, call: Call, part: str) -> Fix | None:
    """Keras 3 would take `decay=` and ignore it, so that becomes a schedule."""
    parameters = _parameters(part)
    own = {each.arg for each in parameters.kwonlyargs} if parameters else set()
    is_optimizer = "optimizers" in (_todays(part) or "")
    if is_optimizer and call.is_opaque:
        return None
    if is_optimizer and (decay := fix.script.given(call, "decay", unless=0)):
        rate = call.get("learning_rate") or next(
            (each for each in call.arguments if each.is_positional), None
        )
        if not rate:
            return None
        fix.enclose(
            rate.value, "keras.optimizers.schedules.InverseTimeDecay", f", 1, {fix.script.source(decay)}"
        )
    for argument in call.arguments:
        if argument.name in own or (is_optimizer and argument.name in ("decay", "lazy", "as_in_keras_2_11")):
            fix.remove(call, argument)
    return fix
