"""Flags, logging, files and losses of `tf.compat.v1`. They still work, so the earlier steps leave them."""

import ast
import re
from collections.abc import Iterator

from ...old_apis import idioms
from ...old_apis.recorded import below
from ...old_apis.tensorflow_names import COMPAT_V1
from ...sources.references import Reference
from ..editing.findings import Finding, Fix
from ..porting import translation
from ..source.script import Script

_WITHOUT_GRAPH = re.compile(
    r"(app|flags|logging|gfile)(\..+)?|losses\.(?!get_|add_).+|py_func|depth_to_space|space_to_depth"
)
_NAME_OR_ARGUMENT = re.compile(r"(?<![\w.])(tf|keras|kept|absl)\.(\w+(?:\.\w+)*)|\x01(\d+)\x01")


def respelt(script: Script) -> Iterator[Finding]:
    """Only the innermost uses, since an argument moves as text. Ask again until there are none."""
    uses = [
        found
        for found in script.references
        if _WITHOUT_GRAPH.fullmatch(below(found.dotted, COMPAT_V1) or "")
        and not found.head.endswith(".FLAGS")
    ]
    for reference in uses:
        call = None if ".FLAGS" in reference.dotted else script.call_of(reference)
        inside = set(ast.walk(call.node)) if call else set()
        # After `flags = tf.flags`, each use of `flags` goes first.
        waits = (
            other.node in inside or other.head == reference.dotted for other in uses if other is not reference
        )
        if not any(waits) and (fix := _today(script, reference, call.node if call else None)):
            yield fix.finding(idioms.NOT_NATIVE, reference.node, "")


def _today(script: Script, reference: Reference, call: ast.Call | None) -> Fix | None:
    old = reference.dotted.replace(COMPAT_V1, "tensorflow")
    values = [*call.args, *(keyword.value for keyword in call.keywords)] if call else []

    def argument(node: ast.expr) -> translation.Argument:
        token = f"\x01{values.index(node)}\x01"
        is_atom = script.operand(node) == script.source(node)
        return translation.Argument(token, token if is_atom else f"({token})", node, None)

    try:
        if call:
            keywords = {keyword.arg or "": argument(keyword.value) for keyword in call.keywords}
            today = translation.call_today(translation.Call(old, tuple(map(argument, call.args)), keywords))
        else:
            today = translation.Today(None, translation.name_today(old))
    except translation.UntranslatableError:
        return None  # it is then reported as a leftover
    fix = Fix(script)

    def spelt(found: re.Match[str]) -> str:
        return (
            script.source(values[int(found[3])]) if found[3] else _spelt(fix, found[1], found[2], reference)
        )

    code = _NAME_OR_ARGUMENT.sub(spelt, today.text or today.name or "")
    return None if today.made else fix.replace(call if call and today.text else reference.node, code)


def _spelt(fix: Fix, package: str, path: str, reference: Reference) -> str:
    if package == "kept":
        return fix.spell_kept(path)
    if package != "absl":
        return fix.spell(f"{'tensorflow' if package == 'tf' else package}.{path}", reference.node)
    statement = f"import absl.{path.partition('.')[0]}"
    if statement not in map(ast.unparse, fix.script.tree.body):
        fix.after_imports(statement)
    return f"absl.{path}"
