"""Finds each `Session.run`, `eval` and `run` of an op, with its fetches and feeds."""

import ast
from dataclasses import dataclass, field

from .bundles import Bundles
from .placeholders import Placeholders
from .program import TENSORS, Program
from .values import Value

_EVALUATED = TENSORS | {"variable", "constant", "initial"}


@dataclass(eq=False)
class Run:
    call: ast.Call
    fetches: ast.expr
    feeds: ast.expr | None
    keys: list[ast.expr] = field(default_factory=list)
    optional: list[ast.expr] = field(default_factory=list)  # the keys that only some branches feed
    parts: list[ast.expr] = field(default_factory=list)  # the keys that are parts of a group of placeholders
    # Its keys can do without their group's name, since no run that shares them feeds more.
    feeds_one_group: bool = False

    @property
    def written_feeds(self) -> list[tuple[ast.expr, ast.expr]] | None:
        """The pairs of a dictionary that stands in the call itself. None for any other."""
        if self.feeds is None:
            return []
        if isinstance(self.feeds, ast.Dict) and all(self.feeds.keys) and not self.parts:
            return list(zip(self.keys, self.feeds.values, strict=True))
        return None


class Runs:
    def __init__(self, program: Program) -> None:
        self.bundles = Bundles(program)
        self._program, self.placeholders = program, Placeholders(program)
        self.keys: set[ast.AST] = set()
        # Dictionaries that pair a list of placeholders with a list of values, each with those two lists.
        self.zipped: dict[ast.AST, tuple[ast.expr, ast.expr]] = {}
        # Loops that feed a cell's state piece by piece, each with the dictionary, the state and its values.
        self.state_loops: dict[ast.AST, tuple[ast.expr, ast.expr, ast.expr]] = {}
        self.op_loops: dict[ast.AST, ast.Call] = {}  # each with its one run
        found = (self._run(node) for node in program.function_of if isinstance(node, ast.Call))
        self.by_call: dict[ast.AST, Run] = {run.call: run for run in found if run}
        for run in self.by_call.values():
            run.keys = self._keys(run.feeds, frozenset()) if run.feeds else []
            self.keys.update(run.keys)
            run.parts = list(filter(self.placeholders.is_part, run.keys))
            run.optional = [key for key in run.keys if key not in run.parts and self._is_optional(run, key)]
        self.fed_names = {self.placeholders.root_of(key) for key in self.keys}
        for run in self.by_call.values():
            run.feeds_one_group = self._feeds_one_group(run)

    def _feeds_one_group(self, run: Run) -> bool:
        sharing = [other for other in self.by_call.values() if set(other.keys) & set(run.keys)]
        keys = [key for other in sharing for key in other.keys]
        names = {self._program.source(self.placeholders.root_of(key)).rpartition(".")[2] for key in keys}
        return len(names) == 1 and all(map(self.placeholders.is_part, keys))

    def _is_optional(self, run: Run, key: ast.expr) -> bool:
        program = self._program
        alike = [each for each in run.keys if program.source(each) == program.source(key)]
        dictionaries = {
            program.parent(each) for each in run.keys if isinstance(program.parent(each), ast.Dict)
        }
        value = program.values.get(run.feeds) if run.feeds else None
        sources = [
            each for each in map(program.assigned, value.stores if value else ()) if each in dictionaries
        ]
        if sources and all(any(program.parent(each) is source for each in alike) for source in sources):
            return False
        around_run = set(program.ancestors(run.call))
        return all(
            any(isinstance(outer, ast.If) and outer not in around_run for outer in program.ancestors(each))
            for each in alike
        )

    def _run(self, call: ast.Call) -> Run | None:
        if not isinstance(call.func, ast.Attribute) or call.func.attr not in ("run", "eval"):
            return None
        program, receiver = self._program, call.func.value
        kinds, given = program.kinds(receiver), {each.arg: each.value for each in call.keywords}
        is_unseen_op = not kinds and isinstance(receiver, ast.Call) and program.old_name(receiver)
        # An op's `run` takes its feeds first, so only a session's has an argument before them.
        if "session" in kinds or (not kinds and call.args and "feed_dict" in given):
            given |= zip(("fetches", "feed_dict", "options", "run_metadata"), call.args, strict=False)
        elif kinds & (_EVALUATED | {"init"}) or is_unseen_op or "feed_dict" in given or "session" in given:
            names = ("session",) if "variable" in kinds else ("feed_dict", "session")
            given |= {**dict(zip(names, call.args, strict=False)), "fetches": receiver}
        else:
            return None
        if loop := self._loop_over_ops(call, given):
            self.op_loops[loop] = call
            given["fetches"] = loop.iter
        if "thread" in program.kinds(call):
            raise program.refusal(call, "threads share this graph. Let one thread do all the runs")
        if other := set(given) - {"fetches", "feed_dict", "session"}:
            name = min(each or "**" for each in other)
            raise program.refusal(call, f"`{name}` of a run has no counterpart. Leave it out")
        feeds = given.get("feed_dict")
        return Run(call, given["fetches"], None if isinstance(feeds, ast.Constant) else feeds)

    def _loop_over_ops(self, call: ast.Call, given: dict[str | None, ast.expr]) -> ast.For | None:
        """`for op in ops: sess.run(op)` is one step, which does them in their order."""
        program = self._program
        match loop := program.parent(program.statement_of(call)):
            case ast.For(ast.Name(name), ops, [ast.Expr(only)], []) if only is call and len(given) == 1:
                is_of_ops = program.kinds(ops) & TENSORS and "init" not in program.kinds(ops)
                return loop if is_of_ops and getattr(given["fetches"], "id", "") == name else None
        return None

    def _keys(self, feeds: ast.expr, following: frozenset[Value]) -> list[ast.expr]:
        program = self._program
        if isinstance(feeds, ast.Dict):
            pairs = zip(feeds.keys, feeds.values, strict=True)
            return [each for key, value in pairs for each in ([key] if key else self._keys(value, following))]
        if (lists := _zipped(feeds)) and self.placeholders.is_group(lists[0]):
            self.zipped[feeds] = lists
            return [lists[0]]
        if isinstance(feeds, ast.DictComp):
            return [feeds.key]
        if isinstance(feeds, ast.Call) and (callee := program.callee(feeds)):
            results = [node.value for node in callee.nodes() if isinstance(node, ast.Return) and node.value]
            return [key for result in results for key in self._keys(result, following)]
        if isinstance(feeds, ast.Call) and program.source(feeds) == "dict()":
            return []
        value = program.values.get(feeds)
        sources: list[ast.expr | None] = []
        for store in value.stores if value else ():
            sources += program.returned_to(store) or program.given_to(store) or [None]
        if value is None or not all(sources):
            raise program.refusal(
                feeds, "the source does not show what is fed here. Write the dictionary out"
            )
        if value in following:
            return []
        keys = [key for each in sources if each for key in self._keys(each, following | {value})]
        return keys + [key for load in value.loads for key in self._added_keys(load, following | {value})]

    def _added_keys(self, dictionary: ast.AST, following: frozenset[Value]) -> list[ast.expr]:
        match self._program.parent(dictionary):
            case ast.Subscript(ctx=ast.Store()) as item:
                return [self._whole_state(item) or item.slice]
            case ast.Attribute(attr="update") as method:
                call = self._program.parent(method)
                return [key for each in getattr(call, "args", ()) for key in self._keys(each, following)]
        return []

    def _whole_state(self, item: ast.Subscript) -> ast.expr | None:
        """The state of `for i, (c, h) in enumerate(state): feed[c] = values[i].c`, which is fed whole."""
        match loop := self._program.parent(self._program.statement_of(item)):
            case ast.For(ast.Tuple([ast.Name(index), _]), ast.Call(ast.Name("enumerate"), [state], [])):
                sources = [_indexed_by(index, getattr(each, "value", each)) for each in loop.body]
                if sources[0] and len({each and ast.dump(each) for each in sources}) == 1:
                    self.state_loops[loop] = item.value, state, sources[0]
                    return state
        return None


def _zipped(node: ast.AST) -> tuple[ast.expr, ast.expr] | None:
    match node:
        case ast.Call(ast.Name("dict"), [ast.Call(ast.Name("zip"), [keys, values])], []):
            return keys, values
        case ast.DictComp(
            ast.Name(key),
            ast.Name(value),
            [ast.comprehension(ast.Tuple(names), ast.Call(ast.Name("zip"), [keys, values]), [])],
        ) if [key, value] == list(map(ast.unparse, names)):
            return keys, values
    return None


def _indexed_by(index: str, node: ast.AST) -> ast.expr | None:
    while isinstance(node, ast.Attribute | ast.Subscript):
        if isinstance(node, ast.Subscript) and getattr(node.slice, "id", None) == index:
            return node.value
        node = node.value
    return None
