"""Code that picks weights by their names."""

import ast

from ...source.models import unsliced
from .. import Findings, Script, behaviours, idioms, report, rule

_LISTS = {
    f"{kind}{things}" for kind in ("", "trainable_", "non_trainable_") for things in ("weights", "variables")
}
# What is left of a name in Keras 3.
_ROLES = (
    "kernel",
    "recurrent_kernel",
    "bias",
    "embeddings",
    "gamma",
    "beta",
    "moving_mean",
    "moving_variance",
)


def _is_a_weight(script: Script, node: ast.expr) -> bool:
    sources = (*script.values.loops_over(node), script.values.evident(node))
    lists = (each for source in map(unsliced, sources) for each in (source, *getattr(source, "args", ())))
    return any(getattr(script.values.evident(each), "attr", "") in _LISTS for each in lists)


def _is_harmless(script: Script, name: ast.Attribute) -> bool:
    """Whether it is only printed, or searched for what Keras 3 keeps."""
    match script.parent(name):
        case ast.Compare(left=word, ops=[ast.In() | ast.NotIn()]) if word is not name:
            return script.values.constant(word) in _ROLES
    return any(
        isinstance(node, ast.Call) and getattr(node.func, "id", "") == "print"
        for node in script.scopes.ancestors(name)
    )


@rule("keras3", keeps=behaviours.KERAS_2, imports_keras=True)
def weight_names(script: Script) -> Findings:
    for node in script.attributes("name"):
        if _is_a_weight(script, node.value) and not _is_harmless(script, node):
            message = "a weight's `name` was like 'dense/kernel:0', and in Keras 3 is 'kernel': use `path`"
            yield report(idioms.KERAS3_DEFAULTS, node, message)
