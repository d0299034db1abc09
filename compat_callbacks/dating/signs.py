"""What one file's code shows of the release that it was written for."""

import ast
import enum
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from ..old_apis import behaviours
from ..old_apis import keras_history as history
from ..old_apis.behaviours import ALL, TENSORFLOW_1, Behaviour, Span
from ..old_apis.early import known_part
from ..old_apis.keras_names import IN_COMPAT_V1, IN_TENSORFLOW, PRIVATE, STANDALONE, KerasName, keras_name
from ..old_apis.keras_names import TF_KERAS_PACKAGE as TF_KERAS_NAME
from ..old_apis.keywords import KERAS1_KEYWORDS
from ..old_apis.recorded import KERAS_2_2, KERAS_3, KERAS_3_IN_TF, TENSORFLOW, TF_KERAS, below, join
from ..old_apis.tensorflow_names import GRAPH_SWITCHES, LEGACY_KERAS_VARIABLE, v1_name
from ..sources.python2.evidence import PythonSigns
from ..sources.references import Reference
from ..sources.scopes import Scopes
from ..sources.text import split_lines
from .early_signs import EarlySigns
from .marks import KERAS3_MARK, Mark, mark_in

_OLD_METHODS = ("fit_generator", "evaluate_generator", "predict_generator", "predict_classes")
_OLD_KEYWORDS = ("lr", "decay", "period", "write_grads", "embeddings_data", "batch_input_shape")
_OLD_NUMPY = ("numpy.int", "numpy.float", "numpy.object", "numpy.str", "numpy.asscalar")
# Keywords that take the name of something, and the module that has it.
_NAMING = {"activation": "activations", "loss": "losses", "metrics": "metrics"}
_MODELS = re.compile(
    r"Model|Sequential|models\.(load_model|model_from_\w+)|applications\.([\w.]+\.)?[A-Z]\w*"
)
_STACKING = ("Sequential", "add")
_GUARDS = re.compile(r"ImportError|ModuleNotFoundError|AttributeError|hasattr|__version__|VERSION|Version\(")
_TENSORFLOW_2 = Behaviour(tensorflow=Span("2.0"))
_RATE_AS_LR = replace(behaviours.LEGACY_OPTIMIZERS, in_graph_mode=False)
_SPELLED_METRICS = Behaviour(Span("2.3"), Span("2.0"))


class Sign(enum.Enum):
    KERAS_3 = enum.auto()  # runs on nothing else
    TF_KERAS = enum.auto()  # has chosen today's Keras 2
    TF1 = enum.auto()  # fails on every TensorFlow 2
    TF2 = enum.auto()  # fails on TensorFlow 1, or had little use there
    KERAS_2 = enum.auto()  # fails on Keras 3
    NEWER_KERAS = enum.auto()  # not in Keras 2.2.4
    EARLY = enum.auto()  # tells the first releases of TensorFlow from the later ones
    RECENT_HABIT = enum.auto()
    PYTHON_2_HABIT = enum.auto()
    GRAPH_MODE = enum.auto()
    EAGER_MODE = enum.auto()
    STANDALONE = enum.auto()  # this and the next three tell which Keras it takes what from
    IN_TENSORFLOW = enum.auto()
    STANDALONE_MODEL = enum.auto()
    TENSORFLOW_MODEL = enum.auto()


CHOICES = frozenset({Sign.KERAS_3, Sign.TF_KERAS})


@dataclass(frozen=True)
class Clue:
    sign: Sign
    shown: str = ""
    had_by: Behaviour | None = None
    is_firm: bool = True  # the code fails on other releases, and does not only work worse
    standalone: bool | None = None  # None if it is about whichever Keras the program's models are from
    unless: tuple[str, ...] = ()  # words with which the program provides for this itself
    is_part: bool = False  # a layer or optimizer, which counts only if all models are the other Keras's
    line: int = 0


