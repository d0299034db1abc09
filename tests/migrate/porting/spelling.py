"""Puts one expression through the dictionary, as a port does."""

import ast
import re

from compat_callbacks.migrate.porting.translation import MADE, Argument, Call, call_today, name_today

ROOTS = {"tf": "tensorflow", "slim": "tensorflow.contrib.slim"}


def dotted_name(node):
    root, dot, rest = ast.unparse(node).partition(".")
    return ROOTS[root] + dot + rest if root in ROOTS and re.fullmatch(r"[\w.]+", rest) else None


class Spelling(ast.NodeTransformer):
    """`made` gets the lasting objects, which the text calls `made[0]` and so on."""

    def __init__(self, **facts):
        self.facts, self.made, self._waiting = facts, [], []

    def text(self, source):
        return ast.unparse(self.visit(ast.parse(source, mode="eval").body))

    def visit_Attribute(self, node):
        dotted = dotted_name(node)
        return ast.parse(name_today(dotted), mode="eval").body if dotted else self.generic_visit(node)

    def visit_Call(self, node):
        if not (dotted := dotted_name(node.func)):
            return self.generic_visit(node)
        keywords = {each.arg: self._argument(each.value) for each in node.keywords}
        today = call_today(Call(dotted, tuple(map(self._argument, node.args)), keywords))
        if today.text is None:
            node.func = ast.Name(today.name)
            return self.generic_visit(node)
        text = self._filled(today.text)
        if today.made:
            self.made.append(ast.unparse(ast.parse(self._filled(today.made))))
            text = text.replace(MADE, f"made[{len(self.made) - 1}]")
        return ast.parse(text, mode="eval").body

    def _argument(self, node):
        self._waiting.append(ast.unparse(node))
        token = f"\x01{len(self._waiting) - 1}\x01"
        return Argument(token, f"({token})", node, dotted_name(node), **self.facts.get(ast.unparse(node), {}))

    def _filled(self, text):
        return re.sub("\x01(\\d+)\x01", lambda token: self.text(self._waiting[int(token[1])]), text)
