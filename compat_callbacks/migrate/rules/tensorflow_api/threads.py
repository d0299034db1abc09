"""What old scripts did to use a model from another thread."""

import ast
from collections.abc import Iterator

from ....old_apis.removals import FUNCTION_MAKERS
from .. import Findings, Fix, Script, behaviours, idioms, report, rule

_THREADS = ("Thread", "ThreadPool", "ThreadPoolExecutor", "Timer", "Flask", "start_new_thread")


@rule("compat", keeps=behaviours.ONE_SESSION_FOR_THREADS, mentions=_THREADS, until="compat")
def sessions(script: Script) -> Findings:
    if script.mentions("set_session"):
        return
    for call in script.method_calls((*FUNCTION_MAKERS, "as_default")):
        message = "each thread now gets a session of its own, without the weights: go on to `eager`"
        yield report(idioms.THREADS, call.node, message)


def preparations(script: Script) -> Iterator[tuple[ast.Call, Fix]]:
    """The calls that eager mode does not need, each with its removal."""
    for call in script.method_calls(FUNCTION_MAKERS):
        if isinstance(statement := script.parent(call.node), ast.Expr):
            yield call.node, Fix(script).replace_statement(statement)
    for call in script.v1_calls("get_default_graph") if script.keras_packages else ():
        assignment = script.parent(call.node)
        if not isinstance(assignment, ast.Assign) or len(assignment.targets) > 1:
            continue
        (target,) = assignment.targets
        uses = [
            node
            for node in script.nodes(type(target))
            if isinstance(getattr(node, "ctx", None), ast.Load)
            and script.values.identity(node) == script.values.identity(target)
        ]
        entries = [
            script.parent(script.parent(use))
            for use in uses
            if getattr(script.parent(use), "attr", "") == "as_default"
        ]
        if uses and len(entries) == len(uses) and all(_opens_a_block(script, entry) for entry in entries):
            fix = Fix(script).replace_statement(assignment)
            for entry in entries:
                fix.call_instead(entry, "contextlib.nullcontext", "")
            yield call.node, fix


def _opens_a_block(script: Script, node: ast.AST) -> bool:
    item = script.parent(node)
    return isinstance(item, ast.withitem) and not item.optional_vars


@rule("eager", keeps=behaviours.KERAS_2)
def needless(script: Script) -> Findings:
    for node, fix in preparations(script):
        yield fix.finding(idioms.THREADS, node, "in eager mode any thread can use a model without this")