@dataclass(frozen=True)
class Signs:
    clues: tuple[Clue, ...] = ()
    provided: frozenset[str] = frozenset()
    mark: Mark | None = None
    named_tensorflow: str | None = None  # by a notebook
    python: PythonSigns = PythonSigns()  # noqa: RUF009

    @property
    def kinds(self) -> frozenset[Sign]:
        return frozenset(clue.sign for clue in self.clues)


def signs_in(text: str, scopes: Scopes, references: Mapping[ast.AST, Reference]) -> Signs:
    reader, clues = _Reader(scopes, references), dict[Clue, Clue]()
    for node, clue in reader.clues():
        if clue.had_by and _is_guarded(scopes, node):
            clue = replace(clue, had_by=clue.had_by if clue.sign is Sign.TF1 else None, is_firm=False)
        clues.setdefault(replace(clue, shown=""), replace(clue, line=getattr(node, "lineno", 1)))
    early = EarlySigns(scopes, references)
    for node, shown, had_by, unless in early.found():
        # A pin outranks these, since a project that was ported often keeps code that it no longer calls.
        clue = Clue(Sign.EARLY, shown, had_by, is_firm=False, unless=unless)
        if not _is_guarded(scopes, node):
            clues.setdefault(replace(clue, shown=""), replace(clue, line=node.lineno))
    lines = split_lines(text)
    ends = (lines[each.end_lineno - 1] for each in scopes.of_type(ast.Import, ast.ImportFrom))
    if any(line.rstrip().endswith(KERAS3_MARK) for line in ends):
        clues[Clue(Sign.KERAS_3)] = Clue(Sign.KERAS_3, KERAS3_MARK)
    return Signs(tuple(clues.values()), frozenset((*reader.provided(), *early.provided())), mark_in(text))


def _is_guarded(scopes: Scopes, node: ast.AST) -> bool:
    """Whether it is in code that provides for several releases."""
    for outer in scopes.ancestors(node):
        if isinstance(outer, ast.If | ast.IfExp) and _GUARDS.search(ast.unparse(outer.test)):
            return True
        if isinstance(outer, ast.Try) and outer.handlers:
            caught = " ".join(ast.unparse(handler.type) for handler in outer.handlers if handler.type)
            only_imports = all(isinstance(each, ast.Import | ast.ImportFrom) for each in outer.body)
            if only_imports or _GUARDS.search(caught):
                return True
    return False


