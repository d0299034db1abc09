"""Decides what is done once and what in each step, and from that the role of each function."""

import ast
from collections.abc import Iterable, Iterator

from ....old_apis.tensorflow_names import ITERATOR_MAKERS
from ..translation import makes_object
from .carrying import Carrying
from .functions import Definition, Function, Role, blocks_of, header_of, leaves_of, own_nodes
from .old_calls import (
    GONE,
    HOLDING,
    MODES,
    MUTATORS,
    NEVER_TENSORS,
    OF_TENSORS,
    OUTSIDE,
    PLACEHOLDERS,
    WEIGHT_LISTS,
)
from .program import TENSORS, Program
from .runs import Runs
from .savers import find_saved_lists, sessions_of_savers
from .values import Stage, Value


class Stages:
    def __init__(self, program: Program, runs: Runs) -> None:
        self.program, self.runs, self.placeholders = program, runs, runs.placeholders
        self.carrying = Carrying(program)
        self._known: dict[ast.AST, Stage] = {}
        self._makers: set[Function] = set()
        self._running: set[Function] = set()
        self._feeding: set[Function] = set()
        self._acting: set[Function] = set()  # whose call does something in a step, whatever it is given
        self.moved: set[ast.AST] = set()  # plain statements that go along with the tensors
        for key in runs.keys:
            is_part = self.placeholders.is_part(key) and self.placeholders.is_group(key)
            if key not in program.values and not is_part:
                raise program.refusal(
                    key, "what is fed here has no name of its own. Give it one, and feed that"
                )
            self._mark_as_fed(program.values[self.placeholders.root_of(key)])
        for group in self.placeholders.groups:
            group.stage = Stage.STEP
        for value in (*runs.bundles.values, *sessions_of_savers(program)):
            value.stage = Stage.GONE
        self.saved_lists = find_saved_lists(program)
        self._find_runs_and_makers()
        for function in self._running:  # at once, since a value never goes back to an earlier stage
            function.role = Role.OPEN
        for _ in iter(self._spread, False):
            pass

    def _mark_as_fed(self, value: Value) -> None:
        """It may be a constant, such as a cell's zero state, and a copy of another name."""
        value.stage = Stage.STEP
        for source in map(self.program.assigned, value.stores):
            if source and (original := self.program.values.get(source)) and original.stage is not Stage.STEP:
                self._mark_as_fed(original)

    def is_in_a_factory(self, node: ast.AST) -> bool:
        """Such a function now makes specs, which are plain values."""
        return self.program.function_of.get(node) in self.placeholders.factories

    def of(self, node: ast.AST) -> Stage:
        """Of an expression."""
        if node not in self._known:
            self._known[node] = self._stage(node)
        return self._known[node]

    def of_statement(self, statement: ast.AST) -> Stage:
        """Of a simple statement or a definition, or of the header of any other."""
        if isinstance(statement, Definition):
            return Stage.STEP if self._moves_with_steps(self.program.defined[statement]) else Stage.ONCE
        if isinstance(statement, ast.ClassDef) or statement in self.runs.state_loops:
            return Stage.ONCE
        if statement in self.placeholders.statements or statement in self.runs.op_loops:
            return Stage.ONCE
        stages = {self.of(each) for each in header_of(statement)}
        stages |= {value.stage for value in self.written(statement)}
        if statement in self.moved or Stage.STEP in stages:
            return Stage.STEP
        return max(stages, default=Stage.ONCE)

    def has_steps(self, statement: ast.stmt) -> bool:
        inner = (each for block in blocks_of(statement) for each in block)
        return self.of_statement(statement) is Stage.STEP or any(map(self.has_steps, inner))

    def has_run(self, node: ast.AST) -> bool:
        """Whether it runs the graph, or calls a function that does or that builds one."""
        return any(
            each in self.runs.by_call or self._callee(each) in self._running for each in own_nodes(node)
        )

    def makes(self, node: ast.AST) -> bool:
        """Whether a call makes weights, or an object that holds some."""
        if not isinstance(node, ast.Call):
            return False
        if name := self.program.old_name(node):
            return makes_object(f"tensorflow.{name}") and not name.endswith("MultiRNNCell")
        is_held_class = isinstance(node.func, ast.Name) and bool(self.program.kinds(node) & HOLDING)
        callee = self._callee(node)
        return callee in self._makers or (is_held_class and not callee)

    def written(self, statement: ast.AST) -> Iterator[Value]:
        """The values that a statement assigns, or changes in place."""
        targets = [*getattr(statement, "targets", ()), *filter(None, [getattr(statement, "target", None)])]
        targets += [item.optional_vars for item in getattr(statement, "items", ()) if item.optional_vars]
        match statement:
            case ast.Expr(ast.Call(ast.Attribute(container, method))) if method in MUTATORS:
                targets = [] if self._callee(statement.value) else [container]
            case ast.Expr(ast.Call(ast.Attribute(tensor, "set_shape"))):
                targets = [tensor]
            case ast.FunctionDef():
                targets = [statement]
        return self.values_of(targets)

    def changed_by_calls(self, node: ast.AST, following: tuple[Function, ...] = ()) -> list[Value]:
        """The lists of tensors that the helpers which it calls add to."""
        found: list[Value] = []
        for callee in filter(None, map(self._callee, own_nodes(node))):
            if callee.role in (Role.PURE, Role.MAKER) and callee not in following:
                changed = [
                    value
                    for each in callee.nodes()
                    if isinstance(each, ast.Expr)
                    for value in self.written(each)
                ]
                changed += [
                    value
                    for each in callee.node.body
                    for value in self.changed_by_calls(each, (*following, callee))
                ]
                found += [value for value in changed if value in self.free_tensors(callee)]
        return list(dict.fromkeys(found))

    def values_of(self, targets: Iterable[ast.AST]) -> Iterator[Value]:
        for target in targets:
            if target in self.program.values:
                yield self.program.values[target]
            elif isinstance(target, ast.Tuple | ast.List):
                yield from self.values_of(target.elts)
            elif isinstance(target, ast.Subscript | ast.Starred | ast.Attribute):
                yield from self.values_of([target.value])

    def _callee(self, node: ast.AST) -> Function | None:
        return self.program.callee(node) if isinstance(node, ast.Call) else None

    def _stage(self, node: ast.AST) -> Stage:
        program = self.program
        if node in self.runs.by_call or node in self.runs.keys or isinstance(node, ast.Constant):
            return Stage.ONCE
        if self.is_in_a_factory(node):
            return Stage.ONCE
        if node in self.runs.bundles.displays:
            return Stage.GONE
        if (
            self.is_listed_in_place(node)
            or node in self.saved_lists
            or node in self.runs.zipped
            or self.is_counted(node)
        ):
            return Stage.ONCE
        if (value := program.values.get(node)) and (value.stores or not value.is_attribute):
            return value.stage
        if isinstance(node, ast.Lambda):
            values = (program.values.get(each) for each in ast.walk(node))
            return Stage.STEP if any(each and each.stage is Stage.STEP for each in values) else Stage.ONCE
        if isinstance(node, ast.BoolOp | ast.IfExp):  # as in `sess or tf.get_default_session()`
            choices = node.values if isinstance(node, ast.BoolOp) else [node.body, node.orelse]
            if self.of(choices[-1]) is Stage.GONE or self.of(choices[0]) is Stage.GONE:
                return self._choose_among_gone(choices)
        kinds = program.kinds(node)
        if kinds & GONE and not kinds & TENSORS and not self._callee(node):
            return Stage.GONE
        if isinstance(node, ast.Call) and (stage := self._stage_of_call(node)):
            return stage
        if (
            isinstance(node, ast.Attribute)
            and node.attr in ("shape", "get_shape")
            and self.is_placeholder(node.value)
        ):
            return Stage.ONCE
        if (
            isinstance(node, ast.Attribute)
            and node.attr == "initializer"
            and "iterator" in program.kinds(node.value)
        ):
            return self.of(dataset) if (dataset := self.dataset_of(node.value)) else Stage.ONCE
        if (kinds & TENSORS and "initial" not in kinds) or (not kinds and self._reads_a_weight(node)):
            return Stage.STEP
        if isinstance(node, ast.Attribute) and self.of(node.value) is Stage.GONE:
            return Stage.GONE
        return Stage.STEP if Stage.STEP in map(self.of, ast.iter_child_nodes(node)) else Stage.ONCE

    def _choose_among_gone(self, choices: list[ast.expr]) -> Stage:
        for value in filter(None, map(self.program.values.get, choices)):
            self._raise(value, Stage.GONE)
        return Stage.GONE

    def updates_a_variable(self, statement: ast.AST) -> bool:
        """`weight += 1` gave the name to a new tensor."""
        value = self.program.values.get(statement.target) if isinstance(statement, ast.AugAssign) else None
        kinds = [self.program.kinds(each) for each in self.program.sources_of(value) if each] if value else []
        return any("variable" in each and "many" not in each for each in kinds)

    def _reads_a_weight(self, node: ast.AST) -> bool:
        operands = ast.iter_child_nodes(node) if isinstance(node, ast.BinOp | ast.UnaryOp) else ()
        return any("variable" in self.program.kinds(each) for each in operands)

    def _stage_of_call(self, call: ast.Call) -> Stage | None:
        program, name = self.program, self.program.old_name(call)
        if isinstance(call.func, ast.Attribute) and self.of(call.func.value) is Stage.GONE:
            if call.func.attr == "get_collection":
                return Stage.STEP
            return Stage.STEP if program.kinds(call) & TENSORS else Stage.GONE
        if name in MODES or program.module_of(call).library_name(call.func) == "compat_callbacks.enable":
            return Stage.GONE
        if getattr(call.func, "id", "") in ("globals", "locals", "vars"):
            return Stage.ONCE
        if (
            name in OUTSIDE
            or name.endswith(".get_global_step")
            or getattr(call.func, "attr", "") in ("initialized_value", *ITERATOR_MAKERS)
        ):
            return Stage.ONCE
        if callee := self._callee(call):
            if callee.role is Role.OPEN or program.constructed(call):
                return Stage.ONCE
            is_unseen = not program.was_reached(call) and callee.role is Role.PURE
            return Stage.STEP if callee.role is Role.MAKER or callee in self._acting or is_unseen else None
        is_unseen_op = name and call not in program.seen.kinds and not self.makes(call)
        is_plain = name.startswith(NEVER_TENSORS) or name.endswith(
            ("_initializer", "_regularizer", "Wrapper", "Cell")
        )
        is_stepped = is_unseen_op and not is_plain and not self._only_starts_weights(call)
        return Stage.STEP if name in OF_TENSORS or is_stepped else None

    def _only_starts_weights(self, node: ast.AST) -> bool:
        """Whether it is an argument of what makes weights, or goes only into such arguments."""
        program = self.program
        statement = program.statement_of(node)
        loads = [load for value in self.written(statement) for load in value.loads]
        return any(map(self.makes, program.ancestors(node))) or (
            bool(loads) and all(any(map(self.makes, program.ancestors(load))) for load in loads)
        )

    def is_listed_in_place(self, node: ast.AST) -> bool:
        """Whether it lists the graph's weights for a loop that runs each of them."""
        if node not in self.program.seen.listings or not isinstance(node, ast.Name | ast.Call):
            return False
        value, loop = self.program.values.get(node), self.program.statement_of(node)
        is_graphs = value.stage is Stage.STEP if value else self.program.old_name(node) in WEIGHT_LISTS
        return is_graphs and isinstance(loop, ast.For) and self.has_run(loop)

    def dataset_of(self, iterator: ast.AST) -> ast.expr | None:
        value = self.program.values.get(iterator)
        call = self.program.assigned(value.stores[0]) if value and len(value.stores) == 1 else iterator
        if (
            not isinstance(call, ast.Call)
            or not isinstance(call.func, ast.Attribute)
            or call.func.attr not in ITERATOR_MAKERS
        ):
            return None
        return call.args[0] if self.program.old_name(call) else call.func.value

    def is_placeholder(self, node: ast.AST) -> bool:
        """Whether its spec can stand for it. A constructor gets the spec, and a helper only the tensor."""
        function = self.program.function_of.get(node)
        is_passed = function is not None and function.name == "__init__" and self.placeholders.is_given(node)
        return is_passed or self.placeholders.is_made(node)

    def is_counted(self, node: ast.AST) -> bool:
        """Whether it is the `len` of a group of placeholders."""
        match node:
            case ast.Call(ast.Name("len"), [group]):
                return self.is_placeholder(group)
        return False

    def _find_runs_and_makers(self) -> None:
        count = None
        while count != (count := len(self._makers) + len(self._running)):
            for function in (
                each for each in self.program.functions if each not in self.placeholders.factories
            ):
                if any(map(self.makes, function.nodes())):
                    self._makers.add(function)
                calls = [node for node in function.nodes() if isinstance(node, ast.Call)]
                if any(
                    self.program.old_name(call) in PLACEHOLDERS
                    or self._callee(call) in self.placeholders.factories
                    for call in calls
                ):
                    self._feeding.add(function)
                names_feeds = not self.runs.fed_names.isdisjoint(function.nodes())
                if function in self._feeding or names_feeds or any(map(self.has_run, calls)):
                    self._running.add(function)

    def _spread(self) -> bool:
        """One round, in which values and functions take their stage from their sources."""
        self._known.clear()
        before = self._state()
        for node, function in self.program.function_of.items():
            if isinstance(node, ast.stmt):
                self._assign(node)
            elif isinstance(node, ast.Call):
                for callee in self.program.callees(node):
                    for parameter, argument in self.program.arguments(node, callee).items():
                        self._raise(self.program.values[parameter], self.of(argument))
            elif (value := self.program.values.get(node)) and value.is_parameter and value.home is function:
                kinds = self.program.seen.kinds.get(node, set())
                is_tensor = kinds & TENSORS and "initial" not in kinds
                self._raise(value, Stage.STEP if is_tensor else Stage.GONE if kinds & GONE else Stage.ONCE)
        for function in self.program.functions:
            self._give_role(function)
        return before != self._state()

    def _state(self) -> object:
        roles = [(function.role, function.builds_object) for function in self.program.functions]
        return (
            [value.stage for value in self.program.values.values()],
            roles,
            len(self._acting),
            len(self.moved),
        )

    def _raise(self, value: Value, stage: Stage) -> None:
        if value.stage is Stage.ONCE or (stage is Stage.STEP and value not in self.runs.bundles.values):
            value.stage = stage

    def _assign(self, statement: ast.stmt) -> None:
        if statement in self.runs.state_loops or self.program.parent(statement) in self.runs.state_loops:
            return
        is_choice = blocks_of(statement) and not isinstance(statement, ast.With)
        if is_choice and self.of_statement(statement) is Stage.STEP and not self.has_run(statement):
            self.move(leaves_of(statement))
        if pairs := self.parallel(statement):
            for target, source in pairs:
                for value in self.values_of([target]):
                    self._raise(value, self.of(source))
        elif isinstance(statement, ast.With):
            for item in statement.items:
                is_scope = self.program.old_name(item.context_expr).endswith("scope")
                for value in self.values_of(filter(None, [item.optional_vars])):
                    self._raise(value, Stage.GONE if is_scope else self.of(item.context_expr))
        else:
            is_moved = isinstance(statement, Definition) and self.of_statement(statement) is Stage.STEP
            is_moved |= self.updates_a_variable(statement)
            stages = {self.of(each) for each in header_of(statement)}
            stage = Stage.STEP if is_moved or Stage.STEP in stages else max(stages, default=Stage.ONCE)
            for value in self.written(statement):
                self._raise(value, stage)

    def parallel(self, statement: ast.stmt) -> list[tuple[ast.expr, ast.expr]]:
        """The pairs of `a, b = c, d`, if they could as well be assigned in turn."""
        match statement:
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(sources)) if len(targets) == len(sources):
                read = {
                    ast.unparse(node)
                    for source in sources
                    for node in ast.walk(source)
                    if isinstance(node, ast.expr)
                }
                if not read & set(map(ast.unparse, targets)):
                    return list(zip(targets, sources, strict=True))
        return []

    def _give_role(self, function: Function) -> None:
        statements = [node for node in function.nodes() if isinstance(node, ast.stmt)]
        stepped = [each for each in statements if self.of_statement(each) is Stage.STEP]
        stepped += [each for each in statements if each in self.placeholders.statements]
        assigned = [
            value for each in stepped if not isinstance(each, ast.Expr) for value in self.written(each)
        ]
        stored = [value for value in assigned if self._is_read_outside(value, function)]
        takes_tensors = any(self.program.values[each].stage is Stage.STEP for each in function.parameters)
        is_constructor = function.name == "__init__" and bool(
            stepped or takes_tensors or function in self._makers
        )
        if function.parent is None or function in self._running or stored or is_constructor:
            function.role = Role.OPEN
            function.builds_object = bool(function.receiver) and (
                function.name == "__init__" or any(value.is_attribute for value in stored)
            )
        elif stepped or any(each.role is Role.PURE for each in self.program.rivals(function)):
            function.role = Role.MAKER if function in self._makers else Role.PURE
            if any(isinstance(each, ast.Expr) for each in stepped) or any(self.free_tensors(function)):
                self._acting.add(function)

    def _is_read_outside(self, value: Value, function: Function) -> bool:
        if not value.is_attribute:
            return value.home is not function and any(
                self.program.function_of.get(each) is function for each in value.stores
            )
        return any(function not in self.program.function_of[load].outward() for load in value.loads)

    def free_tensors(self, function: Function, following: tuple[Function, ...] = ()) -> list[Value]:
        """Those that a function, or one that it calls, takes from its object or from around it."""
        found: list[Value] = []
        # A caller passes the same to each version of a method.
        versions = [function] if function.name == "__init__" else self.program.rivals(function)
        for version in versions:
            own: list[Value] = []
            for node in (each for each in ast.walk(version.node) if each in self.program.function_of):
                value, callee = self.program.values.get(node), self._callee(node)
                if value and value.stage is Stage.STEP:
                    is_own = not isinstance(node, ast.Attribute) or self.program.is_self(node.value)
                    own += [self.carrying.origin(value) or value] * (
                        is_own and node not in self.runs.fed_names
                    )
                elif (
                    callee
                    and callee.role in (Role.PURE, Role.MAKER)
                    and callee not in (*versions, *following)
                ):
                    own += self.free_tensors(callee, (*versions, *following))
            found += [value for value in own if not self._is_local(value, version)]
        return list(dict.fromkeys(found))

    def _is_local(self, value: Value, function: Function) -> bool:
        if isinstance(value.home, Function):
            return function in value.home.outward()
        return all(function in self.program.function_of[store].outward() for store in value.stores)

    def _moves_with_steps(self, function: Function) -> bool:
        """An inner function goes along with the tensors, unless it can be seen from where they go."""
        outer = function.parent
        if function.role is not Role.PURE or function.cls or not outer or not outer.parent:
            return False
        return outer.role is not Role.OPEN or outer.builds_object or bool(self.free_tensors(function))

    def move(self, statements: Iterable[ast.stmt]) -> None:
        for statement in statements:
            self.moved.add(statement)
            for value in self.written(statement):
                if not value.is_parameter or not isinstance(statement, ast.Expr):
                    value.stage = Stage.STEP
        self._known.clear()
