"""Layers whose defaults, names or behaviour changed."""

import ast
import re
from collections.abc import Mapping

from ....old_apis.defaults import (
    CHANGED_DEFAULTS,
    KERAS_2_3_RECURRENT_DEFAULTS,
    KERAS_2_DEFAULTS,
    RECURRENT_DEFAULTS,
)
from ....old_apis.idioms import Idiom
from ....old_apis.keras_names import STANDALONE
from ...editing.findings import with_defaults
from ...source.masks import RECURRENT, may_have_masks
from ...source.models import called_name
from ...source.values import within
from .. import Findings, Fix, Phase, Script, behaviours, idioms, kept, report, rule

_ONLY_LOOKING = ("isinstance", "issubclass", "print", "format", "str", "repr")
_AUTOMATIC_NAME = re.compile(r"(?:val_)?(([a-z][a-z\d_]*?)_\d+)(?:_[a-z_]+)?")


def _spell_defaults(script: Script, table: Mapping[str, Mapping[str, object]], idiom: Idiom) -> Findings:
    for call in script.calls(*table):
        given = {argument.name for argument in call.arguments}
        if "inner_activation" in given:
            given.add("recurrent_activation")
        missing = {key: value for key, value in table[call.name].items() if key not in given}
        yield from with_defaults(script, call, missing, idiom)


@rule("compat", keeps=behaviours.RESET_BEFORE)
def recurrent_defaults(script: Script) -> Findings:
    table = RECURRENT_DEFAULTS if script.had(behaviours.HARD_GATES) else KERAS_2_3_RECURRENT_DEFAULTS
    yield from _spell_defaults(script, table, idioms.RNN_DEFAULTS)
    for reference in script.references:
        if reference.name in table and not _is_accounted_for(script, reference.node):
            node, message = reference.node, f"`{reference.name}` had other default gates"
            # The later steps could not tell which layers must pass a mask on.
            if _is_a_choice(script, node) and not may_have_masks(script):
                values = table[reference.name].items()
                spelled = "".join(f", {name}={script.literal(value)}" for name, value in values)
                fix = Fix(script).enclose(node, "kept.with_defaults", spelled)
                yield fix.finding(idioms.RNN_DEFAULTS, node, message)
            else:
                yield report(idioms.RNN_DEFAULTS, node, f"{message}: pass them where it is called")


def _is_a_choice(script: Script, node: ast.expr) -> bool:
    """Whether the class is a value to be called later, in a script that uses no such value as a class."""
    as_classes = [base for definition in script.nodes(ast.ClassDef) for base in definition.bases]
    as_classes += [side for test in script.nodes(ast.Compare) for side in (test.left, *test.comparators)]
    for call in script.nodes(ast.Call):
        if called_name(call) in ("isinstance", "issubclass"):
            as_classes += call.args[1:]
    is_key = node in getattr(script.parent(node), "keys", ())
    return not is_key and not any(node in script.values.ingredients(each) for each in as_classes)


@rule("compat", keeps=behaviours.KERAS_OF_TENSORFLOW_1)
def chosen_by_name(script: Script) -> Findings:
    for node in script.nodes(ast.Call):
        if getattr(node.func, "id", "") == "getattr" and node.args:
            module = script.reference(node.args[0])
            if module and module.keras and module.name in ("layers", "optimizers"):
                message = (
                    f"old defaults cannot be kept for {module.name} that are looked up by name: "
                    "write a table of the classes, or pass the old defaults"
                )
                yield report(idioms.LAYER_DEFAULTS, node, message)


def _is_accounted_for(script: Script, node: ast.expr) -> bool:
    """Whether the class is called, tested or printed here, or given a name whose uses are references."""
    parent = script.parent(node)
    if isinstance(parent, ast.Assign):
        aliases = {reference.binding.node for reference in script.references if reference.binding}
        return aliases.issuperset(parent.targets)
    if isinstance(parent, ast.Call):
        return parent.func is node or called_name(parent) in (*_ONLY_LOOKING, "with_defaults")
    if isinstance(parent, ast.Tuple) and isinstance(test := script.parent(parent), ast.Call):
        return called_name(test) in _ONLY_LOOKING
    return isinstance(parent, ast.FormattedValue | ast.Compare)


@rule("compat")
def cudnn_layers(script: Script) -> Findings:
    """Today's `LSTM` and `GRU` have other weights, and an LSTM's one bias would move half as fast as two."""
    for call in script.stock_calls("layers.CuDNNLSTM", "layers.CuDNNGRU"):
        fix = Fix(script).name_arguments(call, kept=1).keep(call.node.func, call.short_name)
        yield fix.finding(idioms.REMOVED_API, call.node, f"`{call.short_name}` is gone from Keras")


@rule("compat", keeps=behaviours.KERAS_OF_TENSORFLOW_1)
def other_defaults(script: Script) -> Findings:
    yield from _spell_defaults(script, CHANGED_DEFAULTS, idioms.LAYER_DEFAULTS)


