"""What the releases before TensorFlow 1.5 did otherwise than 1.15."""

import ast
from collections.abc import Iterator

from ....old_apis import early
from ....old_apis.recorded import Signature, below, join
from ....old_apis.tensorflow_names import v1_name
from ....sources.early_calls import has_ambiguous_order, has_early_order, has_float_default
from ...editing.relocation import Move, relocate
from .. import Call, Findings, Fix, Phase, Script, behaviours, idioms, report, rule


def _calls(script: Script) -> Iterator[tuple[str, Call]]:
    """A file that is migrated already spells these with `compat.v1`, if at all, and in the later order."""
    for call in script.calls("tensorflow."):
        yield below(call.name, "tensorflow") or "", call


@rule("compat", Phase.OLD_SPELLINGS)
def argument_orders(script: Script) -> Findings:
    is_early = script.had(behaviours.BEFORE_1_0)
    for path, call in _calls(script):
        is_shown = has_early_order(path, call.node) or path in early.RENAMED
        if path in early.CALLS and (is_shown or (is_early and not _is_ported(script, path, call))):
            yield from _named_arguments(script, path, call)
        elif has_ambiguous_order(path, call.node) and script.had(behaviours.TENSORFLOW_1):
            message = "0.12 took the logits first, and TensorFlow 2 takes the labels first: name the two"
            yield report(idioms.EARLY_NAMES, call.node, message)
        elif path in early.FILLING_INITIALIZERS and is_early and (call.node.args or call.get("shape")):
            fix = Fix(script).rename(call.node.func, early.FILLING_INITIALIZERS[path])
            yield fix.finding(idioms.EARLY_NAMES, call.node, f"`tf.{path}` no longer takes a shape")
        elif path == "reverse" and is_early and not call.get("axis"):
            message = "`tf.reverse` took a boolean for each axis: give the axes' numbers as `axis=`"
            yield report(idioms.EARLY_NAMES, call.node, message)


def _is_ported(script: Script, path: str, call: Call) -> bool:
    """Whether the first argument is evidently no axis."""
    if not (early.CALLS[path].starts_with_axis and call.node.args):
        return False
    first = script.values.evident(call.node.args[0])
    is_data = isinstance(first, ast.List | ast.Tuple | ast.ListComp) or script.name_of(first).startswith(
        "tensorflow."
    )
    return is_data or bool(call.get("axis")) or type(script.values.constant(call.node.args[-1])) is int


def _named_arguments(script: Script, path: str, found: Call) -> Findings:
    known = early.CALLS[path]
    call, fix = Call(found.node, Signature.parse(known.order), found.reference), Fix(script)
    message = f"`tf.{path}` had other parameters before TensorFlow 1.0: pass today's by name"
    if call.is_opaque:
        yield report(idioms.EARLY_NAMES, call.node, message)
        return
    if early.RENAMED.get(path, path) in early.CALLS:  # or a second run would take it for the old order
        fix.name_arguments(call, 0)
    for argument in call.arguments:
        if argument.name and not argument.is_positional and argument.name in known.renamed:
            fix.change(call, argument, keyword=known.renamed[argument.name])
    if fix.edits:
        yield fix.finding(idioms.EARLY_NAMES, call.node, message)


@rule("compat", Phase.OLD_SPELLINGS)
def renamed(script: Script) -> Findings:
    return relocate(script, _move)


def _move(dotted: str) -> Move | None:
    path = below(dotted, "tensorflow") or ""
    if (old := early.known_part(path)) is None:
        return None
    if old in early.REMOVED:
        return Move(None, idioms.EARLY_NAMES, f"`tf.{old}` is gone: {early.REMOVED[old]}")
    new = early.RENAMED[old]
    target = join("tensorflow", new, below(path, old) or "")
    return Move(target, idioms.EARLY_NAMES, f"`tf.{old}` became `tf.{new}`", keeps_import=False)


def _cell_class(call: Call) -> str:
    return early.member_of(early.CELL_MODULES, v1_name(call.name))


