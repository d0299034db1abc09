"""Takes what a statement makes, such as a layer or an optimizer, out of the step that uses it."""

import ast

from ..reading.values import Stage
from .coding import Coder, parts_of

_SHORTEST_NAME = 4


def made(coder: Coder, call: ast.Call, code: str, noun: str, label: ast.expr | None, is_lazy: bool) -> str:
    """The code for the object that `code` makes. `label` is the name or scope that the script gave it."""
    planning, site, plan, program = (
        coder.planning,
        coder.site,
        coder.plan,
        coder.program,
    )
    is_for_all_turns = planning.twins.get(call) is call
    if call in planning.twins and not is_for_all_turns:
        return _twin(coder, call)
    if is_for_all_turns and (not site.is_stepped or coder.is_inside_expression_scope(call)):
        raise program.refusal(call, "each turn reuses these weights. Make them once, before the loop")
    if not program.was_reached(call) and _may_reuse(coder, call):
        raise program.refusal(
            call, "no run reached this, and it may reuse weights. Add a --prove that reaches it"
        )
    if not site.is_stepped:
        if holder := next(coder.stages.written(site.statement), None):
            planning.made_by[call] = holder, code
        return code
    comprehension = _comprehension_around(coder, call)
    if comprehension:
        (loop,) = comprehension.generators
        code = f"[{code} for {program.source(loop.target)} in {coder.code(loop.iter)}]"
    conditions = (each for each in program.ancestors(call) if isinstance(each, ast.If | ast.For | ast.While))
    under_tensors = [each for each in conditions if coder.stages.of_statement(each) is Stage.STEP]
    if not is_for_all_turns and any(not isinstance(each, ast.If) for each in under_tensors):
        raise program.refusal(
            call, "weights are made in a loop over tensors. Loop over a range of their number"
        )
    is_late = bool((under_tensors and not is_for_all_turns) or plan.tensors_in(code))
    value = site.hoist(
        plan,
        f"{noun}s" if comprehension else _name(coder, call, noun, label),
        "kept.Once()" if is_late else code,
    )
    planning.for_all_turns.update(site.before[-1:] * is_for_all_turns)
    site.needs.builds_weights |= is_lazy or is_late
    plan.holders[call] = value
    planning.made_by[call] = value, "" if is_late else code
    made = f"{plan.token(value)}(lambda: {code})" if is_late else plan.token(value)
    if not comprehension:
        return made
    lists = site.made_for.setdefault(comprehension, {})
    lists[item := f"each_{noun}{len(lists) or ''}"] = made
    return item


def _comprehension_around(coder: Coder, call: ast.Call) -> ast.ListComp | None:
    if not coder.is_inside_expression_scope(call):
        return None
    match coder.program.module_of(call).scopes.scope_of(call):
        case ast.ListComp(_, [ast.comprehension(ifs=[])]) as found if not coder.is_inside_expression_scope(
            found
        ):
            return found
    raise coder.program.refusal(
        call, "weights are made in a lambda or a nested comprehension. Use a `def` or a `for` loop"
    )


def comprehension_code(coder: Coder, node: ast.ListComp) -> str:
    """What it made in each turn now comes from lists that were made before."""
    element, loop = coder.code(node.elt), node.generators[0]
    if not (lists := coder.site.made_for.pop(node, None)):
        return coder.spliced(
            node, [each for each in parts_of(node) if each is not node.elt], [(node.elt, element)]
        )
    if element in lists:
        return lists[element]
    names, sources = [*lists, coder.program.source(loop.target)], [*lists.values(), coder.code(loop.iter)]
    names[-1] = names[-1] if isinstance(loop.target, ast.Name) else f"({names[-1]})"
    return f"[{element} for {', '.join(names)} in zip({', '.join(sources)})]"


def _twin(coder: Coder, call: ast.Call) -> str:
    planning, program = coder.planning, coder.program
    first = planning.twins[call]
    if program.function_of[first] is not coder.site.function:
        planning.planned(program.function_of[first])
    value, code = planning.made_by.get(first, (None, ""))
    is_looped = any(isinstance(each, ast.For | ast.While) for each in program.ancestors(first))
    is_looped &= planning.twins.get(first) is not first
    is_named = (
        value in planning.plan.holders.values()
        or getattr(program.statement_of(first), "value", None) is first
    )
    if value is None or not code or is_looped or not is_named:
        raise program.refusal(
            call, "the weights that this reuses have no name of their own. Assign them to one"
        )
    return planning.plan.token(value)


def _may_reuse(coder: Coder, call: ast.Call) -> bool:
    scopes = [item for each in coder.program.ancestors(call) for item in getattr(each, "items", ())]
    return any(getattr(node, "arg", "") == "reuse" for each in (call, *scopes) for node in ast.walk(each))


def _name(coder: Coder, call: ast.Call, noun: str, label: ast.expr | None) -> str:
    """After the name that the script gave it, or else after its result, where that tells it from others."""
    program, stages = coder.program, coder.stages
    names = [each.name for each in dict.fromkeys(program.values.values()) if each.home is coder.site.function]
    if isinstance(label, ast.Constant) and isinstance(label.value, str) and label.value:
        is_vague = len(label.value) < _SHORTEST_NAME or label.value in names or program.callee(call)
        return f"{label.value}_{noun}" if is_vague and noun not in label.value else label.value
    alike = [
        each
        for each in coder.site.function.nodes()
        if stages.makes(each)
        and coder.planning.twins.get(each, each) is each
        and _kind(coder, each) == _kind(coder, call)
    ]
    target = next(stages.written(coder.site.statement), None)
    if len(alike) == 1 or target is None or names.count(target.name) > 1:
        return noun
    name = target.name.strip("_").removesuffix("_op").removeprefix("train_").removesuffix("_step")
    return f"{name}_{noun}" if noun not in name else f"{name}_layer" if noun != "optimizer" else name


def _kind(coder: Coder, call: ast.AST) -> str:
    name = coder.program.source(getattr(call, "func", call))
    return "Optimizer" if name.endswith("Optimizer") else name
