"""Methods, attributes and classes."""

import ast
import re

from ...old_apis.python2 import ATTRIBUTES, DICT_METHODS, SPECIAL_METHODS
from .draft import Code, Draft
from .names import is_consumed, is_looped_over, knows_bytes
from .spelling import Spelling

_VIEWS = ("keys", "values", "items")


def defined_names(code: Code) -> set[str]:
    return {node.name for node in code.scopes.of_type(ast.FunctionDef)}


def is_dict_method(code: Code, node: ast.Attribute) -> bool:
    """`six.iteritems(table)` is none."""
    call = code.call_of(node)
    return node.attr in DICT_METHODS and call is not None and len(call.args) == (node.attr == "has_key")


def translate_members(draft: Draft, spelling: Spelling) -> None:
    own, has_bytes = defined_names(draft), knows_bytes(draft)
    for node in draft.scopes.of_type(ast.Attribute):
        name, call = node.attr, draft.call_of(node)
        if name in ATTRIBUTES and not draft.text.count(f".{name} ="):
            _rename(draft, node, ATTRIBUTES[name])
            draft.note(node, f"`{name}` is gone")
        elif name == "message" and _is_caught(draft, node.value) and isinstance(node.ctx, ast.Load):
            draft.replace(node, f"{spelling.helper('message')}({draft.source(node.value)})")
            draft.note(node, "an exception's `message` is gone")
        elif call and _has_changed(draft, node, call, has_bytes):
            if spelling.is_exact or name in own or not _write_plainly(draft, node, call):
                draft.wrap(_owner(draft, node), spelling.helper("methods") + "(", is_outer=True)
            is_gone = name in (*DICT_METHODS, "next")
            draft.note(node, f"`.{name}()` {'is gone' if is_gone else 'has changed'}", not is_gone)


def _has_changed(code: Code, node: ast.Attribute, call: ast.Call, has_bytes: bool) -> bool:
    if node.attr in _VIEWS:
        # Only a loop statement can change the dictionary meanwhile.
        is_read_once = is_looped_over(code, call) and not isinstance(code.parent(call), ast.For)
        return not (call.args or call.keywords or is_read_once or is_consumed(code, call))
    if node.attr == "next":
        is_own = re.fullmatch(r"self|super\(.*\)", ast.unparse(node.value))
        return not (call.args or call.keywords or is_own)
    if node.attr == "sort":
        is_compared = call.args or any(keyword.arg == "cmp" for keyword in call.keywords)
        return bool(is_compared) and not code.dotted(node)
    if node.attr == "encode":
        return not (has_bytes or code.dotted(node) or code.taken_by(call) in ("len", "bytearray", "bytes"))
    if node.attr in ("decode", "translate"):
        return not code.dotted(node)
    return is_dict_method(code, node)


def _is_caught(code: Code, node: ast.expr) -> bool:
    bindings = code.scopes.lookup(node.id, node) if isinstance(node, ast.Name) else []
    return bool(bindings) and all(isinstance(each.node, ast.ExceptHandler) for each in bindings)


def _owner(draft: Draft, node: ast.Attribute) -> tuple[int, int]:
    """What stands before the dot, with its brackets."""
    return draft.extent(node)[0], draft.find(".", draft.extent(node.value)[1])


def _rename(draft: Draft, node: ast.Attribute, name: str) -> None:
    end = draft.extent(node)[1]
    draft.splice(end - len(node.attr), end, name)


def _write_plainly(draft: Draft, node: ast.Attribute, call: ast.Call) -> bool:
    name, extent = node.attr, draft.extent(call)
    if name in _VIEWS:
        draft.wrap(extent, "list(")
    elif name == "next":
        draft.wrap(extent, "next(")
        draft.splice(_owner(draft, node)[1], extent[1], "")
    elif name == "has_key":
        is_simple = all(isinstance(each, ast.Name | ast.Constant) for each in call.args)
        is_simple &= all(isinstance(each, ast.Name | ast.Attribute | ast.Load) for each in ast.walk(node))
        if is_simple and isinstance(draft.parent(call), ast.If | ast.BoolOp | ast.UnaryOp | ast.Assign):
            draft.replace(call, f"{draft.source(call.args[0])} in {ast.unparse(node.value)}")
        else:
            _rename(draft, node, "__contains__")
    elif name in DICT_METHODS:
        _rename(draft, node, name[4:])
        if name.startswith("iter") and not (is_consumed(draft, call) or is_looped_over(draft, call)):
            draft.wrap(extent, "iter(")
    else:
        return False
    return True


def translate_classes(draft: Draft, spelling: Spelling) -> None:
    for node in draft.scopes.of_type(ast.ClassDef):
        names = {binding.name for binding in draft.scopes.bindings if binding.scope is node}
        successors = {**SPECIAL_METHODS, "__eq__": "__hash__", "__cmp__": "__lt__", "__metaclass__": ""}
        old = [name for name, new in successors.items() if name in names and new not in names]
        if not old or node.keywords:
            continue
        keyword = f"metaclass={spelling.helper('old_class')}"
        if node.bases:
            draft.wrap(draft.extent(node.bases[-1]), "", f", {keyword}", is_outer=True)
        else:
            start = draft.text.index(node.name, draft.extent(node)[0] + len("class")) + len(node.name)
            draft.splice(start, draft.find(":", start), f"({keyword})")
        draft.note(
            node, f"a class's `{old[0]}` has changed", is_silent=old[0] in ("__nonzero__", "__metaclass__")
        )
