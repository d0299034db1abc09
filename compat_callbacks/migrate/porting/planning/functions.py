"""Plans a function: its new parameters, or the class that it becomes if it makes weights."""

import ast
from collections.abc import Sequence

from ..reading.functions import Definition, Function, Role, own_nodes
from ..reading.stages import Stages
from ..reading.values import Stage, Value
from . import carried
from .blocks import Parts
from .calls import noun_of, setting_name
from .expressions import Expressions
from .plan import Line, Needs, Passed, Plan, walk
from .site import Helper, Planning, Site
from .statements import Statements

_SHORTEST_NAME = 3


def plan_program(stages: Stages) -> Planning:
    planning = Planning(stages, _plan_function)
    for function in stages.program.functions:
        planning.planned(function)
    carried.forget_carried(planning)
    return planning


def _plan_function(planning: Planning, function: Function) -> None:
    parts = Statements(planning, function).block(function.node.body, keeps_units=function.role is Role.OPEN)
    planning.plan.bodies[function] = parts.once
    if isinstance(function.node, ast.Module):
        parts.once.append(planning.texts[function.module].at_the_end())
        return
    if function.role is Role.PURE:
        has_docstring = ast.get_docstring(function.node) is not None
        parts.once[has_docstring:has_docstring] = carried.opening_lines(planning, function)
    needs = Needs()
    for line in walk([*parts.once, *parts.stepped]):
        needs.absorb(line.needs)
    stays = planning.stages.of_statement(function.node) is not Stage.STEP
    is_helper = function.role in (Role.PURE, Role.MAKER)
    helper = Helper(needs, planning.stages.free_tensors(function) if is_helper and stays else [])
    definition = _Definition(planning, function, function.node, helper)
    planning.definitions[function] = [
        definition.as_class(parts)
        if function.role is Role.MAKER
        else definition.as_function(parts.once, stays)
    ]
    if is_helper:
        planning.helpers[function] = helper
    if function.parent and not function.parent.parent and not function.cls:
        inner = (
            each for each in planning.program.functions if each is not function and function in each.outward()
        )
        planning.definitions[function][:0] = [
            line for each in inner if each.role is Role.MAKER for line in planning.definitions[each]
        ]


