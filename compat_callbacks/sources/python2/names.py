"""Built-in functions, and the modules and functions of the standard library."""

import ast
import re
from collections.abc import Callable, Iterator

from ...old_apis.python2 import CHANGED_MEMBERS, GONE_BUILTINS, GONE_MEMBERS, MODULES
from .draft import Code, Draft
from .spelling import Spelling
from .syntax import has_future

_MEMBERS = {**GONE_MEMBERS, **CHANGED_MEMBERS}
# These go through their argument once, at once.
_CONSUMERS = ("list", "tuple", "set", "dict", "sorted", "sum", "min", "max", "frozenset")
# The code decodes what it reads, or has a library that did.
_DECODES = re.compile(r"\.decode\(|\bunicode\(|(import|from) .*\b(json|yaml|pandas|sklearn|nltk|codecs)\b")
_GFILE = re.compile(r"tensorflow\.(.*\.)?gfile\.(GFile|FastGFile|Open)")
_TAKES_BYTES = re.compile(r"hashlib\.(md5|sha\d+)|base64\.\w+encode|tensorflow\..*\.BytesList|zlib\.crc32")


def is_consumed(code: Code, node: ast.AST) -> bool:
    return code.taken_by(node) in _CONSUMERS


def is_looped_over(code: Code, node: ast.AST) -> bool:
    loop = code.parent(node)
    return isinstance(loop, ast.For | ast.comprehension) and loop.iter is node


def knows_bytes(code: Code) -> bool:
    """Whether its author told bytes from text, as Python 3 does."""
    return any(isinstance(node.value, bytes) for node in code.scopes.of_type(ast.Constant))


def gone_builtin(code: Code, node: ast.AST) -> str:
    name = code.builtin(node)
    # A star import may bring a variable named `file` or `buffer`.
    is_hidden = name in ("file", "buffer") and code.has_unknown_names and not code.call_of(node)
    return name if name in GONE_BUILTINS and not is_hidden else ""


def translate_names(draft: Draft, spelling: Spelling) -> None:
    for node in draft.loads():
        call, name, dotted = draft.call_of(node), draft.builtin(node), draft.dotted(node)
        if call and name and (helper := _helper_for(draft, name, call)):
            draft.replace(node, spelling.helper(helper))
            draft.note(node, f"`{name}` has changed", is_silent=name not in GONE_BUILTINS)
        elif call and name in ("range", "zip", "map") and _needs_list(draft, name, call):
            draft.wrap(draft.extent(call), "list(")
            draft.note(node, f"`{name}` gave a list", is_silent=name != "range")
        elif gone_builtin(draft, node):
            draft.replace(node, spelling.name(GONE_BUILTINS[name]))
            draft.note(node, f"`{name}` is gone")
        elif name == "round" or (dotted in _MEMBERS and isinstance(node, ast.Attribute)):
            draft.replace(node, spelling.helper(name) if name else spelling.name(_MEMBERS[dotted]))
            is_gone = dotted in GONE_MEMBERS
            draft.note(node, f"`{name or dotted}` {'is gone' if is_gone else 'has changed'}", not is_gone)
        elif call and dotted:
            _translate_library_call(draft, spelling, dotted, call)
    for item in draft.scopes.of_type(ast.Subscript):
        if isinstance(item.ctx, ast.Load) and draft.source(item.value).endswith(".bytes_list.value"):
            _as_string(draft, spelling, item)


def _as_string(draft: Draft, spelling: Spelling, node: ast.expr) -> None:
    if not knows_bytes(draft):
        after = ", 'utf-8')" if _knows_unicode(draft) else ")"
        draft.wrap(draft.extent(node), spelling.helper("as_string") + "(", after)
        draft.note(node, "this gave a string, and now gives bytes", is_silent=True)


def _needs_list(code: Code, name: str, call: ast.Call) -> bool:
    return not is_consumed(code, call) and not (name == "range" and is_looped_over(code, call))


def _helper_for(code: Code, name: str, call: ast.Call) -> str:
    keywords, count = {keyword.arg for keyword in call.keywords}, len(call.args)
    if name in ("open", "file") and keywords <= {"name", "mode", "buffering"}:
        is_binary = count > 1 and "b" in str(getattr(call.args[1], "value", ""))
        return "" if is_binary and knows_bytes(code) else "open_text" if _knows_unicode(code) else "open"
    is_needed = {
        "map": count != 2 or ast.unparse(call.args[0]) == "None",
        "sorted": count > 1 or "cmp" in keywords,
        "ord": count == 1 and not isinstance(call.args[0], ast.Constant),
        "filter": not is_consumed(code, call),
        "input": not code.has_unknown_names,
        "unicode": True,
    }
    return name if is_needed.get(name) else ""


def _knows_unicode(code: Code) -> bool:
    constants = (
        node for node in code.scopes.of_type(ast.Constant) if not isinstance(code.parent(node), ast.Expr)
    )
    strings = (node.value for node in constants if isinstance(node.value, str))
    return bool(_DECODES.search(code.text)) or not all(map(str.isascii, strings))