class _Reader:
    def __init__(self, scopes: Scopes, references: Mapping[ast.AST, Reference]) -> None:
        self._scopes, self._references = scopes, references
        constants = scopes.of_type(ast.Constant)
        self._strings = {node: node.value for node in constants if isinstance(node.value, str)}

    def provided(self) -> Iterator[str]:
        """Words that the file defines, and may give to Keras, as many did with `swish`."""
        yield from (node.name for node in self._scopes.of_type(ast.FunctionDef, ast.ClassDef))
        for node in self._scopes.of_type(ast.Attribute):
            if isinstance(node.ctx, ast.Store) and ast.unparse(node.value) != "self":
                yield node.attr
        for node, text in self._strings.items():
            parent = self._scopes.parents[node]
            is_key = isinstance(parent, ast.Dict) and node in parent.keys
            if is_key or isinstance(getattr(parent, "ctx", None), ast.Store):
                yield text
            elif text in ("val_acc", "val_accuracy"):
                yield repr(text)

    def clues(self) -> Iterator[tuple[ast.AST, Clue]]:
        scopes = self._scopes
        names = scopes.imported_names()
        for node, found in self._references.items():
            names[node] = join(found.head, found.tail)
        for node, dotted in names.items():
            yield from ((node, clue) for clue in _of_name(dotted))
        for node in scopes.of_type(ast.Call):
            yield from ((node, clue) for clue in self._of_call(node))
        for node, text in self._strings.items():
            yield from ((node, clue) for clue in self._of_string(node, text))
        for node in scopes.of_type(ast.Attribute):
            if node.attr in _OLD_METHODS:
                yield node, Clue(Sign.KERAS_2, node.attr)
            elif had_by := history.MEMBERS.get(node.attr):
                yield node, Clue(_sign_of(had_by), node.attr, had_by=had_by, unless=(node.attr,))
        for owner in scopes.of_type(ast.ClassDef):
            yield from self._of_class(owner)

    def _keras(self, node: ast.AST) -> KerasName | None:
        found = self._references.get(node)
        return found.keras if found and not found.head.startswith("keras_") else None

    def _of_class(self, owner: ast.ClassDef) -> Iterator[tuple[ast.AST, Clue]]:
        """The old Keras would never call a later hook, and say nothing."""
        bases = [base.name for base in map(self._keras, owner.bases) if base and base.package == STANDALONE]
        methods = {each.name: each for each in owner.body if isinstance(each, ast.FunctionDef) and bases}
        for name, node in methods.items():
            if re.fullmatch(history.HOOKS, name) and any(base.startswith("callbacks.") for base in bases):
                if "train_" not in name or name.replace("train_", "") not in methods:
                    yield node, Clue(Sign.NEWER_KERAS, name, history.SINCE_2_2_5, False, True)
            elif name == "get_output_shape_for" and "compute_output_shape" not in methods:
                yield node, Clue(Sign.KERAS_2, name, history.ONLY_KERAS_1, False, True)

    def _of_call(self, call: ast.Call) -> Iterator[Clue]:
        given = {each.arg: each.value for each in call.keywords if each.arg}
        method, keras = getattr(call.func, "attr", ""), self._keras(call.func)
        if method == "fit" and "nb_epoch" in given:
            yield Clue(Sign.KERAS_2, "nb_epoch=")
        if method in ("fit", "fit_generator"):
            later = history.FIT_KEYWORDS if method == "fit" else history.FIT_KEYWORDS[:1]
            source = call.args[0] if call.args and method == "fit" else None
            words = [f"{keyword}=" for keyword in later if keyword in given]
            words += ["flow(...)"] * getattr(getattr(source, "func", None), "attr", "").startswith("flow")
            yield from (Clue(Sign.NEWER_KERAS, f"{method}({word})", history.SINCE_2_2_5) for word in words)
        if keras:
            yield from self._of_keras_call(call, keras, given)
        if keras and keras.name == "layers.Activation" and call.args:
            given["activation"] = call.args[0]
        for keyword in _NAMING.keys() & given.keys() if keras or method == "compile" else ():
            values = getattr(given[keyword], "elts", [given[keyword]])
            for text in filter(None, map(self._strings.get, values)):
                name = KerasName(STANDALONE, join(_NAMING[keyword], text))
                if text.isidentifier() and _is_later(name):
                    had_by = _recorded(name.written) or Behaviour(tf_keras=ALL)
                    standalone = keras.package == STANDALONE if keras else None
                    yield Clue(Sign.NEWER_KERAS, repr(text), had_by, True, standalone, (text,))

    def _of_keras_call(
        self, call: ast.Call, keras: KerasName, given: Mapping[str, ast.expr]
    ) -> Iterator[Clue]:
        name, is_standalone = keras.name, keras.package == STANDALONE
        short = name.rpartition(".")[2]
        if _MODELS.fullmatch(name):
            yield Clue(Sign.STANDALONE_MODEL if is_standalone else Sign.TENSORFLOW_MODEL)
        if re.fullmatch(r"(layers|optimizers)\.[A-Z]\w+", name):
            sign = Sign.STANDALONE if is_standalone else Sign.IN_TENSORFLOW
            shown = join("keras" if is_standalone else "tf.keras", name)
            yield Clue(sign, shown, history.LATER, False, True, is_part=True)
        parent = self._scopes.parents[call]
        outer = self._scopes.parents[parent] if isinstance(parent, ast.List) else parent
        maker = getattr(outer, "func", outer)
        if name == "Input" and getattr(self._keras(maker), "name", getattr(maker, "attr", "")) in _STACKING:
            yield Clue(Sign.RECENT_HABIT)
        for keyword in given:
            shown = f"{short}({keyword}=)"
            if keyword in KERAS1_KEYWORDS.get(short, ()) and is_standalone:
                yield Clue(Sign.KERAS_2, shown, behaviours.STANDALONE_KERAS, True, True)
            elif keyword in ("lr", "decay") and re.fullmatch(r"optimizers\.\w+", keras.written):
                yield Clue(Sign.KERAS_2, shown, _RATE_AS_LR, True, is_standalone)
            elif keyword in (*_OLD_KEYWORDS, *KERAS1_KEYWORDS.get(short, ())):
                yield Clue(Sign.KERAS_2, shown)
            elif keyword == "negative_slope" and name == "layers.LeakyReLU":
                yield Clue(Sign.KERAS_3, shown)
            elif not is_standalone:
                yield from [Clue(Sign.RECENT_HABIT)] * (keyword == "learning_rate")
            elif had_by := _recorded(f"{keras.written}({keyword}=)"):
                yield Clue(_sign_of(had_by), shown, had_by, True, True)
            elif _is_later_keyword(keras, keyword):
                yield Clue(Sign.NEWER_KERAS, shown, history.LATER, True, True)

    def _of_string(self, node: ast.Constant, text: str) -> Iterator[Clue]:
        parent = self._scopes.parents[node]
        if isinstance(parent, ast.Expr):
            return
        if text == LEGACY_KERAS_VARIABLE:
            yield Clue(Sign.TF_KERAS, text)
        elif text.endswith((".keras", ".weights.h5")):
            yield Clue(Sign.RECENT_HABIT)
        elif text in ("val_acc", "val_accuracy", "acc", "accuracy"):
            # A wrong key of the logs fails. A wrong name to monitor only gave a warning.
            holder = ast.unparse(parent.value) if isinstance(parent, ast.Subscript) else ""
            is_read = holder.endswith(("history", "logs"))
            if not is_read and not text.startswith("val_"):
                return
            if text.endswith("accuracy"):  # unless that is the name of its own metric or entry
                unless = ("'val_acc'", "accuracy", text)
                yield Clue(Sign.NEWER_KERAS, repr(text), _SPELLED_METRICS, is_read, unless=unless)
            elif "accuracy" in self._metrics and "acc" not in self._metrics:
                yield Clue(
                    Sign.KERAS_2,
                    repr(text),
                    behaviours.RENAMED_METRICS,
                    is_read,
                    unless=("'val_accuracy'", text),
                )

    @property
    def _metrics(self) -> set[str | None]:
        lists = (each.value for each in self._scopes.of_type(ast.keyword) if each.arg == "metrics")
        return {self._strings.get(node) for value in lists for node in ast.walk(value)}


