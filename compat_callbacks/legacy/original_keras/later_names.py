"""Finds what a program takes from `keras` that only tf-keras has."""

import ast
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from ...old_apis.keras_names import KerasName
from ...old_apis.recorded import KERAS_2_2, TF_KERAS, TF_KERAS_1_15, below, join
from ...old_apis.versions import KERAS_VERSION

# Every layer took the first three, and `run` gives every optimizer the last.
_ALWAYS_TAKEN = ("name", "dtype", "trainable", "learning_rate")
# Keywords that take the name of something, and the module that has it.
_NAMING = {"activation": "activations", "loss": "losses", "metrics": "metrics"}
# A model's methods, and a callback's with the older hook that served instead.
_LATER_METHODS = ("add_metric", "reset_metrics")
_LATER_HOOKS = {"on_train_batch_begin": "on_batch_begin", "on_train_batch_end": "on_batch_end"}
_TF_KERAS = re.compile(r"tensorflow(\.python|\.compat\.v1)?\.keras\b")
_MODEL = re.compile(
    r"(tf\.)?keras\.(models\.|engine\.(training\.)?)?(Model|Sequential|load_model|model_from_\w+)$"
)
_MODEL_PART = re.compile(r"(tf\.)?keras\.(layers|optimizers|metrics)\.([a-z_]+\.)?[A-Z]\w+$")
_GUARDS = re.compile(r"ImportError|ModuleNotFoundError|AttributeError|hasattr|version", re.IGNORECASE)


class _Use(NamedTuple):
    part: str  # of Keras, such as `layers`
    word: str
    shown: str
    is_text: bool = False


def first_obstacle(trees: Mapping[str, ast.Module], version: str, home: Path) -> str | None:
    """Why the original `version` in `home` will not do, such as "lacks `keras.layers.ELU` at a.py:3"."""
    nodes = {file: list(ast.walk(tree)) for file, tree in trees.items()}
    own = {file: _aliases(nodes[file]) for file in trees}
    # A notebook's cells share their names, and so do files after a star import of the user's own.
    shared = {name: path for aliases in own.values() for name, path in aliases.items() if path}
    aliases = {file: shared | own[file] for file in trees}
    everything = [node for found in nodes.values() for node in found]
    apis = {_api_of_model(_path(node, aliases[file])) for file in trees for node in nodes[file]} - {None}
    for file, tree in trees.items():
        for node in _unguarded(tree):
            place = f"{file}:{getattr(node, 'lineno', 1)}"
            for use in _later_uses(node, aliases[file]):
                is_known = version != KERAS_VERSION and _mentions(home, use)
                if not is_known and not any(_provides(other, use) for other in everything):
                    return f"lacks `{use.shown}` at {place}"
            part = _path(node.func, aliases[file]) if isinstance(node, ast.Call) else ""
            if apis and _MODEL_PART.match(part) and _api_of(part) not in apis:
                return f"does not mix with tf.keras, as `{part}` at {place} needs"
    return None


def _api_of(path: str) -> str:
    return path.partition(".")[0]


def _api_of_model(path: str) -> str | None:
    return _api_of(path) if _MODEL.match(path) or ".applications." in path else None


def _aliases(nodes: list[ast.AST]) -> dict[str, str]:
    """The path in Keras or TensorFlow of each name that a file binds. Empty if it may be anything else."""
    paths: dict[str, set[str]] = {}
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom):
            for name, path in _imports(node):
                paths.setdefault(name, set()).add(path if _api_of(path) in ("keras", "tensorflow") else "")
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            paths.setdefault(node.id, set())
        elif isinstance(node, ast.arg):
            paths.setdefault(node.arg, set())
        elif isinstance(node, ast.FunctionDef | ast.ClassDef):
            paths.setdefault(node.name, set()).add("")
    return {name: min(found) if len(set(map(_api_of, found))) == 1 else "" for name, found in paths.items()}


def _imports(node: ast.Import | ast.ImportFrom) -> Iterator[tuple[str, str]]:
    if isinstance(node, ast.Import):
        for alias in node.names:
            top = alias.name.partition(".")[0]
            yield (alias.asname, alias.name) if alias.asname else (top, top)
    else:
        module = "." * node.level + (node.module or "")
        for alias in node.names:
            if alias.name != "*":
                yield alias.asname or alias.name, join(module, alias.name)
            elif (part := below(module, "keras")) is not None:
                names = (name.rpartition(".") for name in KERAS_2_2.entries)
                yield from ((name, join(module, name)) for parent, _, name in names if parent == part)


