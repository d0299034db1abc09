"""The ops without state that a Keras script still takes from `tf.compat.v1`, as in a loss or a `Lambda`."""

import ast
import re

from ....old_apis.recorded import below
from ....old_apis.tensorflow_names import COMPAT_V1, GRAPH_SWITCHES, V1_ITERATORS
from ...porting import translation
from ...source.values import within
from .. import Findings, Fix, Phase, Script, behaviours, idioms, rule

_WITHOUT_STATE = re.compile(
    r"(math|linalg|image|random|nn)\.(?!\w*rnn)\w+|data\.\w*Dataset(\.\w+)?"
    r"|to_\w+|reduce_\w+|argm..|where|div|cond|while_loop|batch_gather|sparse_to_dense|multinomial"
)
_MODULE = re.compile(r"(?<![\w.])(tf|keras|kept)\.(\w+(?:\.\w+)*)")
_TOKEN = re.compile(r"\x01(\d+)\x01")


@rule("keras3", Phase.NAMES, keeps=behaviours.KERAS_2, imports_keras=True)
def todays_spellings(script: Script) -> Findings:
    if any(script.v1_calls(*GRAPH_SWITCHES)):
        return
    for call in script.calls(f"{COMPAT_V1}."):
        fix = Fix(script)
        if not (today := _today(fix, call.node)):
            continue
        fix.replace(*today)
        message = f"`tf.compat.v1.{_path(script, call.node)}` has an equal in today's TensorFlow"
        yield fix.finding(idioms.TF1_MEANINGS, call.node, message)


def _path(script: Script, call: ast.Call) -> str:
    path = below(script.name_of(call), COMPAT_V1) or ""
    is_iterated_as_v1 = path.startswith("data.") and script.mentions(*V1_ITERATORS)
    return path if _WITHOUT_STATE.fullmatch(path) and not is_iterated_as_v1 else ""


def _today(fix: Fix, call: ast.Call) -> tuple[ast.expr, str] | None:
    """The call or only its name, with the code that takes its place. None if it must stay."""
    script, values = fix.script, [*call.args, *(keyword.value for keyword in call.keywords)]
    if not (path := _path(script, call)) or not all(keyword.arg for keyword in call.keywords):
        return None

    def argument(node: ast.expr) -> translation.Argument:
        token, named = f"\x01{values.index(node)}\x01", script.reference(node)
        is_atom = script.operand(node) == script.source(node)
        dotted = named.dotted.replace(COMPAT_V1, "tensorflow") if named else None
        return translation.Argument(token, token if is_atom else f"({token})", node, dotted)

    keywords = {str(keyword.arg): argument(keyword.value) for keyword in call.keywords}
    try:
        today = translation.call_today(
            translation.Call(f"tensorflow.{path}", tuple(map(argument, call.args)), keywords)
        )
    except translation.UntranslatableError:
        return None  # it still works, and the step `native` lists it
    if today.made:
        return None
    code = _MODULE.sub(lambda found: _spelt(fix, found[1], found[2], call), today.text or today.name or "")
    code = _TOKEN.sub(lambda found: _source_today(fix, values[int(found[1])]), code)
    return (call if today.text else call.func), code


def _spelt(fix: Fix, module: str, path: str, place: ast.AST) -> str:
    if module == "tf":
        return fix.spell(f"tensorflow.{path}", place)
    return fix.spell_kept(path) if module == "kept" else fix.spell_keras(path, place)


def _source_today(fix: Fix, node: ast.expr) -> str:
    """An argument moves as text, so the ops inside it must be respelt on the way."""
    source = fix.script.source(node)
    for old, new in filter(None, (_today(fix, call) for call in within(node, ast.Call))):
        source = source.replace(fix.script.source(old), new)
    return source
