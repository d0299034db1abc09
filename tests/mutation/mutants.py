"""Makes the mutants of a port: every small slip that a fixed set of rules can put into its text."""

import ast
import collections
import copy
import difflib
import hashlib
import itertools
import re
from dataclasses import dataclass
from pathlib import Path

_OTHER_OPERATOR = {
    ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Mult: ast.Div, ast.Div: ast.Mult, ast.FloorDiv: ast.Mod,
    ast.Mod: ast.FloorDiv, ast.Pow: ast.Mult, ast.BitAnd: ast.BitOr, ast.BitOr: ast.BitAnd,
    ast.Lt: ast.GtE, ast.LtE: ast.Lt, ast.Gt: ast.LtE, ast.GtE: ast.Gt, ast.Eq: ast.NotEq, ast.NotEq: ast.Eq,
    ast.And: ast.Or, ast.Or: ast.And,
}  # fmt: skip
# In each ring, a word or an attribute becomes the next one.
_RINGS = [
    "relu tanh elu softplus", "sigmoid softmax", "mse mae", "sgd adam", "same valid", "post pre",
    "val_loss loss", "he_uniform random_uniform", "min max", "argmin argmax", "minimum maximum", "sum mean",
    "std var", "reduce_sum reduce_mean", "square abs", "zeros ones", "sin cos", "transform fit_transform",
]  # fmt: skip
_NEXT = {
    word: following
    for ring in map(str.split, _RINGS)
    for word, following in zip(ring, ring[1:] + ring[:1], strict=True)
}
# A word that is no part of a format, of an escape or of a file's suffix.
_WORD = re.compile(r"(?<![\w%{.\\-])[A-Za-z]{3,}")
_NEVER_MOVED = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.ClassDef, ast.Return)


@dataclass(frozen=True)
class Port:
    folder: Path  # holds old.py and new.py
    name: str
    text: str


@dataclass(frozen=True)
class Mutant(Port):
    kind: str
    line: int
    port: Port

    def diff(self):
        return _diff(self.port.text, self.text, context=int(self.kind == "move"))


def ports_in(programs):
    return [
        Port(script.parent, script.parent.name, script.read_text(encoding="utf-8"))
        for script in sorted(Path(programs).resolve().glob("*/new.py"))
    ]


def mutants_of(port):
    """A mutant is named after the lines that it changes, so edits elsewhere in the port keep its name."""
    tree = ast.parse(port.text)
    seen, namesakes, found = {ast.dump(tree)}, collections.Counter(), []
    for kind, line, text in [*_changed_expressions(tree, port.text), *_changed_statements(tree, port.text)]:
        if (program := ast.dump(ast.parse(text))) not in seen:
            seen.add(program)
            change = _diff(port.text, text)
            namesakes[change] += 1
            name = f"{port.name}:{kind}-{_digest(change, namesakes[change])[:6]}"
            found.append(Mutant(port.folder, name, text, kind, line, port))
    return found


def in_seeded_order(ports, seed):
    """All mutants, such that any first part holds the programs, and the kinds in each, about equally."""

    def dealt(piles):
        piles = [pile for _, pile in sorted(piles.items(), key=lambda item: _digest(seed, item[0]))]
        return [each for turn in itertools.zip_longest(*piles) for each in turn if each]

    def by_kind(port):
        piles = collections.defaultdict(list)
        for mutant in sorted(mutants_of(port), key=lambda mutant: _digest(seed, mutant.name)):
            piles[port.name, mutant.kind].append(mutant)
        return piles

    return dealt({port.name: dealt(by_kind(port)) for port in ports})


def _diff(text, changed, context=0):
    lines = difflib.unified_diff(text.splitlines(), changed.splitlines(), n=context, lineterm="")
    return "\n".join(line for line in list(lines)[2:] if not line.startswith("@@"))


def _digest(*parts):
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def _changed_expressions(tree, text):
    docstrings = {node.value for node in ast.walk(tree) if _is_docstring(node)}
    in_f_strings = {
        part for node in ast.walk(tree) if isinstance(node, ast.JoinedStr) for part in ast.walk(node)
    }
    lines = text.encode().splitlines(keepends=True)
    for node in ast.walk(tree):
        for kind, other in () if node in docstrings or node in in_f_strings else _variants(node):
            before = b"".join(lines[: node.lineno - 1]) + lines[node.lineno - 1][: node.col_offset]
            after = lines[node.end_lineno - 1][node.end_col_offset :] + b"".join(lines[node.end_lineno :])
            yield kind, node.lineno, before.decode() + _written(other) + after.decode()


def _written(node):
    if isinstance(node, ast.Tuple) and any(isinstance(each, ast.Slice) for each in node.elts):
        return ", ".join(map(ast.unparse, node.elts))
    # Another operator may bind otherwise.
    return f"({ast.unparse(node)})" if isinstance(node, ast.BinOp) else ast.unparse(node)


