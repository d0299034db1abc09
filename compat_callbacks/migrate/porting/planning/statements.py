"""Plans a function's statements: each stays where it is, goes to the steps, or is cut into both parts."""

import ast
import dataclasses
import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from ..reading.functions import Definition, Function, Role, blocks_of, header_of, own_nodes
from ..reading.program import TENSORS
from ..reading.stages import PLACEHOLDERS
from ..reading.values import Stage, Value
from ..refusal import RefusedPortError
from . import imports, loops, scopes, sessions
from .expressions import Expressions, parts_of
from .layout import Range
from .library_calls import bound
from .plan import Line, Needs, StepCall, Unit, has_code
from .site import Planning, Site

_TARGETS = re.compile(r".*= *(\\\n\s*)?", re.DOTALL)


@dataclass
class Parts:
    once: list[Line] = field(default_factory=list)
    stepped: list[Line] = field(default_factory=list)

    def add(self, other: "Parts") -> None:
        self.once += other.once
        self.stepped += other.stepped


class Statements:
    def __init__(self, planning: Planning, function: Function) -> None:
        self.planning, self.function = planning, function
        self.program, self.stages, self.plan = planning.program, planning.stages, planning.plan
        self.text = planning.texts[function.module]
        self._is_cut = function.role in (Role.OPEN, Role.MAKER)
        self.scope_defaults: list[tuple[list[str], list[ast.keyword]]] = []
        self.after: list[str] = []  # the control dependencies that are in force
        self._time = (0, 0)

    def block(self, statements: Sequence[ast.stmt], keeps_units: bool) -> Parts:
        """With `keeps_units`, the lines for the steps go to the plan, and an anchor to each one's place."""
        parts = Parts()
        for statement in statements:
            if self.function.role is Role.OPEN:
                ticks = (
                    self.program.seen.ticks.get(node, 0)
                    for part in header_of(statement)
                    for node in ast.walk(part)
                )
                self._time = max(self._time[0], max(ticks, default=0)), self._time[1] + 1
            found = self.statement(statement, keeps_units)
            parts.add(self.anchored(found) if keeps_units else found)
        return parts

    def anchored(self, parts: Parts) -> Parts:
        for line in parts.stepped:
            self._time = self._time[0], self._time[1] + 1
            parts.once.append(anchor := Line(node=line.node, above=[""] * (line.above[:1] == [""])))
            self.plan.units.append(Unit(line, self.function, self._time, anchor))
        return Parts(parts.once)

    def statement(self, statement: ast.stmt, keeps_units: bool) -> Parts:
        if isinstance(statement, ast.Import | ast.ImportFrom):
            return Parts([self._commented(Line(imports.code(self.planning, statement), node=statement))])
        if isinstance(statement, Definition):
            return self._definition(statement)
        if isinstance(statement, ast.With) and scopes.is_of_the_graph(self.stages, statement):
            return scopes.parts(self, statement, keeps_units)
        if statement in self.planning.runs.state_loops:
            return self._whole_state(statement)
        if blocks_of(statement) or isinstance(statement, ast.ClassDef):
            return self._compound(statement, keeps_units and self.stages.has_run(statement))
        pairs = self.stages.parallel(statement) if self._is_cut else []
        if pairs and any(
            self.stages.of(source) is not Stage.ONCE or self._names_a_collection(source)
            for _, source in pairs
        ):
            parts = Parts()
            for target, source in pairs:
                parts.add(self._simple(statement, ([target], source)))
        else:
            parts = self._simple(statement, None)
        lines = parts.stepped or parts.once or parts.once.append(Line(node=statement)) or parts.once
        self._commented(lines[0 if pairs else -1], [*parts.once, *parts.stepped])
        return parts

    def _names_a_collection(self, node: ast.AST) -> bool:
        return any(self.program.old_name(each).startswith("GraphKeys") for each in ast.walk(node))

    def expressions(self, statement: ast.stmt, is_stepped: bool) -> Expressions:
        site = Site(self.function, statement, is_stepped and self._is_cut, list(self.scope_defaults))
        site.needs.after += self.after
        return Expressions(self.planning, site)

    def _commented(self, line: Line, others: Sequence[Line] = ()) -> Line:
        assert line.node
        calls = [each for each in self.plan.things_in(line.code) if isinstance(each, StepCall)]
        fed = [Line(code) for call in calls for code in call.arguments or ()]
        self.text.give_comments(line, self.function.module.layout.extent(line.node), [*others, *fed])
        return line

    def _definition(self, statement: Definition) -> Parts:
        function = self.program.defined[statement]
        needs = self.planning.planned(function).needs
        lines = self.planning.definitions[function]
        if self._is_cut and self.stages.of_statement(statement) is Stage.STEP:
            lines[0].defines, lines[0].needs = (
                [self.program.values[statement]],
                dataclasses.replace(needs, has_effect=False, uses_tape=False, adds_to=set()),
            )
            return Parts([], lines)
        return Parts(
            []
            if function.role is Role.MAKER and (function.cls or (function.parent and function.parent.parent))
            else lines
        )

    def _whole_state(self, loop: ast.stmt) -> Parts:
        dictionary, state, values = map(
            self.expressions(loop, False).code, self.planning.runs.state_loops[loop]
        )
        return Parts([self._commented(Line(f"{dictionary}[{state}] = {values}", node=loop))])

    def _simple(self, statement: ast.stmt, pair: tuple[list[ast.expr], ast.expr] | None) -> Parts:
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
        if (
            source
            and program.old_name(source) in PLACEHOLDERS
            and len(written) == 1
            and isinstance(source, ast.Call)
        ):
            return Parts([self._spec(statement, targets[0], source, written[0])])
        is_stepped = stage is Stage.STEP and self._is_cut
        expressions = self.expressions(statement, is_stepped)
        line = Line(node=statement, defines=[*written, *stages.changed_by_calls(statement)], needs=expressions.site.needs)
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
        line.needs.builds_weights |= expressions.reached_weights(statement)
        line.is_changed = program.source(statement) != self.plan.replaced(
            line.code, lambda thing: getattr(thing, "name", "?")
        )
        line.is_droppable = (
            bool(self._is_cut and line.target and written and source)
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

    def _is_followed(self, value: Value) -> bool:
        """Whether each use of it is a token, so that the plan can tell when none is left."""
        around = (each for load in value.loads for each in self.program.ancestors(load))
        return (
            bool(value.loads)
            and not value.is_attribute
            and not any(isinstance(each, ast.JoinedStr) for each in around)
        )

    def _is_needless(self, statement: ast.stmt, source: ast.expr | None, written: list[Value]) -> bool:
        """A copy of a tensor's or a module's name, or the graph for a summary writer."""
        if isinstance(statement, ast.Assign) and self.program.old_name(statement.targets[0]) and not written:
            return True
        if isinstance(source, ast.Call) and getattr(source.func, "attr", "") == "add_graph":
            return "writer" in self.program.kinds(getattr(source.func, "value", source))
        is_assigned = isinstance(statement, ast.Assign) and bool(written)
        return is_assigned and all(self.planning.links.meaning(value) is not value for value in written)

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

    def _spec(self, statement: ast.stmt, target: ast.expr, call: ast.Call, value: Value) -> Line:
        expressions, name = self.expressions(statement, False), self.program.old_name(call)
        given = bound(name, call)
        shape = expressions.code(given["shape"]) if "shape" in given else "None"
        kind = "SparseTensorSpec" if "sparse" in name else "TensorSpec"
        spec = self.planning.links.spec_of(value)
        code = f"{self.plan.token(spec)} = tf.{kind}({shape}, {expressions.code(given['dtype'])})"
        return Line(code, node=statement, defines=[spec], is_changed=True)

    def _note_holders(self, source: ast.AST, written: list[Value]) -> None:
        match source:
            case ast.Call(ast.Attribute(receiver)) if receiver in self.program.values and not self.program.is_self(receiver):
                if (callee := self.program.callee(source)) and callee.builds_object:
                    self.plan.holders[source] = self.program.values[receiver]
        for node in (
            own_nodes(source)
            if (written and self._is_cut) or any(each.is_attribute for each in written)
            else ()
        ):
            if self.stages.makes(node) or (isinstance(node, ast.Call) and self.program.constructed(node)):
                self.plan.holders.setdefault(node, written[0])

    def _compound(self, statement: ast.stmt, keeps_units: bool) -> Parts:
        is_stepped = self._is_cut and self.stages.has_steps(statement) and not keeps_units
        if keeps_units and self.stages.of_statement(statement) is Stage.STEP:
            raise self.program.refusal(
                statement, "runs depend on a tensor of the graph here. Name each tensor that they use"
            )
        once: list[Line] = []
        stepped: list[Line] = []
        hoisted: list[Line] = []
        clauses = [
            (header, extent, block, self.block(block, keeps_units))
            for header, extent, block in self._clauses(statement)
        ]
        has_once = any(has_code(parts.once) for *_, parts in clauses)
        is_whole = is_stepped and (self.stages.of_statement(statement) is Stage.STEP or not has_once)
        anchors = {unit.anchor for unit in self.plan.units}
        has_anchors = any(line in anchors for *_, parts in clauses for line in parts.once)
        if not is_stepped and not has_once and not has_anchors and self._can_go(statement):
            return Parts(self._only_comments(clauses))
        for header, extent, block, parts in clauses:
            if is_whole:
                hoisted += parts.once
            else:
                once.append(self._clause(statement, header, extent, block, parts.once, False))
            if is_stepped:
                stepped.append(self._clause(statement, header, extent, block, parts.stepped, True, hoisted))
            self.text.give_comments((stepped or once)[-1], extent)
        for lines in (once, stepped):
            for clause, following in itertools.pairwise(lines):
                clause.next_clause = following
        if isinstance(statement, ast.ClassDef):
            return Parts([*self._classes_from(statement), once[0]])
        joined = (
            loops.joined(self, statement, hoisted, once[0] if once else None, stepped[0])
            if is_stepped
            else Parts(once[:1])
        )
        if isinstance(statement, ast.For | ast.While) and not keeps_units:
            loops.find_lasting_holders(self, statement)
        return joined

    def _can_go(self, statement: ast.stmt) -> bool:
        return isinstance(statement, ast.If) and not any(
            isinstance(node, ast.Call) and (self.program.callee(node) or self.stages.has_run(node))
            for node in ast.walk(statement.test)
        )

    def _only_comments(self, clauses: list[tuple[list[ast.AST], Range, list[ast.stmt], Parts]]) -> list[Line]:
        lines = []
        for _, extent, _, parts in clauses:
            self.text.give_comments(line := Line(), extent)
            lines += [line, *parts.once]
        return lines

    def _classes_from(self, cls: ast.ClassDef) -> list[Line]:
        """The classes that its methods have become."""
        helpers = [
            function
            for function in self.program.functions
            if function.role is Role.MAKER and any(each.cls is cls for each in function.outward())
        ]
        return [line for function in helpers for line in self.planning.definitions[function]]

    def _clauses(self, statement: ast.stmt) -> list[tuple[list[ast.AST], Range, list[ast.stmt]]]:
        """The expressions in each header, where it is, and its block."""
        module, found = self.function.module, []
        headed = [statement, *getattr(statement, "handlers", ()), *getattr(statement, "cases", ())]
        for node in (each for each in headed if hasattr(each, "body")):
            if isinstance(node, ast.match_case):
                raise self.program.refusal(statement, "`match` is not ported. Use `if`")
            parts = [each for each in ast.iter_child_nodes(node) if isinstance(each, ast.expr)]
            parts += [part for item in getattr(node, "items", ()) for part in parts_of(item)]
            found.append((parts, self.text.clause_extent(node.body, module.start_of(node)), node.body))
        for block in filter(None, (getattr(statement, "orelse", []), getattr(statement, "finalbody", []))):
            if module.source(block[0]).startswith("elif") and isinstance(block[0], ast.If):
                found += self._clauses(block[0])
            else:
                found.append(([], self.text.clause_extent(block, None), block))
        return found  # type: ignore[return-value]

    def _clause(
        self,
        statement: ast.stmt,
        header: list[ast.AST],
        extent: Range,
        block: list[ast.stmt],
        body: list[Line],
        is_stepped: bool,
        hoisted: list[Line] | None = None,
    ) -> Line:
        expressions = self.expressions(statement, is_stepped)
        line = Line(
            expressions.spliced_range(extent, header), body=body, node=statement, needs=expressions.site.needs
        )
        line.defines = list(self.stages.written(statement)) if header else []
        self.text.shape(line, extent, block)
        if hoisted is not None:
            hoisted += expressions.site.before
        return line


def _is_plain(node: ast.AST | None) -> bool:
    """Whether it has no effect: it calls nothing but the methods of a string."""
    calls = [each for each in ast.walk(node) if isinstance(each, ast.Call)] if node else []
    return all(
        getattr(each.func, "id", "") == "str" or isinstance(getattr(each.func, "value", None), ast.Constant)
        for each in calls
    )
