"""What the planning of all functions shares, and what that of one statement gathers."""

import ast
import re
from collections.abc import Callable
from dataclasses import dataclass, field

from ..reading.functions import Function, Role
from ..reading.modules import Module
from ..reading.stages import Stages
from ..reading.values import Stage, Value
from ..refusal import RefusedPortError
from .holders import find_twins, named_weights
from .layout import OldText
from .links import Links
from .plan import Line, Needs, Plan


@dataclass
class Helper:
    """A function that computes tensors, as its callers find it after the port."""

    needs: Needs = field(default_factory=Needs)
    free_tensors: list[Value] = field(default_factory=list)  # which it now takes as parameters
    # The rest is for one that has become a class.
    name: str = ""
    to_make: list[ast.arg] = field(default_factory=list)
    to_call: list[ast.arg] = field(default_factory=list)
    free_settings: list[Value] = field(default_factory=list)


class Planning:
    def __init__(self, stages: Stages, plan_function: "Callable[[Planning, Function], None]") -> None:
        self.stages, self.program, self.runs, self.plan = stages, stages.program, stages.runs, Plan()
        self.links = Links(stages, self.plan)
        self.twins = find_twins(stages)
        self.texts: dict[Module, OldText] = {module: OldText(module) for module in self.program.modules}
        self.helpers: dict[Function, Helper] = {}
        self.definitions: dict[Function, list[Line]] = {}
        self.made_by: dict[ast.AST, tuple[Value, str]] = {}  # what a call's object is named, and its code
        self.for_all_turns: set[Line] = set()  # that make what each turn of their loop reuses
        self._plan_function = plan_function
        self._begun: dict[Function, RefusedPortError | None] = {}
        kinds = self.program.kinds
        self.reads_names_of_weights = any(
            isinstance(node, ast.Attribute)
            and node.attr == "name"
            and (self.is_in_summary(node) or named_weights(self.program, self.program.parent(node)))
            and "variable" in kinds(getattr(node.value, "value", node.value)) | kinds(node.value)
            for node in self.program.function_of
        )

    def is_in_summary(self, node: ast.AST) -> bool:
        return any(
            self.program.old_name(each).startswith("summary.") for each in self.program.ancestors(node)
        )

    def planned(self, function: Function) -> Helper:
        """A function is planned before its callers, which must know its new parameters."""
        if function not in self._begun:
            self._begun[function] = None
            try:
                self._plan_function(self, function)
            except RefusedPortError as refusal:
                self._begun[function] = refusal  # the statement that asked may be one that no run needs
        if problem := self._begun[function]:
            raise problem
        if function not in self.helpers and function.role is Role.MAKER:
            raise self.program.refusal(
                function.node, f"`{function.name}` makes weights and calls itself. Use a loop"
            )
        return self.helpers.get(function) or Helper()


@dataclass
class Site:
    """The statement that is being planned."""

    function: Function
    statement: ast.stmt
    is_stepped: bool = False  # so that what it makes must be made before it
    scope_defaults: list[tuple[list[str], list[ast.keyword]]] = field(default_factory=list)
    before: list[Line] = field(default_factory=list)
    made_for: dict[ast.AST, dict[str, str]] = field(default_factory=dict)  # by comprehension and item
    earlier: list[Line] = field(default_factory=list)  # in the step
    needs: Needs = field(default_factory=Needs)

    def hoist(self, plan: Plan, name: str, code: str) -> Value:
        """Has `code` run once, where the statement stood."""
        value = Value(identifier(name), self.function, [self.statement], stage=Stage.ONCE)
        target = f"{plan.token(value)} = "
        self.before.append(
            Line(target + code, target=target, defines=[value], node=self.statement, is_changed=True)
        )
        return value


def identifier(text: str) -> str:
    name = re.sub(r"\W+", "_", text).strip("_")
    return name if name[:1].isalpha() else f"layer_{name}"
