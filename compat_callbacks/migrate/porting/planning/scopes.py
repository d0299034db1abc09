"""Plans a `with` of a session, a graph or a scope, whose block mostly just moves to the left."""

import ast
import dataclasses

from ..reading.functions import Role, own_nodes
from ..reading.program import Program
from ..reading.stages import Stages
from ..reading.values import Stage, Value
from .blocks import Blocks, Parts
from .graph_calls import SUMMARIES, is_named_only, whole_tag
from .library_calls import bound
from .plan import Line, has_code

_NAMING = ("name_scope", "variable_scope", "op_scope")


def is_of_the_graph(stages: Stages, statement: ast.With) -> bool:
    return any(_is_dropped(stages, item.context_expr) for item in statement.items)


def is_a_device(program: Program, statement: ast.AST) -> bool:
    items = statement.items if isinstance(statement, ast.With) else []
    return bool(items) and all(program.old_name(item.context_expr) == "device" for item in items)


def line_by_line(block: Line) -> list[Line]:
    lines = [dataclasses.replace(block, body=[line], above=[], note="") for line in block.body or ()]
    lines[0].above, lines[0].note = block.above, block.note
    return lines


def _is_dropped(stages: Stages, node: ast.expr) -> bool:
    name = stages.program.old_name(node)
    return (
        name.endswith((*_NAMING, "arg_scope", "control_dependencies", "colocate_with"))
        or stages.of(node) is Stage.GONE
    )


def parts(blocks: Blocks, statement: ast.With, keeps_units: bool) -> Parts:
    program, found = blocks.program, Parts()
    outer = list(blocks.scope_defaults), list(blocks.after)
    once_headers, stepped_headers = list[str](), list[str]()
    for call in (item.context_expr for item in statement.items):
        name = program.old_name(call)
        expressions = blocks.expressions(statement, False)
        if not isinstance(call, ast.Call) or (
            blocks.stages.of(call) is Stage.GONE and not name.endswith("scope")
        ):
            continue
        if name.endswith("arg_scope"):
            blocks.scope_defaults.append(_defaults(blocks, statement, call))
        elif name == "control_dependencies":
            found.add(_dependencies(blocks, statement, call.args[0] if call.args else call.keywords[0].value))
        elif name in _NAMING:
            _check_scope(blocks, call, name)
            given = bound(name, call)
            label = given.get("name") or given.get("name_or_scope")
            for headers, is_needed in ((once_headers, _names_weights), (stepped_headers, _names_summaries)):
                if label and is_needed(blocks, statement):
                    code = blocks.expressions(statement, headers is stepped_headers).code(label)
                    headers.append(f"tf.name_scope({code})")
        elif name != "colocate_with" and name != "device":
            once_headers.append(expressions.code(call))
    found = blocks.anchored(found) if keeps_units else found
    is_wrapped = bool(once_headers or stepped_headers)
    inner = blocks.block(
        statement.body, keeps_units and not (is_wrapped and not blocks.stages.has_run(statement))
    )
    blocks.scope_defaults[:], blocks.after[:] = outer
    if blocks.function.role not in (Role.OPEN, Role.MAKER):
        once_headers = list(dict.fromkeys(once_headers + stepped_headers))
    inner = Parts(
        _wrapped(inner.once, once_headers, statement), _wrapped(inner.stepped, stepped_headers, statement)
    )
    blocks.text.give_comments(
        comments := Line(node=statement),
        blocks.text.clause_extent(statement.body, blocks.function.module.start_of(statement)),
    )
    found.add(inner)
    _put_above(blocks, comments, found)
    return found


def _put_above(blocks: Blocks, comments: Line, found: Parts) -> None:
    """The comments of the `with` go to its first statement, wherever that has gone."""
    units = {unit.anchor: unit.line for unit in blocks.plan.units}
    lines = [units.get(line, line) for line in (*found.once, *found.stepped)]
    texts = [*comments.above, *filter(None, [comments.note.strip()])]
    first = min(
        (line for line in lines if line.node), key=lambda line: getattr(line.node, "lineno", 0), default=None
    )
    if first is None:
        found.once.insert(0, comments)
    else:
        first.above[:0] = texts


def _wrapped(lines: list[Line], headers: list[str], statement: ast.With) -> list[Line]:
    if not headers or not has_code(lines):
        return lines
    return [Line(f"with {', '.join(headers)}:", body=lines, node=statement)]


def _check_scope(blocks: Blocks, call: ast.Call, name: str) -> None:
    if other := set(bound(name, call)) - {
        "name",
        "name_or_scope",
        "default_name",
        "values",
        "reuse",
        "auxiliary_name_scope",
    }:
        raise blocks.program.refusal(
            call, f"this scope passes its `{min(other)}` on unseen. Give it to each variable"
        )


def _defaults(blocks: Blocks, statement: ast.With, call: ast.Call) -> tuple[list[str], list[ast.keyword]]:
    program = blocks.program
    callees = (program.callee(node) for node in own_nodes(statement) if isinstance(node, ast.Call))
    is_far = any(callee and callee.role is Role.MAKER for callee in callees)
    if (
        is_far
        or not call.args
        or not isinstance(call.args[0], ast.List | ast.Tuple)
        or any(each.optional_vars for each in statement.items)
    ):
        raise program.refusal(
            call, "this `arg_scope` reaches into another function. Open it where the layers are called"
        )
    return [program.old_name(each) for each in call.args[0].elts], call.keywords


def _dependencies(blocks: Blocks, statement: ast.With, ops: ast.expr) -> Parts:
    expressions = blocks.expressions(statement, True)
    code = expressions.code(ops)
    if is_named_only(ops):
        blocks.after.append(code)
        return Parts()
    done = Value("done", blocks.function, stage=Stage.STEP)
    line = Line(code, node=statement, defines=[done], needs=expressions.site.needs)
    line.needs.has_effect = True
    blocks.after.append(blocks.plan.token(done))
    is_cut = blocks.function.role in (Role.OPEN, Role.MAKER)
    return Parts(expressions.site.before, [line]) if is_cut else Parts([line])


def _reached_from(blocks: Blocks, statement: ast.AST) -> list[ast.AST]:
    """Its nodes, and those of the functions that it calls."""
    nodes, seen = list(own_nodes(statement)), set()
    for node in nodes:
        callee = blocks.program.callee(node) if isinstance(node, ast.Call) else None
        if callee and callee not in seen:
            seen.add(callee)
            nodes += callee.nodes()
    return nodes


def _names_summaries(blocks: Blocks, statement: ast.With) -> bool:
    """A summary that was made once gets its whole tag. Any other needs the scopes."""
    program = blocks.program
    summaries = (
        node
        for node in _reached_from(blocks, statement)
        if isinstance(node, ast.Call) and program.old_name(node) in SUMMARIES
    )
    return not all(whole_tag(program, node) for node in summaries)


def _names_weights(blocks: Blocks, statement: ast.With) -> bool:
    if not blocks.planning.reads_names_of_weights:
        return False
    inside = set(_reached_from(blocks, statement))
    sites = [
        weight.path[-1].node for weight in blocks.program.seen.weights if weight.path and not weight.is_slot
    ]
    return any(sites.count(site) > 1 for site in sites if site in inside)
