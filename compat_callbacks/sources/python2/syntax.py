"""Python 2's statements and literals as Python 3 spells them, by fissix. Names are left as they are."""

import functools
import re
from typing import Any

from ..text import parse

_FIXERS = ("exec", "except", "raise", "repr", "ne", "numliterals", "paren", "tuple_params")
_FUTURE = r"(?m)^\s*from\s+__future__\s+import\s+(\([^)]*|(.*\\\r?\n)*.*)\b{}\b"


def has_future(text: str, feature: str) -> bool:
    return "__future__" in text and bool(re.search(_FUTURE.format(feature), text))


def readable(text: str) -> str:
    """The text itself if Python 3 parses it, and else `respelled`."""
    try:
        parse(text)
    except SyntaxError:
        return respelled(text)
    return text


@functools.lru_cache(256)
def respelled(text: str) -> str:
    """For a text that is Python 2. Lines keep their numbers, unless a `def` or an `except` unpacks a tuple.

    Raises:
        SyntaxError: If neither Python parses it.
    """
    try:
        parse(text)
    except SyntaxError as error:
        if (new := _fixed(text)) is None:
            raise _real_mistake(text, error) from None
        parse(new)
        return new
    has_statements = "print" in text and not has_future(text, "print_function")
    return (has_statements and _fixed(text)) or text


def _real_mistake(text: str, error: SyntaxError) -> SyntaxError:
    """Python 3 would point at the first `print`, which is no mistake."""
    from fissix.pgen2.parse import ParseError

    try:
        _tool(has_future(text, "print_function")).driver.parse_string(text + "\n")
    except ParseError as failure:
        line, column = failure.context[1]
        if line > (error.lineno or 0) and "Missing parentheses" in error.msg:
            source = "".join(text.splitlines()[line - 1 : line])
            return SyntaxError("invalid syntax", (error.filename, line, column + 1, source))
    except _failures():
        return error
    return error


def _failures() -> tuple[type[Exception], ...]:
    from fissix.pgen2 import parse, tokenize

    return parse.ParseError, tokenize.TokenError, SyntaxError


def _fixed(text: str) -> str | None:
    from fissix.pgen2.token import NAME, NEWLINE

    tool = _tool(has_future(text, "print_function"))
    try:
        tree = tool.driver.parse_string(text + "\n")
    except _failures():
        return None
    mixes_tabs, is_unicode = _mixes_tabs(text), has_future(text, "unicode_literals")
    for leaf in tree.leaves():
        if leaf.value.endswith(("'", '"')):
            leaf.value = _string(leaf.value, is_unicode)
        if leaf.type == NAME and leaf.value in ("async", "await"):
            leaf.value += "_"
        if mixes_tabs:
            leaf.prefix = leaf.prefix.expandtabs()
            leaf.value = leaf.value if leaf.value.strip() else leaf.value.expandtabs()
    statements = [node for node in tree.pre_order() if node.children and node.children[-1].type == NEWLINE]
    lengths = [str(node).count("\n") for node in statements]
    tool.refactor_tree(tree, "<text>")
    for node, length in zip(statements, lengths, strict=True):  # a fixer may have joined continued lines
        node.children[-1].value *= 1 + max(0, length - str(node).count("\n"))
    return str(tree)[:-1]


def _mixes_tabs(text: str) -> bool:
    """Python 3 refuses indentation whose meaning depends on a tab's width, which was 8."""
    return len(set("".join(re.findall(r"(?m)^([ \t]+)[^\s#]", text)))) > 1


def _string(literal: str, is_unicode: bool) -> str:
    if literal[:2].lower() == "ur":  # raw, but for `\u`
        return "u" + re.sub(r"(?s)\\([^uU])", _kept_backslash, literal[2:])
    if literal[0] in "'\"" and not is_unicode:  # these were no escapes in a `str`
        return re.sub(r"\\\\|\\(?=[uUN])", r"\\\\", literal)
    return literal


def _kept_backslash(escape: re.Match[str]) -> str:
    return "\\\\" + "\\" * (escape[1] in "\\'\"") + escape[1]


@functools.cache
def _tool(has_print_function: bool) -> Any:
    from fissix.pgen2 import driver, pgen

    # fissix would keep its grammars in the user's home, which may be read-only.
    driver.load_grammar = pgen.generate_grammar
    from fissix import refactor
    from fissix.fixes.fix_print import FixPrint

    class KeepBrackets(FixPrint):
        """`print("a" % b)` needs no second pair, unlike `print(a, b)`, which printed a tuple."""

        def transform(self, node: Any, results: Any) -> Any:
            match [] if "bare" in results else node.children[1:]:
                case [atom] if atom.type == self.syms.atom and atom.children[0].value == "(":
                    if len(atom.children) == 3 and atom.children[1].type != self.syms.testlist_gexp:
                        return None
            return super().transform(node, results)

    class Tool(refactor.RefactoringTool):
        def get_fixers(self) -> tuple[list[Any], list[Any]]:
            before, after = super().get_fixers()
            return before, after + [KeepBrackets(self.options, self.fixer_log)] * (not has_print_function)

    names = [f"fissix.fixes.fix_{name}" for name in _FIXERS]
    return Tool(names, {"print_function": has_print_function})
