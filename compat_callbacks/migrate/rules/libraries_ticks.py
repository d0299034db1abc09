"""The labels of matplotlib's ticks, which must now be as many as the ticks."""

import ast
import re
from collections.abc import Iterator

from ...old_apis.recorded import Signature
from ...sources.scopes import start
from . import Call, Findings, Fix, Phase, Script, behaviours, idioms, rule

_FOR_TICKS = '''\
def {name}(ticks, labels):
    """matplotlib used to leave missing labels empty, and to ignore extra ones."""
    return labels if labels is None else (list(labels) + [{empty}] * len(ticks))[:len(ticks)]
'''
_FOR_AXIS = '''\
def {name}(axis, labels, minor=False):
    """matplotlib used to leave missing labels empty, and to ignore extra ones."""
    axis = getattr(axis, {long_axis}, axis)  # of a color bar
    locator = axis.get_minor_locator() if minor else axis.get_major_locator()
    ticks = getattr(getattr(locator, {base}, locator), {locs}, None)
    return labels if ticks is None else (list(labels) + [{empty}] * len(ticks))[:len(ticks)]
'''
_HELPERS = {"labels_for_ticks": _FOR_TICKS, "labels_for_axis": _FOR_AXIS}
_MESSAGE = "matplotlib now raises unless there are as many labels as ticks"

_AXES = ("x", "y", "z", "")
_WITH_TICKS = {
    **dict.fromkeys(("xticks", "yticks"), "ticks labels"),
    **dict.fromkeys(("thetagrids", "set_thetagrids"), "angles labels"),
    **dict.fromkeys(("rgrids", "set_rgrids"), "radii labels"),
}
# Ticks that an axis chooses itself still take any number of labels.
_FIXES_TICKS = re.compile(r"(set_)?[xyzr]?ticks|FixedLocator|heatmap|barh?|(box|bar|count|violin|point)plot")
_SEABORN_GRIDS = re.compile(r"seaborn\.(\w+Grid|(cat|factor|lm|rel|pair|dis)plot)")
_ONLY_COMPUTES = re.compile(r"range|len|list|tuple|sorted|int|float|min|max|round|gca|get_[xyz](axis|ticks)")


@rule("compat", keeps=behaviours.KERAS_2)
def labels_beside_ticks(script: Script) -> Findings:
    places = [
        (labels, script.source(ticks), "")
        for ticks, labels in _pairs(script)
        if _may_differ(script, ticks, labels) and _can_repeat(script, ticks)
    ]
    return _fitted(script, "labels_for_ticks", places)


def _pairs(script: Script) -> Iterator[tuple[ast.expr, ast.expr]]:
    for node in script.nodes(ast.Call):
        name = script.name_of(node).rpartition(".")[2] or getattr(node.func, "attr", "")
        keywords = {keyword.arg: keyword.value for keyword in node.keywords}
        pairs = [(keywords.get(f"{axis}ticks"), keywords.get(f"{axis}ticklabels")) for axis in "xyz"]
        is_matplotlibs = name.startswith("set_") or script.name_of(node).startswith(("matplotlib.", "pylab."))
        if name in _WITH_TICKS and is_matplotlibs:
            call = Call(node, Signature.parse(_WITH_TICKS[name]))
            pairs.append((call.value(*_WITH_TICKS[name].split()[:1]), call.value("labels")))
        yield from ((ticks, labels) for ticks, labels in pairs if ticks and labels)


@rule("compat", keeps=behaviours.KERAS_2)
def labels_of_an_axis(script: Script) -> Findings:
    if not any(map(_FIXES_TICKS.fullmatch, {*script.words, *script.program.words})):
        return
    places = []
    for axis in _AXES:
        for call in script.method_calls(f"set_{axis}ticklabels", "labels fontdict minor"):
            labels, minor, owner = call.value("labels", "ticklabels"), call.value("minor"), call.receiver
            is_grid = any(_SEABORN_GRIDS.match(script.name_of(each)) for each in script.values.origins(owner))
            if (
                not labels
                or is_grid
                or not all(_can_repeat(script, each) for each in (owner, minor or owner))
            ):
                continue
            if _may_differ(script, _ticks_before(script, call, axis), labels):
                target = script.source(owner) + f".{axis}axis" * bool(axis)
                more = f", {script.source(minor)}" if minor else ""
                places.append((labels, target, more))
    yield from _fitted(script, "labels_for_axis", places)


