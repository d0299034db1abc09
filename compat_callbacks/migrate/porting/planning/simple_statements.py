"""Plans a statement that has no block."""

import ast
import re

from ..reading.functions import Role, own_nodes
from ..reading.old_calls import PLACEHOLDERS
from ..reading.program import TENSORS
from ..reading.values import Stage, Value
from ..refusal import Obstacle, RefusedPortError
from . import sessions
from .blocks import Blocks, Parts
from .coding import parts_of
from .expressions import Expressions
from .graph_calls import spec_code
from .plan import BREAK_IN_STRING, Line, Needs

_TARGETS = re.compile(r".*= *(\\\n\s*)?", re.DOTALL)


class SimpleStatements:
    def __init__(self, blocks: Blocks) -> None:
        self.planning, self.function, self.is_cut = blocks.planning, blocks.function, blocks.is_cut
        self.program, self.stages, self.plan = blocks.program, blocks.stages, blocks.plan
        self.expressions = blocks.expressions

    def parts(self, statement: ast.stmt, pair: tuple[list[ast.expr], ast.expr] | None) -> Parts:
        program, stages = self.program, self.stages
        targets, source = pair or (getattr(statement, "targets", []), getattr(statement, "value", None))
        written = [
            value for value in stages.written(statement) if not pair or value in stages.values_of(targets)
        ]
        stage = (
            max([stages.of(source), *(each.stage for each in written)])
            if pair and source
            else stages.of_statement(statement)
        )
        if stage is Stage.GONE or self._is_needless(statement, source, written):
            return Parts()
        if groups := stages.placeholders.statements.get(statement):
            return Parts([self._specs(statement, groups)])
        if stage is Stage.STEP and isinstance(source, ast.Call) and program.old_name(source) in PLACEHOLDERS:
            return self._placeholder(statement, source, written)
        is_stepped = stage is Stage.STEP and self.is_cut
        expressions = self.expressions(statement, is_stepped)
        line = Line(
            node=statement,
            defines=[*written, *stages.changed_by_calls(statement)],
            needs=expressions.site.needs,
        )
        try:
            if is_stepped and self.function.role is Role.OPEN:
                self._check(statement, line.needs)
            self._fill(line, expressions, statement, pair)
        except RefusedPortError as problem:
            if not is_stepped or self.function.role is not Role.OPEN or not isinstance(statement, ast.Assign):
                raise
            line.problem, line.code = (
                problem,
                " ".join(self._names_in(expressions, source or statement)) or "None",
            )
        if self.function.role is Role.OPEN and source in self.plan.holders and not line.problem:
            expressions.site.earlier += self._without_metric_value(line, statement)
        line.needs.builds_weights |= expressions.reached_weights(statement)
        spelled = self.plan.replaced(line.code, lambda thing: getattr(thing, "name", "?"))
        line.is_changed = program.source(statement).split() != spelled.replace(BREAK_IN_STRING, " ").split()
        line.is_droppable = (
            bool(self.is_cut and line.target and written and source)
            and _is_plain(source)
            and all(map(self._is_followed, written))
        )
        if not is_stepped:
            self._note_holders(source or statement, written)
        return (
            Parts(expressions.site.before, [*expressions.site.earlier, line])
            if is_stepped
            else Parts([*expressions.site.before, line])
        )

    def _without_metric_value(self, line: Line, statement: ast.stmt) -> list[Line]:
        """A metric's value is fetched with no feeds, so it gets a statement of its own."""
        match statement:
            case ast.Assign([ast.Tuple([_, _])], call) if self.program.old_name(call).startswith("metrics."):
                value, update = line.defines[:2]
                own, rest = (f"{self.plan.token(each)} = " for each in (value, update))
                line.code, line.target, line.defines = (
                    f"{rest}{line.code.removeprefix(line.target)}[1]",
                    rest,
                    [update],
                )
                code = f"{own}{self.plan.token(self.plan.holders[call])}.result()"
                return [Line(code, node=statement, target=own, defines=[value])]
        return []

    def _is_followed(self, value: Value) -> bool:
        """Whether each use of it is a token, so that the plan can tell when none is left."""
        around = (each for load in value.loads for each in self.program.ancestors(load))
        return (
            bool(value.loads)
            and not value.is_attribute
            and not any(isinstance(each, ast.JoinedStr) for each in around)
        )

    def _is_needless(self, statement: ast.stmt, source: ast.expr | None, written: list[Value]) -> bool:
        """A copy of a tensor's or a module's name, a summary writer's graph, or the choice of tf-keras."""
        match statement:
            case ast.Assign([ast.Subscript(_, ast.Constant("TF_USE_LEGACY_KERAS"))]):
                return True
        if isinstance(statement, ast.Assign) and self.program.old_name(statement.targets[0]) and not written:
            return True
        if isinstance(source, ast.Call) and getattr(source.func, "attr", "") == "add_graph":
            return "writer" in self.program.kinds(getattr(source.func, "value", source))
        is_assigned = isinstance(statement, ast.Assign) and bool(written)
        if is_assigned and all(self._only_announces(statement, value) for value in written):
            return True
        return is_assigned and all(self.planning.links.meaning(value) is not value for value in written)

    def _only_announces(self, statement: ast.stmt, value: Value) -> bool:
        """Whether it is the `self.loss = None` before a tensor."""
        blank = set(value.stores) - set(self.program.real_stores(value))
        return value.stage is Stage.STEP and any(
            self.program.statement_of(each) is statement for each in blank
        )

    def _names_in(self, expressions: Expressions, node: ast.AST) -> list[str]:
        values = (self.program.values.get(each) for each in ast.walk(node) if isinstance(each, ast.Name))
        return [expressions.value(value) for value in values if value and value.stage is Stage.STEP]

    def _check(self, statement: ast.stmt, needs: Needs) -> None:
        """What is no part of the graph must not end up in a step, or be dropped with an unused tensor."""
        program = self.program
        if isinstance(statement, ast.Return):
            raise program.refusal(
                statement,
                f"`{self.function.name}` makes placeholders or runs the graph, and returns tensors. "
                "Make it the `__init__` of a class, and keep them as attributes",
                Obstacle.RETURNED_TENSORS,
            )
        is_graphs = not isinstance(statement, ast.Delete)
        if isinstance(statement, ast.Expr) and isinstance(call := statement.value, ast.Call):
            receiver = getattr(call.func, "value", None)
            needs.only_looks = program.source(call.func) == "print"
            is_graphs = needs.only_looks or bool(
                program.old_name(call) or program.callee(call) or program.kinds(call) & TENSORS
            )
            is_graphs |= receiver is not None and self.stages.of(receiver) is Stage.STEP
        needs.only_looks |= isinstance(statement, ast.Assert)
        if not is_graphs or self.stages.has_run(statement):
            raise program.refusal(
                statement,
                "plain Python uses a tensor of the graph here. Fetch it with a run, or delete the line",
            )

    def _fill(
        self,
        line: Line,
        expressions: Expressions,
        statement: ast.stmt,
        pair: tuple[list[ast.expr], ast.expr] | None,
    ) -> None:
        if pair:
            line.target = f"{expressions.code(pair[0][0])} = "
            line.code = line.target + expressions.code(pair[1])
        elif isinstance(statement, ast.Assign):
            ignored = sessions.ignored_targets(expressions, statement)
            value = expressions.code(statement.value)
            line.code = expressions.spliced(statement, statement.targets, [(statement.value, "\x04")])
            before, _, after = line.code.partition("\x04")
            if ignored:
                left = [
                    expressions.code(each)
                    for each in getattr(statement.targets[0], "elts", ())
                    if each not in ignored
                ]
                before, after = f"{', '.join(left)} = " * bool(left), ""
            line.code = before + value + after
            is_whole = all(
                isinstance(each, ast.Name | ast.Tuple | ast.List)
                or (expressions.stages.of(each) is Stage.STEP and isinstance(each, ast.Attribute))
                for each in statement.targets
            )
            line.target = found[0] if is_whole and (found := _TARGETS.match(before)) else ""
        elif isinstance(statement, ast.AugAssign) and self.stages.updates_a_variable(statement):
            # That made a new tensor, and today raises.
            name, sign = expressions.code(statement.target), ast.unparse(statement).split()[1][:-1]
            line.code = f"{name} = {name} {sign} {expressions.operand(statement.value)}"
        elif isinstance(statement, ast.Global | ast.Nonlocal):
            line.code = self._declaration(statement)
        else:
            line.code = expressions.spliced(statement, parts_of(statement))

    def _declaration(self, statement: ast.Global | ast.Nonlocal) -> str:
        used = {
            node.id: self.program.values.get(node)
            for node in self.function.nodes()
            if isinstance(node, ast.Name)
        }
        names = [
            self.plan.token(value) if (value := used.get(name)) else name
            for name in statement.names
            if getattr(used.get(name), "stage", Stage.ONCE) is Stage.ONCE
        ]
        return f"{type(statement).__name__.lower()} {', '.join(names)}" if names else ""

    def _placeholder(self, statement: ast.stmt, call: ast.Call, written: list[Value]) -> Parts:
        """In `self.x = layer = tf.placeholder(...)`, the name that keeps it gets the spec."""
        if not written or not isinstance(statement, ast.Assign) or len(written) != len(statement.targets):
            raise self.program.refusal(call, "this placeholder has no name of its own. Assign it to one")
        value, *others = sorted(written, key=lambda each: (len(each.stores), not each.is_attribute))
        spec, token = self.planning.links.spec_of(value), self.plan.token
        code = f"{token(spec)} = {spec_code(self.expressions(statement, False), call)}"
        copies = [
            Line(
                f"{token(each)} = {token(value)}", node=statement, target=f"{token(each)} = ", defines=[each]
            )
            for each in others
        ]
        return Parts([Line(code, node=statement, defines=[spec], is_changed=True)], copies)

    def _specs(self, statement: ast.stmt, groups: list[ast.AST]) -> Line:
        """A statement that makes or fills groups of placeholders now does so with their specs."""
        specs = {each: self.planning.links.spec_of(self.program.values[each]) for each in groups}
        inside = set(ast.walk(statement))
        around = {each for group in groups for each in self.program.ancestors(group) if each in inside}
        others = {part for each in around for part in parts_of(each)} - around - set(groups)
        given = [(group, self.plan.token(spec)) for group, spec in specs.items()]
        code = self.expressions(statement, False).spliced(statement, others, given)
        return Line(code, node=statement, defines=list(specs.values()), is_changed=True)

    def _note_holders(self, source: ast.AST, written: list[Value]) -> None:
        match source:
            case ast.Call(ast.Attribute(receiver)) if (
                receiver in self.program.values and not self.program.is_self(receiver)
            ):
                if (callee := self.program.callee(source)) and callee.builds_object:
                    self.plan.holders[source] = self.program.values[receiver]
        for node in (
            own_nodes(source)
            if (written and self.is_cut) or any(each.is_attribute for each in written)
            else ()
        ):
            if self.stages.makes(node) or (isinstance(node, ast.Call) and self.program.constructed(node)):
                self.plan.holders.setdefault(node, written[0])


def _is_plain(node: ast.AST | None) -> bool:
    """Whether it has no effect: it calls nothing but the methods of a string."""
    calls = [each for each in ast.walk(node) if isinstance(each, ast.Call)] if node else []
    return all(
        getattr(each.func, "id", "") == "str" or isinstance(getattr(each.func, "value", None), ast.Constant)
        for each in calls
    )