@rule("compat", keeps=behaviours.KERAS_OF_TENSORFLOW_1)
def numbering(script: Script) -> Findings:
    """Never rewritten: the layer may come from a saved model, which keeps its old names."""
    if STANDALONE not in script.keras_packages:
        return
    kinds = {"input", *(call.short_name.lower() for call in script.calls("layers."))}
    given = {
        script.values.constant(keyword.value)
        for keyword in script.nodes(ast.keyword)
        if keyword.arg == "name"
    }
    lookups = {value for call in script.method_calls("get_layer") for value in ast.walk(call.node)}
    for node, text in script.strings():
        match = _AUTOMATIC_NAME.fullmatch(text)
        if not match or match[1] in given:
            continue
        if match[2].replace("_", "") in kinds or (
            node in lookups and match[2] in ("dense", "conv2d", "lstm")
        ):
            message = f"the first is now `{match[2]}`, so `{match[1]}` is another layer: give it a `name=`"
            yield report(idioms.LAYER_NUMBERING, node, message)


@rule("compat", Phase.KEPT_PARTS, keeps=behaviours.STANDALONE_KERAS)
def bilinear_resizing(script: Script) -> Findings:
    message = "bilinear resizing now samples half a pixel further on"
    for call in script.stock_calls("layers.UpSampling2D", "backend.resize_images"):
        if not call.is_standalone or not script.given(call, "interpolation", unless="nearest"):
            continue
        if call.name.startswith("layers."):
            yield kept(script, call, idioms.BILINEAR_RESIZING, message)
        else:
            yield report(idioms.BILINEAR_RESIZING, call.node, f"{message}: use `tf.compat.v1.image.resize`")


@rule("compat", keeps=behaviours.BATCH_AXES_IN_DOT)
def dot(script: Script) -> Findings:
    for call in script.calls("layers.Dot", "layers.dot"):
        axes = call.value("axes")
        numbers = [script.values.constant(axis) for axis in getattr(axes, "elts", [axes])]
        is_affected = any(isinstance(number, int) and number > 2 for number in numbers)
        if is_affected and script.had(behaviours.BATCH_AXES_IN_DOT, call):
            yield report(
                idioms.BATCH_DOT,
                call.node,
                "above three axes, the result's shape changed: call `kept.batch_dot` in a `Lambda`",
            )


@rule("compat", keeps=behaviours.KERAS_OF_TENSORFLOW_1, until="eager")
def channels_first(script: Script) -> Findings:
    """tf-keras 2.22 takes the bias of any layer built on `K.bias_add` for that of an image."""
    settings = script.calls("backend.set_image_data_format", "backend.set_image_dim_ordering")
    values = {script.values.constant(argument.value) for call in settings for argument in call.arguments}
    if not values & {"channels_first", "th"}:
        return
    for reference in script.references:
        if reference.name in RECURRENT:
            message = "this fails if 'channels_first' is the default: give each layer its `data_format`"
            yield report(idioms.BACKEND_FUNCTIONS, reference.node, message)


@rule("keras3", keeps=behaviours.KERAS_2)
def hard_sigmoid(script: Script) -> Findings:
    message = "`hard_sigmoid` had a slope of 0.2, and has 1/6 in Keras 3"
    uses: list[ast.expr] = [
        found.node for found in script.references if found.name == "activations.hard_sigmoid"
    ]
    choices = (call for call in script.calls() if call.is_kept and call.short_name == "with_defaults")
    for call in (*script.calls("layers."), *choices):
        uses += [
            found.value for found in call.arguments if script.values.constant(found.value) == "hard_sigmoid"
        ]
        if call.name == "layers.ConvLSTM2D" and not call.get("recurrent_activation") and not call.is_opaque:
            fix = Fix(script)
            fix.add(call, "recurrent_activation", fix.spell_kept("hard_sigmoid"))
            yield fix.finding(idioms.HARD_SIGMOID, call.node, message)
    for node in uses:
        yield Fix(script).keep(node, "hard_sigmoid").finding(idioms.HARD_SIGMOID, node, message)


@rule("keras3", keeps=behaviours.KERAS_2)
def keras3_inputs(script: Script) -> Findings:
    yield from _spell_defaults(script, KERAS_2_DEFAULTS, idioms.KERAS3_DEFAULTS)
    for call in script.calls("layers.", "Input", "Model", "Sequential"):
        shape, length, name = call.value("shape"), call.get("input_length"), call.value("name")
        if call.name == "Input" and shape and isinstance(script.values.constant(shape), int):
            fix = Fix(script).wrap(shape, "(", ",)")
            yield fix.finding(idioms.KERAS3_ARGUMENTS, shape, "in Keras 3 a shape must be a tuple")
        if call.name == "layers.Embedding" and length and not call.get("input_shape"):
            fix = Fix(script).change(call, length, "input_shape", f"({script.source(length.value)},)")
            if getattr(script.parent(call.node), "func", None) is call.node:
                fix = Fix(script).remove(call, length)  # the tensor that it is applied to has the length
            message = "Keras 3 ignores `input_length=`, and leaves the model unbuilt"
            yield fix.finding(idioms.KERAS3_ARGUMENTS, length.value, message)
        if name and any("/" in str(text.value) for text in within(name, ast.Constant)):
            yield report(
                idioms.KERAS3_ARGUMENTS,
                name,
                "Keras 3 refuses a name with a slash: use an underscore, also where the name is looked up",
            )
