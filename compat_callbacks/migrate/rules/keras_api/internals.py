"""Keras's private members."""

import ast

from ....old_apis.removals import GONE_INTERNALS, GONE_INTERNALS_IN_KERAS_3
from ...source.models import methods_of
from ...source.tensors import listed_pairs
from ...source.values import is_self
from .. import Findings, Fix, Phase, Script, behaviours, idioms, report, rule


@rule("compat", keeps=behaviours.KERAS_OF_TENSORFLOW_1)
def members(script: Script) -> Findings:
    for node in script.attributes("_keras_shape", use=ast.Load) if script.keras_packages else ():
        fix = Fix(script).call_instead(node, "keras.backend.int_shape", script.source(node.value))
        yield fix.finding(idioms.BACKEND_FUNCTIONS, node, "`_keras_shape` is gone: it was `K.int_shape`")
    rewritten = {call.receiver for call, _ in listed_pairs(script)}
    for node in script.attributes(*GONE_INTERNALS) if script.is_standalone else ():
        if node in rewritten:
            continue
        # Old layers set the flags of the learning phase themselves, which does no harm.
        if isinstance(node.ctx, ast.Load) or ("learning_phase" not in node.attr and not is_self(node.value)):
            yield report(idioms.KERAS_INTERNALS, node, f"`{node.attr}` is gone: {GONE_INTERNALS[node.attr]}")


@rule("compat", Phase.OLD_SPELLINGS, keeps=behaviours.KERAS_OF_TENSORFLOW_1)
def merging_base(script: Script) -> Findings:
    """`Add` has nothing of its own but the method that the class replaces."""
    for definition, _ in methods_of(script.nodes(ast.ClassDef), "_merge_function"):
        for reference in filter(None, map(script.reference, definition.bases)):
            if reference.keras and reference.dotted.endswith("._Merge"):
                fix = Fix(script).respell(reference, f"{reference.keras.package}.layers.Add")
                yield fix.finding(
                    idioms.KERAS_INTERNALS, definition, "`_Merge` is gone: `Add` can be the base"
                )


@rule("compat", keeps=behaviours.KERAS_OF_TENSORFLOW_1)
def class_names(script: Script) -> Findings:
    for node in script.nodes(ast.Compare):
        match node:
            case ast.Compare(
                left=ast.Attribute(attr="__name__"),
                ops=[ast.Eq() | ast.NotEq() as operator],
                comparators=[ast.Constant(value="Model")],
            ):
                test = "in" if isinstance(operator, ast.Eq) else "not in"
                fix = Fix(script).replace(
                    node, f"{script.source(node.left)} {test} {script.literal(('Model', 'Functional'))}"
                )
                yield fix.finding(
                    idioms.EDITED_LAYERS, node, "the class of `Model(inputs, outputs)` is now `Functional`"
                )


@rule("keras3", keeps=behaviours.KERAS_2, imports_keras=True)
def members_in_keras3(script: Script) -> Findings:
    for node in script.attributes(*GONE_INTERNALS_IN_KERAS_3, use=ast.Load):
        message = f"Keras 3 has no `{node.attr}`: {GONE_INTERNALS_IN_KERAS_3[node.attr]}"
        yield report(idioms.KERAS_INTERNALS, node, message)