def _ticks_before(script: Script, labelling: Call, axis: str) -> ast.expr | None:
    """What the same axis was last given in the same block."""

    def place(call: Call) -> tuple[object, ...]:
        block = script.parent(script.scopes.statement_of(call.node))
        return block, script.source(call.receiver), script.setting(call, "minor")

    earlier = [
        call.value("ticks")
        for call in script.method_calls(f"set_{axis}ticks", "ticks minor")
        if start(call.node) < start(labelling.node) and place(call) == place(labelling)
    ]
    return earlier[-1] if earlier else None


@rule("compat", Phase.ARGUMENTS, keeps=behaviours.KERAS_2)
def tick_options_by_position(script: Script) -> Findings:
    for axis in _AXES:
        labelled = script.method_calls(f"set_{axis}ticklabels", "labels fontdict minor") if axis else ()
        placed = script.method_calls(f"set_{axis}ticks", "ticks minor")
        for call in (*labelled, *(call for call in placed if isinstance(script.setting(call, "minor"), int))):
            if len(call.node.args) > 1 and not call.is_opaque:
                message = f"`{call.name}` takes fewer arguments by position"
                yield Fix(script).name_arguments(call, 1).finding(idioms.TICK_LABELS, call.node, message)


def _fitted(script: Script, helper: str, places: list[tuple[ast.expr, str, str]]) -> Findings:
    """Each place has the labels, and the helper's arguments before and after them."""
    texts = {"empty": "", "long_axis": "long_axis", "base": "base", "locs": "locs"}
    first_use = min((labels for labels, _, _ in places), key=start, default=None)
    for labels, before, after in places:
        fix, literals = Fix(script), {key: script.literal(text) for key, text in texts.items()}
        name = fix.define(helper, _HELPERS[helper].format(name="{name}", **literals), first_use)
        fix.wrap(labels, f"{name}({before}, ", f"{after})")
        yield fix.finding(idioms.TICK_LABELS, labels, _MESSAGE)


def _may_differ(script: Script, ticks: ast.expr | None, labels: ast.expr) -> bool:
    match labels:
        case ast.Constant(None | "") | ast.List([]) | ast.Tuple([]):
            return False
        case ast.Call(ast.Name(name)) if name.rstrip("_") in _HELPERS:
            return False
        case ast.Call(ast.Attribute(_, name)) if re.fullmatch("get_[xyz]?tick(s|labels)", name):
            return False
    return ticks is None or _length(script, ticks) != _length(script, labels)


def _length(script: Script, node: ast.expr) -> int | str:
    """A number, or else source that is the same for sequences that are evidently as long."""
    match node if script.values.is_appended_to(node) else script.values.evident(node):
        case ast.List(items) | ast.Tuple(items) if not any(isinstance(each, ast.Starred) for each in items):
            return len(items)
        case ast.ListComp(_, [ast.comprehension(iter=source, ifs=[])]):
            return _length(script, source)
        case ast.Call(ast.Name("range" | "arange") | ast.Attribute(_, "arange"), [count], []):
            match script.values.evident(count):
                case ast.Constant(int(number)):
                    return number
                case ast.Call(ast.Name("len"), [counted]):
                    return _length(script, counted)
    return ast.unparse(node)


def _can_repeat(script: Script, node: ast.expr) -> bool:
    """Whether it may be written a second time: it neither draws nor changes anything."""
    for part in ast.walk(node):
        if isinstance(part, ast.Call):
            dotted, name = script.name_of(part), getattr(part.func, "attr", getattr(part.func, "id", ""))
            if not (_ONLY_COMPUTES.fullmatch(name) or re.fullmatch(r"numpy\.\w+", dotted)):
                return False
    return not any(isinstance(part, ast.NamedExpr | ast.Await | ast.Yield) for part in ast.walk(node))