class _Definition:
    def __init__(self, planning: Planning, function: Function, node: Definition, helper: Helper) -> None:
        self._planning, self._function, self._node, self._helper = planning, function, node, helper
        self._program, self._plan, self._text = (
            planning.program,
            planning.plan,
            planning.texts[function.module],
        )
        self._expressions = Expressions(planning, Site(function.parent or function, node))
        self._extent = self._text.clause_extent(node.body, function.module.start_of(node))

    def as_function(self, body: list[Line], stays: bool) -> Line:
        node, function, helper = self._node, self._function, self._helper
        names = {parameter: self._new_name(parameter) for parameter in function.parameters}
        extra = [
            *(value.name for value in helper.free_tensors),
            *["tape"] * (helper.needs.uses_tape and stays and function.role is Role.PURE),
            *[self._plan.token(Passed(function, False))] * (function in self._planning.links.takers),
        ]
        defaults = [each for each in (*node.args.defaults, *node.args.kw_defaults) if each]
        is_changed = bool(extra) or any(name != parameter.arg for parameter, name in names.items())
        if is_changed:
            above = "".join(f"@{self._expressions.code(each)}\n" for each in node.decorator_list)
            code = f"{above}def {node.name}({self._parameters(function.parameters, names, extra)}):"
        else:
            code = self._expressions.spliced_range(self._extent, [*node.decorator_list, *defaults])
        if (value := self._program.values.get(node)) and not function.cls:
            code = code.replace(f"def {node.name}", f"def {self._expressions.value(value)}", 1)
        return self._headed(Line(code, body=body, node=node, is_changed=is_changed))

    def _new_name(self, parameter: ast.arg) -> str | None:
        value = self._program.values[parameter]
        if successor := self._planning.links.successors.get(value):
            return successor.name
        is_dropped = value.stage is Stage.GONE or (
            value.stage is Stage.STEP and self._function.role is Role.OPEN
        )
        return None if is_dropped else parameter.arg

    def _parameters(
        self, parameters: Sequence[ast.arg], names: dict[ast.arg, str | None], extra: list[str]
    ) -> str:
        """The `extra` ones are passed by keyword."""
        given, texts = self._node.args, []
        for parameter in (
            each
            for each in parameters
            if names.get(each) and each not in (*given.kwonlyargs, given.vararg, given.kwarg)
        ):
            texts.append(self._parameter(parameter, names))
        by_keyword = [
            self._parameter(each, names)
            for each in given.kwonlyargs
            if each in parameters and names.get(each)
        ]
        has_default = any("=" in text for text in texts)
        if given.vararg in parameters and given.vararg:
            texts.append(f"*{given.vararg.arg}")
        elif by_keyword or (extra and has_default):
            texts.append("*")
        return ", ".join(
            [
                *texts,
                *by_keyword,
                *extra,
                *([f"**{given.kwarg.arg}"] if given.kwarg and given.kwarg in parameters else []),
            ]
        )

    def _parameter(self, parameter: ast.arg, names: dict[ast.arg, str | None]) -> str:
        default = self._function.default_of(parameter)
        return f"{names[parameter]}={self._expressions.code(default)}" if default else names[parameter] or ""

    def _headed(self, line: Line) -> Line:
        self._text.shape(line, self._extent, self._node.body)
        self._text.give_comments(line, self._extent)
        return line

    def as_class(self, parts: Parts) -> Line:
        function, plan, helper, program = self._function, self._plan, self._helper, self._program
        self._check()
        has_docstring = ast.get_docstring(self._node) is not None
        docstring, making, calling = parts.once[:has_docstring], parts.once[has_docstring:], parts.stepped
        plan.drop_unread([making, calling])
        lifted = self._lift(making, calling)
        to_make, to_call = (
            {value for line in walk(lines) for value in plan.read_by(line)} for lines in (making, calling)
        )
        values = {parameter: program.values[parameter] for parameter in function.parameters}
        if any(value in to_call and program.is_self(parameter) for parameter, value in values.items()):
            raise program.refusal(
                self._node,
                f"`{function.name}` makes weights, and passes its object on. Pass what is needed of it",
            )
        is_reused = any(
            program.callee(call) is function for call in self._planning.twins if isinstance(call, ast.Call)
        )
        for parameter, value in values.items():
            is_setting = value in to_make and value.stage is Stage.ONCE
            helper.to_make += [parameter] * is_setting
            # A second call of reused weights may pass another value.
            is_passed = not is_setting or (is_reused and len(value.stores) == 1)
            helper.to_call += [parameter] * (value in to_call and is_passed)
        plan.rename(
            calling,
            {
                values[each]: Value(each.arg, function, [each], stage=Stage.STEP)
                for each in helper.to_call
                if values[each].stage is Stage.ONCE
            },
        )
        if function.receiver:
            plan.rename(
                [*making, *calling], {values[function.receiver]: Value("owner", function, [ast.arg("owner")])}
            )
        names: dict[ast.arg, str | None] = {
            each: "owner" if each is function.receiver else each.arg for each in values
        }
        tensors = [*(value.name for value in helper.free_tensors), *["tape"] * helper.needs.uses_tape]
        making_header = ", ".join(filter(None, ["self", self._parameters(helper.to_make, names, lifted)]))
        calling_header = ", ".join(filter(None, ["self", self._parameters(helper.to_call, names, tensors)]))
        helper.name = self._class_name()
        plan.bodies[function] = making
        methods = [
            Line(f"def __init__({making_header}):", [""] * has_docstring, body=making),
            Line(f"def __call__({calling_header}):", [""], body=calling),
        ]
        plan.classes[function] = methods[1]
        line = self._headed(Line(f"class {helper.name}:", body=[*docstring, *methods], node=self._node))
        line.above = ["", "", *(each for each in line.above if each)]
        line.gap_below = 2
        return line

    def _check(self) -> None:
        program, node = self._program, self._node
        if node.args.vararg or node.args.kwarg or node.decorator_list:
            raise program.refusal(
                node, f"`{node.name}` makes weights, and has a decorator or `*` parameters. Write it plainly"
            )
        has_returned = False
        for statement in node.body:
            if has_returned and any(map(self._planning.stages.makes, own_nodes(statement))):
                raise program.refusal(
                    statement, "weights are made after an early `return`. Put them in an `else`"
                )
            has_returned |= any(isinstance(each, ast.Return) for each in own_nodes(statement))

    def _lift(self, making: list[Line], calling: list[Line]) -> list[str]:
        """An inner function's class stands at the top level, and is given what it took from around it."""
        plan: Plan = self._plan
        around = [each for each in self._function.outward() if each.parent][1:]
        read = (value for line in walk([*making, *calling]) for value in plan.values_in(line.code))
        self._helper.free_settings = [
            value
            for value in dict.fromkeys(read)
            if (value.home in around or value.is_attribute) and value.stage is Stage.ONCE
        ]
        twins = {}
        for value in self._helper.free_settings:
            name = setting_name(self._program, value, self._function)
            twins[value] = Value(name, self._function, [ast.arg(name)])
        plan.rename([*making, *calling], twins)
        return [twin.name for twin in twins.values()]

    def _class_name(self) -> str:
        function = self._function
        name = "".join(word[:1].upper() + word[1:] for word in noun_of(function.name).split("_"))
        cls = next((each.cls for each in function.outward() if each.cls), None)
        name = f"{name}Net" if len(name) < _SHORTEST_NAME else f"{cls.name}{name}" if cls else name
        taken = {each.name for each in self._planning.helpers.values()}
        taken |= {binding.name for module in self._program.modules for binding in module.scopes.bindings}
        return next(
            each for each in (name, f"{name}Layer", f"{name}Network", f"{name}Part") if each not in taken
        )