def _variants(node):
    match node:
        case ast.Constant(bool(value)):
            yield "constant", ast.Constant(not value)
        case ast.Constant(int(value)):
            yield "constant", ast.Constant(value + 1)
        case ast.Constant(float(value)):
            yield "constant", ast.Constant(value / 2 if value else 0.1)
        case ast.Constant(str(value)) if value in _NEXT:
            yield "constant", ast.Constant(_NEXT[value])
        case ast.Constant(str(value)) if _WORD.search(value):
            yield "constant", ast.Constant(_WORD.sub("other", value, count=1))
        case ast.BinOp(ast.Constant(str()), ast.Mod()):
            pass
        case ast.BinOp(op=operator) | ast.AugAssign(op=operator) | ast.BoolOp(op=operator):
            if type(operator) in _OTHER_OPERATOR:
                yield "operator", _with(node, op=_OTHER_OPERATOR[type(operator)]())
            if isinstance(node, ast.BinOp) and isinstance(operator, ast.Sub | ast.Div):
                yield "swap", _with(node, left=node.right, right=node.left)
        case ast.Compare(ops=[operator]) if type(operator) in _OTHER_OPERATOR:
            yield "operator", _with(node, ops=[_OTHER_OPERATOR[type(operator)]()])
        case ast.UnaryOp(ast.USub() | ast.Not(), operand):
            yield "operator", ast.UnaryOp(ast.UAdd(), operand)
        case ast.Attribute(attr=name, ctx=ast.Load()) if name in _NEXT:
            yield "operator", _with(node, attr=_NEXT[name])
        case ast.IfExp():
            yield "swap", _with(node, body=node.orelse, orelse=node.body)
        case ast.Tuple(items) | ast.List(items):
            yield from (("swap", _with(node, elts=swapped)) for swapped in _swaps(items))
        case ast.Call(args=arguments, keywords=keywords):
            yield from (("swap", _with(node, args=swapped)) for swapped in _swaps(arguments))
            for lost in keywords:
                yield "keyword", _with(node, keywords=[each for each in keywords if each is not lost])


def _with(node, **fields):
    node = copy.copy(node)
    vars(node).update(fields)
    return node


def _swaps(items):
    for index in range(len(items) - 1):
        yield [*items[:index], items[index + 1], items[index], *items[index + 2 :]]


def _changed_statements(tree, text):
    """Leaves out what can only end in a NameError, and moves that can have no effect."""
    lines = text.splitlines(keepends=True)
    bindings = collections.Counter(_names(tree, ast.Store))
    bindings.update(node.arg for node in ast.walk(tree) if isinstance(node, ast.arg))

    def own(statement):
        return lines[statement.lineno - 1 : statement.end_lineno]

    def replaced(first, last, new_lines):
        return "".join([*lines[: first.lineno - 1], *new_lines, *lines[last.end_lineno :]])

    def only_bound_by(statement):
        return {name for name in _names(statement, ast.Store) if bindings[name] == 1}

    imported = {(node.asname or node.name) for node in ast.walk(tree) if isinstance(node, ast.alias)}
    for parent, field in itertools.product(ast.walk(tree), ("body", "orelse")):
        block = getattr(parent, field, None)
        block = [each for each in block if not _is_docstring(each)] if isinstance(block, list) else []
        for each in block:
            if not isinstance(each, _NEVER_MOVED) and not only_bound_by(each) & set(_names(tree, ast.Load)):
                yield "drop", each.lineno, replaced(each, each, [" " * each.col_offset + "pass\n"])
        for first, second in itertools.pairwise(block):
            shared = set(_names(first)) & set(_names(second)) - imported
            is_needed = only_bound_by(first) & set(_names(second, ast.Load))
            if shared and not is_needed and not {type(first), type(second)} & set(_NEVER_MOVED):
                between = lines[first.end_lineno : second.lineno - 1]
                yield "move", first.lineno, replaced(first, second, own(second) + between + own(first))
        is_last = len(block) > 1 and block[-1].end_lineno == getattr(parent, "end_lineno", None)
        if is_last and isinstance(parent, ast.For | ast.If | ast.With):
            last = block[-1]
            if not any(isinstance(node, ast.Break | ast.Continue) for node in ast.walk(last)):
                indent = " " * (last.col_offset - parent.col_offset)
                yield (
                    "move",
                    last.lineno,
                    replaced(last, last, [line.removeprefix(indent) for line in own(last)]),
                )


def _names(tree, context=ast.expr_context):
    return [
        node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and isinstance(node.ctx, context)
    ]


def _is_docstring(node):
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