def _of_name(dotted: str) -> Iterator[Clue]:
    if keras := keras_name(dotted):
        yield from _of_keras_name(keras, dotted.replace("tensorflow.", "tf.", 1))
        yield from _of_name(keras.leaked) if keras.leaked else ()
    elif path := below(dotted, "tensorflow"):
        yield from _of_tensorflow_name(v1_name(dotted), path)
    elif dotted in _OLD_NUMPY:
        yield Clue(Sign.KERAS_2, dotted)
    elif dotted.startswith("__future__.") and not dotted.endswith("annotations"):
        yield Clue(Sign.PYTHON_2_HABIT, dotted)
    elif dotted.startswith("compat_callbacks.kept.tf_keras"):
        yield Clue(Sign.TF_KERAS, dotted)
    elif dotted.startswith(("compat_callbacks.TensorBoard", "compat_callbacks.kept")):
        yield Clue(Sign.RECENT_HABIT)


def _of_keras_name(keras: KerasName, shown: str) -> Iterator[Clue]:
    if keras.package == TF_KERAS_NAME:
        yield Clue(Sign.TF_KERAS, shown)
        return
    is_standalone = keras.package == STANDALONE
    yield Clue(Sign.STANDALONE if is_standalone else Sign.IN_TENSORFLOW)
    if keras.package == IN_COMPAT_V1:
        yield Clue(Sign.TF1, shown, TENSORFLOW_1, is_firm=False)
    is_standalone &= not shown.startswith("keras_")  # its two side packages have releases of their own
    if is_standalone and (had_by := _recorded(keras.written)):
        yield Clue(_sign_of(had_by), shown, had_by, True, True)
    elif is_standalone and _is_later(keras):
        had_by = _recorded(keras.written, history.TF_KERAS_NAMES) or history.LATER
        yield Clue(Sign.NEWER_KERAS, shown, had_by, True, True, (shown.rpartition(".")[2],))
    elif keras.is_keras3_only:
        yield Clue(Sign.KERAS_3, shown)
    elif keras.package != STANDALONE and not keras.is_old and TF_KERAS.offers(keras.written):
        yield Clue(Sign.TF2, shown, _recorded(keras.written, history.TF_KERAS_NAMES) or _TENSORFLOW_2)
    still_there = KERAS_3.offers(keras.written) or (
        keras.package == IN_TENSORFLOW and KERAS_3_IN_TF.offers(keras.written)
    )
    is_known = keras.is_old or keras.public is not None
    if keras.package == PRIVATE or "optimizers.legacy" in keras.written or (is_known and not still_there):
        yield Clue(Sign.KERAS_2, shown)


