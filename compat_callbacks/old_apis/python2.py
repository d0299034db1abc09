"""The names that only Python 2 had, and their successors."""

import re

HELPERS = "compat_callbacks.python2"


def _in(module: str, names: str, heir: str) -> dict[str, str]:
    return {f"{module}.{name}".lstrip("."): f"{heir}.{name}" for name in names.split()}


GONE_BUILTINS = {
    "xrange": "range",
    "long": "int",
    "unichr": "chr",
    "raw_input": "input",
    "StandardError": "Exception",
    "reduce": "functools.reduce",
    "reload": "importlib.reload",
    "intern": "sys.intern",
    "unicode": "str",
    "file": f"{HELPERS}.File",
    "buffer": "memoryview",
    **_in("", "apply basestring cmp execfile", HELPERS),
}
MODULES = {
    "cPickle": "pickle",
    "StringIO": "io",
    "cStringIO": "io",
    "__builtin__": "builtins",
    "Queue": "queue",
    "ConfigParser": "configparser",
    "copy_reg": "copyreg",
    "thread": "_thread",
    "urllib2": "urllib.request",
    "urlparse": "urllib.parse",
    "httplib": "http.client",
    "HTMLParser": "html.parser",
    "htmlentitydefs": "html.entities",
    "cookielib": "http.cookiejar",
    "SocketServer": "socketserver",
    "BaseHTTPServer": "http.server",
    "SimpleHTTPServer": "http.server",
    "commands": "subprocess",
    "UserDict": "collections",
    "UserList": "collections",
    "Tkinter": "tkinter",
    "xmlrpclib": "xmlrpc.client",
    "sets": "builtins",
    "exceptions": "builtins",
}
GONE_MEMBERS = {
    "itertools.izip": "zip",
    "itertools.imap": "map",
    "itertools.ifilter": "filter",
    "itertools.izip_longest": "itertools.zip_longest",
    "itertools.ifilterfalse": "itertools.filterfalse",
    "sys.maxint": "sys.maxsize",
    "os.getcwdu": "os.getcwd",
    "operator.div": f"{HELPERS}.divide",
    **{f"string.{name}": f"string.ascii_{name}" for name in ("letters", "lowercase", "uppercase")},
    **_in("string", "lower upper strip lstrip rstrip split replace find zfill", "str"),
    "string.atoi": "int",
    "string.atof": "float",
    "string.maketrans": f"{HELPERS}.maketrans",
    **_in("urllib", "urlretrieve urlopen URLopener FancyURLopener", "urllib.request"),
    **_in("urllib", "quote quote_plus unquote unquote_plus urlencode", "urllib.parse"),
    **{f"{module}.StringIO": f"{HELPERS}.StringIO" for module in ("StringIO", "cStringIO")},
    "sets.Set": "set",
    "types.StringTypes": f"{HELPERS}.basestring",
    **{f"types.{kind.title()}Type": kind for kind in ("int", "float", "list", "tuple", "dict")},
    "types.StringType": "str",
    "types.UnicodeType": "str",
    "types.LongType": "int",
}
# Python 3 has these too, with another meaning.
CHANGED_MEMBERS = {
    "random.Random": f"{HELPERS}.Random",
    "os.fdopen": f"{HELPERS}.open_text",
    **_in("random", "choice randint randrange sample shuffle", f"{HELPERS}.random"),
    **{
        f"{module}.{name}": f"{HELPERS}.{name}_pickle"
        for module in ("pickle", "cPickle", "six.moves.cPickle")
        for name in ("load", "loads")
    },
}
DICT_METHODS = (
    *(prefix + name for prefix in ("iter", "view") for name in ("keys", "values", "items")),
    "has_key",
)
SPECIAL_METHODS = {
    "next": "__next__",
    "__nonzero__": "__bool__",
    **{f"__{side}div__": f"__{side}truediv__" for side in ("", "r", "i")},
}
ATTRIBUTES = {
    **{f"func_{name}": f"__{name}__" for name in ("name", "code", "defaults", "globals", "closure")},
    "im_func": "__func__",
    "im_self": "__self__",
}
# An import of one of these fails on Python 2.7, unless a backport is installed.
MODULES_OF_PYTHON_3 = (
    *("asyncio", "dataclasses", "collections.abc", "urllib.request", "urllib.parse", "importlib.util"),
    *("_pickle", "compat_callbacks", "tf_keras", "__future__.annotations", "itertools.zip_longest"),
)

_MESSAGES = re.compile(
    "Missing parentheses in call|multiple exception types|leading zeros in decimal|inconsistent use of tabs"
    "|parameters cannot be parenthesized"
)
_LINES = re.compile(r"""\b\d+L\b|\bur["']|<>|`.+`|^\s*raise\s+[\w.]+\s*,|^\s*print\s+[^(\s=]""")


def is_python2(error: BaseException) -> bool:
    """Whether Python 2 would not have raised this."""
    if isinstance(error, SyntaxError):
        return bool(_MESSAGES.search(error.msg) or _LINES.search(error.text or ""))
    if isinstance(error, NameError):
        return error.name in GONE_BUILTINS
    if isinstance(error, AttributeError):
        return error.name in DICT_METHODS and isinstance(error.obj, dict)
    return isinstance(error, ModuleNotFoundError) and error.name in MODULES
