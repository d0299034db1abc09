"""Plans a call of one of the program's own functions, whose parameters may have changed."""

import ast
import dataclasses

from ..reading.functions import Function, Role
from ..reading.program import Program
from ..reading.values import Stage, Value
from . import making
from .coding import Coder
from .plan import Member, Passed
from .site import Helper


def code(coder: Coder, call: ast.Call) -> str:
    program, needs = coder.program, coder.site.needs
    callee = program.callee(call)
    given = [*call.args, *(each.value for each in call.keywords)]
    if callee is None:
        needs.has_effect |= getattr(call.func, "attr", "").startswith(("assign", "scatter_"))
        return coder.spliced(call, [call.func, *given])
    helper = coder.planning.planned(callee) if callee.role in (Role.PURE, Role.MAKER) else Helper()
    needs.absorb(helper.needs)
    if callee.role is Role.MAKER:
        return _of_class(coder, call, callee, helper)
    function = _function_code(coder, call.func)
    by_node = {node: parameter for parameter, node in program.arguments(call, callee).items()}
    new = {node: _argument(coder, callee, by_node.get(node), node) for node in given}
    extra = _free_tensors(coder, call, callee, helper)
    extra += ["tape=tape"] * (
        helper.needs.uses_tape and coder.stages.of_statement(callee.node) is not Stage.STEP
    )
    extra += [coder.plan.token(Passed(callee, True))] * (callee in coder.planning.links.takers)
    renamed = {
        each
        for each, node in ((each, each.value) for each in call.keywords)
        if _new_name(coder, by_node.get(node)) not in (None, each.arg)
    }
    if not extra and not renamed and all(new.values()):
        return coder.spliced(
            call, [], [(call.func, function), *((node, each or "") for node, each in new.items())]
        )
    arguments = [each for node in call.args if (each := new[node])]
    for keyword in (each for each in call.keywords if new[each.value]):
        name = _new_name(coder, by_node.get(keyword.value)) or keyword.arg
        arguments.append(f"{name}={new[keyword.value]}" if name else f"**{new[keyword.value]}")
    return f"{function}({', '.join([*arguments, *extra])})"


def _free_tensors(coder: Coder, call: ast.Call, callee: Function, helper: Helper) -> list[str]:
    """The arguments for what the callee took from around it, or from its object."""
    receiver = getattr(call.func, "value", call.func) if callee.name != "__call__" else call.func
    is_foreign = coder.site.function.role is Role.OPEN and coder.site.function.family is not callee.family

    def code(value: Value) -> str:
        found = coder.planning.links.meaning(value)
        if (
            is_foreign
            and value.home is callee.family
            and isinstance(found, Value)
            and found.owner is value.home
        ):
            return coder.plan.token(Member(coder.operand(receiver), found))
        return coder.value(value)

    return [f"{value.name}={code(value)}" for value in helper.free_tensors]


def hoisted(coder: Coder, call: ast.Call) -> str:
    """A plain call inside a step's statement that makes weights or draws numbers, and so must run once."""
    site, source = coder.site, coder.program.source(call.func)
    if coder.is_inside_expression_scope(call) and not coder.stages.makes(call):
        return code(coder, call)
    once = coder.at(dataclasses.replace(site, is_stepped=False))
    if coder.stages.makes(call):
        return making.made(coder, call, code(once, call), source.rpartition(".")[2], None, False)
    return coder.plan.token(site.hoist(coder.plan, "drawn", code(once, call)))


def _function_code(coder: Coder, function: ast.expr) -> str:
    if isinstance(function, ast.Name):
        value = coder.program.values.get(function)
        return coder.value(value) if value else function.id
    return coder.code(function)


def _new_name(coder: Coder, parameter: ast.arg | None) -> str | None:
    successor = parameter and coder.planning.links.successors.get(coder.program.values[parameter])
    return successor.name if successor else None


def _argument(coder: Coder, callee: Function, parameter: ast.arg | None, node: ast.expr) -> str | None:
    """None for one that is no longer passed."""
    value = coder.program.values[parameter] if parameter else None
    if value is None or (
        value.stage is not Stage.GONE and (callee.role is not Role.OPEN or value.stage is Stage.ONCE)
    ):
        return coder.code(node)
    if value not in coder.planning.links.successors:
        return None
    if value in coder.plan.inputs:
        return coder.spec(node)
    if isinstance(node, ast.Attribute):
        return coder.code(node.value)
    member = coder.tensor(node)
    assert isinstance(member, Member)
    return member.receiver


def _of_class(coder: Coder, call: ast.Call, callee: Function, helper: Helper) -> str:
    program, planning = coder.program, coder.planning
    given = program.arguments(call, callee)
    if len(given) != len(call.args) + len(call.keywords):
        raise program.refusal(
            call, f"`{callee.name}` makes weights, and is given `*` arguments. Write them out"
        )
    if callee.receiver and isinstance(call.func, ast.Attribute):
        given = {callee.receiver: call.func.value, **given}
    elif callee.receiver:
        raise program.refusal(
            call, "this object makes its weights when it is called. Make them in its `__init__`"
        )
    by_keyword = {each.value for each in call.keywords}

    def arguments(parameters: list[ast.arg], of: Coder) -> list[str]:
        texts, is_named = [], False
        for parameter in parameters:
            is_named |= parameter not in given or given[parameter] in by_keyword
            if parameter in given:
                name = "owner" if parameter is callee.receiver else parameter.arg
                texts.append(f"{name}=" * is_named + of.code(given[parameter]))
        return texts

    once = coder.at(dataclasses.replace(coder.site, is_stepped=False))
    to_make = arguments(helper.to_make, once)
    to_make += [f"{setting_name(program, each, callee)}={once.value(each)}" for each in helper.free_settings]
    module = (
        f"{once.code(call.func.value)}." if isinstance(call.func, ast.Attribute) and not callee.cls else ""
    )
    construction = f"{module}{helper.name}({', '.join(to_make)})"
    if (
        call in planning.twins
        and planning.made_by.get(planning.twins[call], (None, construction))[1] != construction
    ):
        shared = [each.arg for each in helper.to_make if each in helper.to_call]
        if shared:
            raise program.refusal(
                call, f"this reuses weights with another `{shared[0]}`. Give both calls the same"
            )
    labels = (
        node for node in given.values() if isinstance(node, ast.Constant) and isinstance(node.value, str)
    )
    noun = callee.name.strip("_")
    to_call = arguments(helper.to_call, coder)  # first, so that weights are made in their old order
    made = making.made(coder, call, construction, noun_of(noun), next(labels, None), False)
    to_call += _free_tensors(coder, call, callee, helper)
    return f"{made}({', '.join([*to_call, *['tape=tape'] * helper.needs.uses_tape])})"


def noun_of(function: str) -> str:
    verb, _, rest = function.strip("_").partition("_")
    return (
        rest if rest and verb in ("build", "make", "create", "add", "get", "define") else function.strip("_")
    )


def setting_name(program: Program, value: Value, function: Function) -> str:
    """Of the parameter through which a function's class gets a value from around it."""
    if value.stores and program.is_self(value.stores[0]):
        return "owner"
    is_taken = any(each.name == value.name and each.home is function for each in program.values.values())
    return f"own_{value.name.lstrip('_')}" if is_taken else value.name.lstrip("_")