@rule("compat", Phase.OLD_SPELLINGS, keeps=behaviours.CELLS_WITH_INPUT_SIZE)
def input_sizes(script: Script) -> Findings:
    for _, call in _calls(script):
        if place := early.INPUT_SIZE_PLACES.get(_cell_class(call)):
            for argument in call.arguments:
                is_switch = type(script.values.constant(argument.value)) is bool
                is_there = argument.is_positional and argument.index == place and not is_switch
                if is_there or argument.name == "input_size":
                    message = f"`{call.short_name}` has lost its unused parameter `input_size`"
                    if is_there and len(call.node.args) > place + 1:
                        yield report(idioms.EARLY_NAMES, call.node, f"{message}: name the others")
                    else:
                        yield (
                            Fix(script).remove(call, argument).finding(idioms.EARLY_NAMES, call.node, message)
                        )


@rule("compat", keeps=behaviours.CELLS_BY_SCOPE)
def shared_cells(script: Script) -> Findings:
    message = "each use of this cell had weights of its own, and would now share them: make a cell for each"
    for _, call in _calls(script):
        if _cell_class(call) == "MultiRNNCell" and call.arguments:
            match script.values.evident(call.arguments[0].value):
                case ast.BinOp(op=ast.Mult()) | ast.ListComp(elt=ast.Name() | ast.Attribute()):
                    yield report(idioms.EARLY_VARIABLES, call.node, message)
                case ast.List(cells) if len(set(map(script.values.identity, cells))) < len(cells):
                    yield report(idioms.EARLY_VARIABLES, call.node, message)
    used = set()
    for _, call in _calls(script):
        count = 2 if "bidirectional" in call.short_name else call.short_name.endswith(("rnn", "rnn_decoder"))
        keywords = (each.value for each in call.node.keywords if str(each.arg).startswith("cell"))
        for cell in map(script.values.identity, (*call.node.args[:count], *keywords)):
            if cell in used and call.short_name != "rnn_decoder":
                yield report(idioms.EARLY_VARIABLES, call.node, message)
            used.add(cell)


@rule("compat", keeps=behaviours.BEFORE_1_0)
def default_initializer(script: Script) -> Findings:
    calls = [call for _, call in _calls(script)]
    scopes = [call for call in calls if call.short_name == "variable_scope" and call.get("initializer")]
    if any("uniform_unit_scaling" in script.source(scope.node) for scope in scopes):
        return
    blocks = {script.parent(script.parent(scope.node)) for scope in scopes}
    for call in calls:
        is_variable = call.short_name == "get_variable" and len(call.node.args) < 4
        has_one = call.get("initializer") or not blocks.isdisjoint(script.scopes.ancestors(call.node))
        if (is_variable or _cell_class(call) in early.INPUT_SIZE_PLACES) and not has_one:
            message = "with no initializer, this started from `uniform_unit_scaling_initializer`: give it"
            yield report(idioms.EARLY_VARIABLES, call.node, message)


@rule("compat", keeps=behaviours.ARGPARSE_FLAGS)
def argparse_flags(script: Script) -> Findings:
    for node in script.nodes(ast.Attribute):
        if node.attr == "_parse_flags":
            yield report(idioms.EARLY_FLAGS, node, "`_parse_flags` is gone: call `FLAGS(sys.argv)`")
    texts = [(node, node.attr) for node in script.nodes(ast.Attribute)]
    for place, text in (*texts, *script.strings()):
        if text == "__flags":
            yield report(
                idioms.EARLY_FLAGS, place, "`__flags` no longer holds values: call `flag_values_dict`"
            )
    defined = set()
    for path, call in _calls(script):
        if (name := early.member_of(early.FLAG_MODULES, path)).startswith("DEFINE_") and call.arguments:
            defined.add(script.values.constant(call.arguments[0].value))
            if name == "DEFINE_integer" and has_float_default(call.node, script.reference):
                yield report(
                    idioms.EARLY_FLAGS,
                    call.node,
                    "an integer flag no longer takes a float: give it a whole number, or use `DEFINE_float`",
                )
    for node in script.nodes(ast.Attribute) if defined else ():
        is_flag = isinstance(node.ctx, ast.Store) and ast.unparse(node.value).endswith("FLAGS")
        if is_flag and node.attr not in defined:
            yield report(
                idioms.EARLY_FLAGS,
                node,
                f"`{node.attr}` is no flag, so setting it now raises: define it first",
            )