def _provides(node: ast.AST, use: _Use) -> bool:
    """Whether the program may give this to Keras itself, as many did with `swish`."""
    if isinstance(node, ast.Attribute):
        return node.attr == use.word and isinstance(node.ctx, ast.Store) and ast.unparse(node.value) != "self"
    if isinstance(node, ast.Dict | ast.Subscript):
        keys = node.keys if isinstance(node, ast.Dict) else [node.slice]
        return use.is_text and any(isinstance(key, ast.Constant) and key.value == use.word for key in keys)
    may_be_own = use.is_text or use.word in _LATER_METHODS
    return may_be_own and isinstance(node, ast.FunctionDef | ast.ClassDef) and node.name == use.word


def _unguarded(node: ast.AST) -> Iterator[ast.AST]:
    """Leaves out code that provides for several releases."""
    if isinstance(node, ast.If | ast.IfExp) and _GUARDS.search(ast.unparse(node.test)):
        return
    if isinstance(node, ast.Try) and node.handlers:
        only_imports = all(isinstance(each, ast.Import | ast.ImportFrom) for each in node.body)
        caught = " ".join(ast.unparse(handler.type) for handler in node.handlers if handler.type)
        if only_imports or _GUARDS.search(caught):
            return
    yield node
    for child in ast.iter_child_nodes(node):
        yield from _unguarded(child)


def _path(node: ast.AST, aliases: Mapping[str, str]) -> str:
    if isinstance(node, ast.Attribute) and (start := _path(node.value, aliases)):
        path = join(start, node.attr)
    else:
        path = aliases.get(node.id, "") if isinstance(node, ast.Name) else ""
    return _TF_KERAS.sub("tf.keras", path)


def _later_uses(node: ast.AST, aliases: Mapping[str, str]) -> Iterator[_Use]:
    paths = [path for _, path in _imports(node)] if isinstance(node, ast.ImportFrom) else []
    if isinstance(node, ast.Attribute):
        paths.append(_path(node, aliases))
    for name in filter(None, (below(path, "keras") for path in paths)):
        if _is_later(name):
            yield _Use(name.partition(".")[0], name.rpartition(".")[2], f"keras.{name}")
    if isinstance(node, ast.Call):
        yield from _later_arguments(node, below(_path(node.func, aliases), "keras") or "")
    if isinstance(node, ast.ClassDef) and any(
        _path(base, aliases).startswith("keras.callbacks.") for base in node.bases
    ):
        # The original would never call these, and say nothing.
        methods = {each.name for each in node.body if isinstance(each, ast.FunctionDef)}
        unheard = (hook for hook, older in _LATER_HOOKS.items() if hook in methods and older not in methods)
        yield from (_Use("callbacks", hook, hook) for hook in unheard)


def _is_later(name: str) -> bool:
    if KERAS_2_2.offers(name) or KerasName("keras", name).leaked:
        return False
    module, _, last = name.rpartition(".")
    today = join(KerasName("keras", module).public or module, last)
    return today in TF_KERAS or today in TF_KERAS_1_15


def _later_arguments(call: ast.Call, name: str) -> Iterator[_Use]:
    """`name` is that of the function in Keras, and empty for any other, such as a model's method."""
    given = {each.arg: each.value for each in call.keywords if each.arg}
    method = call.func.attr if isinstance(call.func, ast.Attribute) else ""
    if method in ("fit", "fit_generator") and "validation_freq" in given:
        yield _Use("engine", "validation_freq", "validation_freq=")
    if method in _LATER_METHODS:
        yield _Use("engine", method, method)
    if not name and method != "compile":
        return
    if name.endswith(".Activation") and call.args:
        given["activation"] = call.args[0]
    for keyword, value in given.items():
        for each in value.elts if isinstance(value, ast.List) else [value]:
            text = each.value if isinstance(each, ast.Constant) else None
            if keyword in _NAMING and isinstance(text, str) and _is_later(join(_NAMING[keyword], text)):
                yield _Use(_NAMING[keyword], text, repr(text), is_text=True)
        if name and _is_later_keyword(name, keyword):
            yield _Use(name.partition(".")[0], keyword, f"{name.rpartition('.')[2]}({keyword}=)")


def _is_later_keyword(name: str, keyword: str) -> bool:
    old, new = KERAS_2_2.signature(name), TF_KERAS.signature(KerasName("keras", name).public or "")
    if not (old and old.positional and new) or keyword in (*_ALWAYS_TAKEN, *old.positional, *old.keywords):
        return False
    # Where the old function took any keyword, only a layer is known to have refused the unknown ones.
    is_open = KERAS_2_2.entries[KERAS_2_2.first_name(name)].endswith("**)")
    return keyword in new and (name.startswith("layers.") or not is_open)


def _mentions(home: Path, use: _Use) -> bool:
    """Only 2.2.4's names are on record, so another release is taken to know any word that it has."""
    files = (*home.glob(f"keras/{use.part}.py"), *home.glob(f"keras/{use.part}/**/*.py"))
    return any(re.search(rf"\b{use.word}\b", file.read_text("utf-8")) for file in files)
