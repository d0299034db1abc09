"""Plans a call of TensorFlow: a translated op, or a layer that is made once and called in each step."""

import ast
import re

from ....old_apis.recorded import TENSORFLOW
from ..reading.values import Stage
from ..translation import MADE, Argument, Call, UntranslatableError, call_today, parameters
from . import making
from .coding import Coder

_EFFECTS = ("assign", "scatter_", "metrics.")


def bound(name: str, call: ast.Call) -> dict[str, ast.expr]:
    """A call's arguments by their parameters in TensorFlow 1.15."""
    given = dict(zip(parameters(f"tensorflow.{name}"), call.args, strict=False))
    return given | {each.arg: each.value for each in call.keywords if each.arg}


def code(coder: Coder, call: ast.Call) -> str:
    program, needs = coder.program, coder.site.needs
    name = program.old_name(call)
    keywords = {each.arg or "": each.value for each in call.keywords}
    for names, defaults in reversed(coder.site.scope_defaults):
        short = {each.rpartition(".")[2] for each in names}
        normalizer = program.old_name(keywords["normalizer_fn"]) if "normalizer_fn" in keywords else ""
        prefix = (
            ""
            if name.rpartition(".")[2] in short
            else "normalizer_fn."
            if normalizer.rpartition(".")[2] in short
            else None
        )
        keywords = {f"{prefix}{each.arg}": each.value for each in defaults if prefix is not None} | keywords
    arguments = {node: _argument(coder, node) for node in call.args}
    arguments |= {node: _argument(coder, node, key == "normalizer_fn") for key, node in keywords.items()}
    positional = tuple(arguments[node] for node in call.args)
    named = {key: arguments[node] for key, node in keywords.items()}
    try:
        today = call_today(Call(f"tensorflow.{name}", *_with_old_name(coder, call, positional, named)))
    except UntranslatableError as error:
        callee = unless_it_never_existed(coder, call.func, error)
        return coder.spliced(
            call, [], [(call.func, callee), *((node, each.text) for node, each in arguments.items())]
        )
    needs.has_effect |= name.startswith(_EFFECTS)
    spelled = f"{today.text} {today.name} {today.made}"
    hands_updates_over = "BatchNorm" in spelled and "updates_collections=None" not in spelled
    needs.adds_to |= {"update_ops"} if hands_updates_over else {"losses"} if "losses." in name else set()
    if today.text is None:
        own = [(node, each.text) for node, each in arguments.items() if node in set(ast.walk(call))]
        return coder.spliced(call, [], [(call.func, today.name or ""), *own])
    if today.made is None or not coder.stages.makes(call):
        return today.text.replace(MADE, today.made or "")
    label = bound(name, call).get("name") or keywords.get("scope")
    construction, text = today.made, coder.planning.texts[program.module_of(call)]
    for node, argument in arguments.items():
        place = rf"(?<=[(= ]){re.escape(argument.text)}(?=[,)])"
        if (comment := text.comment_after(node)) and len(
            found := list(re.finditer(place, construction))
        ) == 1:
            construction = construction[: found[0].end()] + comment + construction[found[0].end() :]
    made = making.made(coder, call, construction, today.noun, label, today.is_lazy and today.text != MADE)
    return today.text.replace(MADE, made)


def unless_it_never_existed(coder: Coder, name: ast.expr, error: UntranslatableError) -> str:
    """A name that 1.15 lacked too stays as it is, if no run reached it."""
    program = coder.program
    old = program.old_name(name)
    is_missing = (
        not old.startswith(("contrib.", "examples.", "python.")) and f"compat.v1.{old}" not in TENSORFLOW
    )
    if is_missing and not program.was_reached(program.statement_of(name)):
        return f"tf.{old}"
    raise program.refusal(name, str(error)) from error


def _argument(coder: Coder, node: ast.expr, is_known_by_name: bool = False) -> Argument:
    program = coder.program
    is_gone = coder.stages.of(node) is Stage.GONE
    text = "None" if is_gone or (is_known_by_name and program.old_name(node)) else coder.code(node)
    is_atom = isinstance(node, ast.Name | ast.Constant | ast.Attribute | ast.Subscript | ast.List)
    is_atom |= isinstance(node, ast.Call) and text.endswith(")") and " " not in text.partition("(")[0]
    dtypes = [kind.removeprefix("dtype:") for kind in program.kinds(node) if kind.startswith("dtype:")]
    ranks = [int(kind.removeprefix("rank:")) for kind in program.kinds(node) if kind.startswith("rank:")]
    name = program.old_name(node) if not isinstance(node, ast.Call) else ""
    return Argument(
        text,
        text if is_atom else f"({text})",
        ast.Constant(None) if is_gone else node,
        f"tensorflow.{name}" if name else None,
        is_tensor=coder.stages.of(node) is Stage.STEP,
        dtype=dtypes[0] if len(dtypes) == 1 else None,
        rank=ranks[0] if len(ranks) == 1 else None,
        has_gradient=not coder.stages.is_placeholder(node),
    )


def _with_old_name(
    coder: Coder, call: ast.Call, positional: tuple[Argument, ...], named: dict[str, Argument]
) -> tuple[tuple[Argument, ...], dict[str, Argument]]:
    """A variable whose name goes into a summary's tag gets its whole name, and needs no scopes."""
    program = coder.program
    names = {weight.name for weight in program.seen.weights if weight.path and weight.path[-1].node is call}
    if not coder.planning.reads_names_of_weights or len(names) != 1:
        return positional, named
    text = program.module_of(call).script.literal(whole := names.pop())
    name = Argument(text, text, ast.Constant(whole), None)
    if program.old_name(call) == "get_variable" and positional:
        return (name, *positional[1:]), named
    return positional, named | {"name": name} if program.old_name(call).lower().endswith(
        "variable"
    ) else named
