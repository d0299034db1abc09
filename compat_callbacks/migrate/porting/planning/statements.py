"""Plans a function's statements: each stays where it is, goes to the steps, or is cut into both parts."""

import ast
import dataclasses
import itertools
from collections.abc import Sequence

from ..reading.functions import Definition, Role, blocks_of
from ..reading.values import Stage
from . import imports, loops, scopes
from .blocks import Blocks, Parts
from .coding import parts_of
from .layout import Range
from .plan import Line, StepCall, has_code
from .simple_statements import SimpleStatements


class Statements(Blocks):
    def statement(self, statement: ast.stmt, keeps_units: bool) -> Parts:
        if isinstance(statement, ast.Import | ast.ImportFrom):
            return Parts([self._commented(Line(imports.code(self.planning, statement), node=statement))])
        if isinstance(statement, Definition):
            return self._definition(statement)
        if isinstance(statement, ast.With) and scopes.is_of_the_graph(self.stages, statement):
            return scopes.parts(self, statement, keeps_units)
        if statement in self.planning.runs.state_loops:
            return self._whole_state(statement)
        if run := self.planning.runs.op_loops.get(statement):
            return Parts(
                [self._commented(Line(self.expressions(statement, False).code(run), node=statement))]
            )
        if isinstance(statement, ast.If) and (is_taken := self._asks_for_a_session(statement)) is not None:
            parts = self.block(statement.body if is_taken else statement.orelse, keeps_units)
            self.text.give_comments(comments := Line(), self._clauses(statement)[0][1])
            return Parts([comments, *parts.once], parts.stepped)
        if blocks_of(statement) or isinstance(statement, ast.ClassDef):
            return self._compound(statement, keeps_units and self.stages.has_run(statement))
        pairs = self.stages.parallel(statement) if self.is_cut else []
        if pairs and any(
            self.stages.of(source) is not Stage.ONCE or self._names_a_collection(source)
            for _, source in pairs
        ):
            parts = Parts()
            for target, source in pairs:
                parts.add(SimpleStatements(self).parts(statement, ([target], source)))
        else:
            parts = SimpleStatements(self).parts(statement, None)
        parts.once += [Line(node=statement)] * (not parts.once and not parts.stepped)  # for its comments
        lines = parts.stepped or parts.once
        self._commented(lines[0 if pairs else -1], [*parts.once, *parts.stepped])
        return parts

    def _asks_for_a_session(self, statement: ast.If) -> bool | None:
        """The answer to `if sess:` and its like. The port can always compute, as if it had one."""
        match statement.test:
            case ast.UnaryOp(ast.Not(), session) | ast.Compare(
                session, [ast.Is() | ast.Eq()], [ast.Constant(None)]
            ):
                answer = False
            case ast.Compare(session, [ast.IsNot() | ast.NotEq()], [ast.Constant(None)]) | session:
                answer = True
        value = self.program.values.get(session)
        is_passed = value is not None and value.is_parameter and value.stage is Stage.GONE
        other = statement.orelse if answer else statement.body
        return answer if is_passed and not any(map(self.program.was_reached, other)) else None

    def _names_a_collection(self, node: ast.AST) -> bool:
        return any(self.program.old_name(each).startswith("GraphKeys") for each in ast.walk(node))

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
        if self.is_cut and self.stages.of_statement(statement) is Stage.STEP:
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

    def _compound(self, statement: ast.stmt, keeps_units: bool) -> Parts:
        is_stepped = self.is_cut and self.stages.has_steps(statement) and not keeps_units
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
        if isinstance(statement, ast.For | ast.While | ast.With):
            hoisted += loops.taken_out(self, statement, clauses[0][-1])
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
        if once and stepped:
            once[0].above = [text for text in stepped[0].above[:2] if not text]
        for lines in (once, stepped):
            for clause, following in itertools.pairwise(lines):
                clause.next_clause = following
        if isinstance(statement, ast.ClassDef):
            return Parts([*self._classes_from(statement), once[0]])
        joined = (
            loops.joined(self, statement, hoisted, once[0] if once else None, stepped[0])
            if is_stepped
            else Parts([*hoisted, *once[:1]])
        )
        if is_stepped and self.function.role is Role.OPEN and scopes.is_a_device(self.program, statement):
            # A line at a time, so that a tape can end between them. Neighbours are joined again in the end.
            joined.stepped = scopes.line_by_line(joined.stepped[0])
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
        module, found = self.function.module, list[tuple[list[ast.AST], Range, list[ast.stmt]]]()
        headed = [statement, *getattr(statement, "handlers", ()), *getattr(statement, "cases", ())]
        for node in (each for each in headed if hasattr(each, "body")):
            if isinstance(node, ast.match_case):
                raise self.program.refusal(statement, "`match` is not ported. Use `if`")
            parts: list[ast.AST] = [each for each in ast.iter_child_nodes(node) if isinstance(each, ast.expr)]
            parts += [part for item in getattr(node, "items", ()) for part in parts_of(item)]
            found.append((parts, self.text.clause_extent(node.body, module.start_of(node)), node.body))
        for block in filter(None, (getattr(statement, "orelse", []), getattr(statement, "finalbody", []))):
            if module.source(block[0]).startswith("elif") and isinstance(block[0], ast.If):
                found += self._clauses(block[0])
            else:
                found.append(([], self.text.clause_extent(block, None), block))
        return found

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
