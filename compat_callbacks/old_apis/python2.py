"""Tells Python 2 from other reasons why a file does not run."""

import re

_MESSAGES = re.compile(
    "Missing parentheses in call|multiple exception types|leading zeros in decimal|inconsistent use of tabs"
    "|parameters cannot be parenthesized"
)
_LINES = re.compile(r"""\b\d+L\b|\bur["']|<>|`.+`|^\s*raise\s+[\w.]+\s*,|^\s*print\s+[^(\s=]""")
_NAMES = {"xrange", "unicode", "basestring", "raw_input", "unichr", "execfile", "long", "reduce"}
_MODULES = {"cPickle", "cStringIO", "StringIO", "urllib2", "ConfigParser", "Queue", "__builtin__"}


def is_python2(error: BaseException) -> bool:
    if isinstance(error, SyntaxError):
        return bool(_MESSAGES.search(error.msg) or _LINES.search(error.text or ""))
    if isinstance(error, NameError):
        return error.name in _NAMES
    return isinstance(error, ModuleNotFoundError) and error.name in _MODULES