def _translate_library_call(draft: Draft, spelling: Spelling, dotted: str, call: ast.Call) -> None:
    keywords, extent = {keyword.arg: keyword.value for keyword in call.keywords}, draft.extent(call)
    arguments = [each for each in (*call.args, *keywords.values()) if not isinstance(each, ast.Starred)]
    if dotted in ("math.floor", "math.ceil") and draft.taken_by(call) != "int":
        draft.wrap(extent, "float(")
        draft.note(call, f"`{dotted}` gave a float", is_silent=True)
    elif dotted == "numpy.divide" and len(call.args) == 2 and not keywords:
        draft.replace(call.func, spelling.helper("divide_arrays"))
        draft.note(call, "`np.divide` rounded down between integers", is_silent=True)
    elif dotted == "numpy.load" and arguments and not keywords.keys() & {"encoding", None}:
        holds_objects = "allow_pickle" in keywords or getattr(draft.parent(call), "attr", "") == "item"
        if spelling.is_exact or holds_objects:
            draft.wrap(
                draft.extent([*call.args, *call.keywords][-1]), "", ", encoding='latin1'", is_outer=True
            )
            draft.note(call, "arrays of objects that Python 2 saved need an encoding")
    elif dotted in ("gzip.open", "gzip.GzipFile") and not knows_bytes(draft):
        if "'rt'" not in ast.unparse(call) and "'wt'" not in ast.unparse(call):
            draft.wrap(extent, spelling.helper("File") + "(")
            draft.note(call, f"`{dotted}` gave strings", is_silent=True)
    elif _GFILE.fullmatch(dotted) and call.args and not knows_bytes(draft):
        bracket = draft.find("(", draft.extent(call.func)[1])
        draft.wrap(extent, spelling.helper("opened_by") + "(", "")
        draft.splice(bracket, bracket + 1, ", ")
        draft.note(call, f"`{dotted}` gave strings, in any mode", is_silent=True)
    elif dotted == "subprocess.check_output":
        _as_string(draft, spelling, call)
    elif dotted in ("codecs.getwriter", "codecs.getreader") and (use := draft.call_of(call)) and use.args:
        if draft.dotted(use.args[0]).startswith("sys.std"):
            draft.wrap(draft.extent(use.args[0]), "", ".buffer")
            draft.note(call, "the standard streams took bytes")
    elif dotted == "sys.setdefaultencoding":
        draft.replace(call.func, "str")
        draft.note(call, f"`{dotted}` is gone")
    elif _TAKES_BYTES.fullmatch(dotted) and arguments:
        draft.wrap(draft.extent(arguments[0]), spelling.helper("to_bytes") + "(", is_outer=True)
        draft.note(call, f"`{dotted}` took strings")


def translate_imports(
    draft: Draft, spelling: Spelling, is_beside: Callable[[str], bool], is_in_package: bool
) -> None:
    """`is_beside` tells whether a module of this name lies beside the file."""
    is_implicit = is_in_package and not has_future(draft.text, "absolute_import")
    for node in draft.scopes.of_type(ast.Import, ast.ImportFrom):
        modules = [alias.name for alias in node.names] if isinstance(node, ast.Import) else [node.module]
        if getattr(node, "level", 0):
            continue
        own = {module for module in modules if is_beside(module.partition(".")[0])}
        old = list(_statements(node))
        new = [
            _relative(each)
            if module in own and is_implicit
            else each
            if module in own
            else _moved(each, spelling)
            for each, module in zip(old, modules * len(old), strict=False)
        ]
        if node.names[0].name == "*" and draft.scopes.scope_of(node) is not draft.scopes.tree:
            draft.replace(node, f"exec({_spelled(new[0])!r}, globals())")
            draft.note(node, "`import *` was allowed in a function")
        elif changed := [before for before, after in zip(old, new, strict=True) if before is not after]:
            is_whole = isinstance(node, ast.ImportFrom) and (own or not any(map(_member_of, old)))
            parts = [_with_names(new[0], node.names)] if is_whole else new
            draft.replace(node, "; ".join(map(_spelled, parts)))
            reason = "found a module of its own package" if own and is_implicit else "has moved"
            draft.note(node, f"`{ast.unparse(changed[0])}` {reason}")


_Import = ast.Import | ast.ImportFrom


def _spelled(statement: _Import | str) -> str:
    return statement if isinstance(statement, str) else ast.unparse(statement)


def _with_names(statement: _Import | str, names: list[ast.alias]) -> _Import:
    assert isinstance(statement, ast.ImportFrom)
    return ast.ImportFrom(statement.module, names, statement.level)


def _statements(node: _Import) -> Iterator[_Import]:
    """One for each name."""
    for alias in node.names:
        yield ast.Import([alias]) if isinstance(node, ast.Import) else _with_names(node, [alias])


def _member_of(statement: _Import) -> str | None:
    return _MEMBERS.get(f"{getattr(statement, 'module', '')}.{statement.names[0].name}")


def _relative(statement: _Import) -> _Import | str:
    (alias,) = statement.names
    if isinstance(statement, ast.ImportFrom):
        return ast.ImportFrom(statement.module, [alias], 1)
    package, _, last = alias.name.rpartition(".")
    if package and not alias.asname:  # `import a.b` loads both, and binds the first
        return f"from .{package} import {last} as _; from . import {package.partition('.')[0]}"
    return ast.ImportFrom(package or None, [ast.alias(last, alias.asname)], 1)


def _moved(statement: _Import, spelling: Spelling) -> _Import | str:
    (alias,) = statement.names
    if isinstance(statement, ast.Import):
        heir = MODULES.get(alias.name)
        name = alias.asname or alias.name
        return ast.Import([ast.alias(heir, None if name == heir else name)]) if heir else statement
    if heir := _member_of(statement):
        return f"{alias.asname or alias.name} = {spelling.name(heir)}"
    heir = MODULES.get(statement.module or "")
    return ast.ImportFrom(heir, [alias], 0) if heir else statement