def _of_tensorflow_name(name: str, path: str) -> Iterator[Clue]:
    shown = f"tf.{path}"
    if name in GRAPH_SWITCHES:
        yield Clue(Sign.GRAPH_MODE, shown)
    if name.endswith("enable_eager_execution"):
        yield Clue(Sign.EAGER_MODE, shown)
    if path.startswith("compat"):
        yield Clue(Sign.RECENT_HABIT)
    elif path.startswith(("contrib", "examples")):
        yield Clue(Sign.TF1, shown, TENSORFLOW_1)
    elif not TF_KERAS.offers(path):
        in_v1, in_v2 = TENSORFLOW.offers("compat.v1." + path), TENSORFLOW.offers(path)
        if (in_v1 and not in_v2) or (known_part(path) and not in_v2):
            yield Clue(Sign.TF1, shown, TENSORFLOW_1)
        elif (in_v2 and not in_v1) or path in ("function", "GradientTape"):
            yield Clue(Sign.TF2, shown, _TENSORFLOW_2, is_firm=not in_v1)


def _recorded(name: str, table: Mapping[str, Behaviour] = history.NAMES) -> Behaviour | None:
    fitting = (had_by for known, had_by in table.items() if re.fullmatch(rf"({known})(\.[\w.]+)?", name))
    return next(fitting, None)


def _sign_of(had_by: Behaviour) -> Sign:
    return Sign.NEWER_KERAS if "2.15" in had_by.tf_keras else Sign.KERAS_2


def _is_later(keras: KerasName) -> bool:
    """Whether tf.keras has it, and Keras 2.2.4 did not."""
    if KERAS_2_2.offers(keras.written) or keras.leaked:
        return False
    module, _, last = keras.written.rpartition(".")
    heir = KerasName(STANDALONE, module).public
    return TF_KERAS.offers(keras.written) or (heir is not None and join(heir, last) in TF_KERAS)


def _is_later_keyword(keras: KerasName, keyword: str) -> bool:
    old, new = KERAS_2_2.signature(keras.written), TF_KERAS.signature(keras.public or "")
    if not (old and old.positional and new) or keyword in old or keyword in ("name", "dtype", "trainable"):
        return False
    # Where the old function took any keyword, only a layer is known to have refused the unknown ones.
    is_open = KERAS_2_2.entries[KERAS_2_2.first_name(keras.written)].endswith("**)")
    return keyword in new and (keras.written.startswith("layers.") or not is_open)
