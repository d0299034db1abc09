"""What changed in TensorFlow's neighbours."""

import ast

from ...old_apis.neighbours import (
    CALLS,
    FORMER_MODULES,
    REMOVED,
    REMOVED_MEMBERS,
    RENAMED,
    OldCall,
    idiom_of,
    lent_by_numpy,
)
from ...old_apis.recorded import Signature, below, join
from ..editing.relocation import Move, relocate
from . import Call, Findings, Fix, Phase, Script, behaviours, idioms, report, rule

_INDEXERS = ("loc", "iloc", "at", "iat", "ix")
_FRAME = "pandas.DataFrame."
_NARROW_TYPES = tuple(f"numpy.{name}" for name in ("uint8", "int8", "uint16", "int16"))
_STACKS = tuple(f"numpy.{name}" for name in ("stack", "vstack", "hstack", "dstack", "column_stack"))
# Methods that other objects have too, so that they are reported only on what is evidently the library's.
_COMMON_NAMES = ("value", "append", "get_value", "set_value", "getsize", "iteritems", "get_values")


def _libraries(script: Script) -> set[str]:
    return {dotted.partition(".")[0] for _, _, dotted in script.imports()}


def _comes_from(script: Script, node: ast.expr, library: str, depth: int = 6) -> bool:
    """Whether a value was evidently made by the library, or taken from something that was."""
    for origin in script.values.origins(node) if depth else ():
        if script.name_of(origin).startswith(f"{library}."):
            return True
        taken = origin.func if isinstance(origin, ast.Call) else origin
        is_converted = getattr(taken, "attr", "") in ("tolist", "to_list", "values", "to_dict", "split")
        is_part = isinstance(taken, ast.Attribute | ast.Subscript) and not is_converted
        if is_part and _comes_from(script, taken.value, library, depth - 1):  # type: ignore[attr-defined]
            return True
        opened = (item for item in script.scopes.nodes if isinstance(item, ast.withitem))
        if isinstance(origin, ast.Name) and any(
            getattr(item.optional_vars, "id", None) == origin.id
            and script.name_of(item.context_expr).startswith(f"{library}.")
            for item in opened
        ):
            return True
    return False


@rule("compat", Phase.OLD_SPELLINGS)
def moved_names(script: Script) -> Findings:
    yield from relocate(script, _move)


def _move(dotted: str) -> Move | None:
    parts = dotted.split(".")
    for old in (join(*parts[:end]) for end in range(len(parts), 1, -1)):
        if old in REMOVED:
            return Move(None, idiom_of(old), f"`{old}` is gone: {REMOVED[old]}")
        if new := RENAMED.get(old) or FORMER_MODULES.get(old) or lent_by_numpy(old):
            if any(below(name, old) for name in REMOVED) and old == dotted:
                return Move(None, idiom_of(old), f"`{old}` is gone: most of it is in `{new}`")
            return Move(join(new, below(dotted, old) or ""), idiom_of(old), f"`{old}` is now `{new}`")
    return None


@rule("compat")
def removed_members(script: Script) -> Findings:
    members = {
        name: (library, advice)
        for library in sorted(_libraries(script) & REMOVED_MEMBERS.keys())
        for name, advice in REMOVED_MEMBERS[library].items()
    }
    for node in (node for node in script.attributes(*members) if not script.reference(node)):
        library, advice = members[node.attr]
        is_dropped = node.attr == "append" and isinstance(script.parent(script.parent(node)), ast.Expr)
        if not is_dropped and (node.attr not in _COMMON_NAMES or _comes_from(script, node.value, library)):
            yield report(idiom_of(library), node, f"`.{node.attr}` is gone: {advice}")


@rule("compat", Phase.ARGUMENTS)
def changed_arguments(script: Script) -> Findings:
    calls = [(call.name, call) for call in script.calls() if call.name in CALLS]
    if "pandas" in _libraries(script):
        methods = [dotted for dotted in CALLS if dotted.startswith(_FRAME)]
        calls += [
            (dotted, call)
            for dotted in methods
            for call in script.method_calls(dotted.removeprefix(_FRAME))
            if _comes_from(script, call.receiver, "pandas")
        ]
    for dotted, found in calls:
        old = CALLS[dotted]
        call = Call(found.node, Signature.parse(" ".join(old.names)), found.reference)
        yield from _old_arguments(script, dotted, call, old)


def _old_arguments(script: Script, dotted: str, call: Call, old: OldCall) -> Findings:
    fix, changes = Fix(script), []
    if old.positions_kept is not None and old.positions_kept < len(call.node.args) <= len(old.names):
        fix.name_arguments(call, old.positions_kept)
        changes.append("takes fewer arguments by position")
    for argument in call.arguments:
        if argument.name and argument.name in old.renamed:
            fix.change(call, argument, keyword=old.renamed[argument.name])
            changes.append(f"takes `{argument.name}` as `{old.renamed[argument.name]}`")
        elif argument.name in old.keywords:
            today = old.switches.get(argument.name, {})
            instead = next((f": see `{name}`" for each in today.values() for name in each), ": leave it out")
            yield report(
                idiom_of(dotted), call.node, f"`{call.short_name}` has no `{argument.name}`{instead}"
            )
    for name, value in (
        old.defaults.items() if script.had(behaviours.NEIGHBOURS_OF_2019) and not call.is_opaque else ()
    ):
        if not call.get(name):
            fix.add(call, name, script.literal(value))
            changes.append(f"no longer defaults to `{name}={value!r}`")
    if changes:
        yield fix.finding(idiom_of(dotted), call.node, f"`{call.short_name}` {' and '.join(changes)}")


def _has_only_one(call: Call, *keywords: str) -> bool:
    return len(call.node.args) < 2 and not call.get(*keywords) and not call.is_opaque


@rule("compat", keeps=behaviours.KERAS_2)
def files_without_a_mode(script: Script) -> Findings:
    for call in script.calls("h5py.File"):
        if _has_only_one(call, "mode"):
            yield report(idioms.H5PY_2, call.node, "`h5py.File` with no mode is now read-only: give the mode")


@rule("compat")
def yaml_without_a_loader(script: Script) -> Findings:
    for call in script.calls("yaml.load", "yaml.load_all"):
        if _has_only_one(call, "Loader"):
            yield report(
                idioms.YAML_LOADER,
                call.node,
                f"`{call.name}` needs a `Loader`: "
                "call `yaml.safe_load`, or pass `Loader=yaml.FullLoader` for files that you trust",
            )


@rule("compat", keeps=behaviours.FLOATS_FROM_WARPS)
def warped_integers(script: Script) -> Findings:
    for call in script.calls(*(f"skimage.transform.{name}" for name in ("resize", "rescale", "rotate"))):
        is_nearest = call.get("order") and script.setting(call, "order") == 0
        is_float = call.node.args and "float" in script.source(call.node.args[0])
        if is_nearest and not is_float and not call.get("preserve_range"):
            message = (
                f"`{call.short_name}` with `order=0` no longer scales integers to floats from 0 to 1: "
                "give it `img_as_float` of the image"
            )
            yield report(idioms.SCIKIT_IMAGE_CHANGES, call.node, message)


@rule("compat", keeps=behaviours.NEIGHBOURS_OF_2019)
def nearest_pixel(script: Script) -> Findings:
    for call in script.method_calls("resize") if "PIL" in _libraries(script) else ():
        if (
            _has_only_one(call, "resample")
            and not call.reference
            and _comes_from(script, call.receiver, "PIL")
        ):
            fix = Fix(script)
            fix.add(call, "resample", fix.spell("PIL.Image.NEAREST", call.node))
            yield fix.finding(idioms.PILLOW_CHANGES, call.node, "`resize` no longer takes the nearest pixel")


@rule("compat", keeps=behaviours.H5PY_2)
def decoded_attributes(script: Script) -> Findings:
    for call in script.method_calls("decode") if "h5py" in _libraries(script) else ():
        if ".attrs" in script.source(script.values.evident(call.receiver)):
            yield report(
                idioms.H5PY_2,
                call.node,
                "this attribute may now be a `str`, which has no `decode`: decode it only if it is `bytes`",
            )


@rule("compat")
def numpy_arguments(script: Script) -> Findings:
    for call in script.calls("numpy."):
        if message := _refusal(script, call):
            yield report(idioms.NUMPY_ARRAYS, call.node, message)


@rule("compat", keeps=behaviours.KERAS_2)
def narrow_scalars(script: Script) -> Findings:
    for call in script.calls(*_NARROW_TYPES):
        if isinstance(parent := script.parent(call.node), ast.BinOp):
            other = parent.right if parent.left is call.node else parent.left
            if isinstance(parent.op, ast.Add | ast.Mult) and type(script.values.constant(other)) is int:
                message = (
                    f"if this is one number, the result stays a `{call.short_name}`, and may wrap around: "
                    "take `int` of it first"
                )
                yield report(idioms.NUMPY_PROMOTION, call.node, message)


def _refusal(script: Script, call: Call) -> str | None:
    first = script.values.evident(call.node.args[0]) if call.node.args else None
    if call.name in ("numpy.array", "numpy.asarray") and _has_only_one(call, "dtype"):
        rows = first.elts if isinstance(first, ast.List | ast.Tuple) else []
        is_ragged = len({len(row.elts) for row in rows if isinstance(row, ast.List | ast.Tuple)}) > 1
        if is_ragged or (isinstance(first, ast.Call) and getattr(first.func, "attr", "") == "get_weights"):
            return "NumPy now raises for rows of different shapes: pass `dtype=object`"
    if call.name == "numpy.array" and script.setting(call, "copy") is False:
        return "`copy=False` now raises if a copy is needed: use `np.asarray`"
    is_lazy = isinstance(first, ast.Call) and getattr(first.func, "id", "") in ("map", "zip")
    if call.name in _STACKS and (is_lazy or isinstance(first, ast.GeneratorExp)):
        return f"`{call.short_name}` now raises for an iterator: give it a list"
    if call.name == "numpy.fromstring" and not call.get("sep") and len(call.node.args) < 4:
        return "`fromstring` no longer reads bytes: use `frombuffer`"
    is_object = getattr(script.parent(call.node), "attr", "") == "item" or call.get("encoding")
    if call.name == "numpy.load" and is_object and not call.get("allow_pickle") and len(call.node.args) < 3:
        return "NumPy now refuses to load objects: pass `allow_pickle=True` if you trust the file"
    return None


@rule("compat")
def one_element_arrays(script: Script) -> Findings:
    for node in script.nodes(ast.Call):
        is_conversion = getattr(node.func, "id", "") in ("int", "float") and len(node.args) == 1
        if is_conversion and _keeps_an_axis(script, node.args[0]):
            fix = Fix(script).enclose(node.args[0], "numpy.squeeze")
            message = f"`{script.source(node.func)}` no longer takes an array of one element"
            yield fix.finding(idioms.ONE_ELEMENT_ARRAYS, node, message)
    for statement in script.nodes(ast.Assign):
        if _is_one_place(statement.targets[0]) and _computes_with_an_axis(script, statement.value):
            fix = Fix(script).enclose(statement.value, "numpy.squeeze")
            message = "one place of an array no longer takes an array of one element"
            yield fix.finding(idioms.ONE_ELEMENT_ARRAYS, statement, message)


def _is_one_place(target: ast.expr) -> bool:
    """Such as `table[row][column]` or `table[row, column]`."""
    match target:
        case ast.Subscript(ast.Subscript(_, row), column) | ast.Subscript(_, ast.Tuple([row, column])):
            literals = [each.value for each in (row, column) if isinstance(each, ast.Constant)]
            is_range = any(isinstance(each, ast.Slice | ast.Tuple) for each in (row, column))
            return not is_range and all(isinstance(each, int) for each in literals)
    return False


def _computes_with_an_axis(script: Script, node: ast.expr) -> bool:
    """Whether it is arithmetic on one row of a model's predictions."""
    if not isinstance(node, ast.BinOp):
        return False
    return any(
        _computes_with_an_axis(script, each)
        or (isinstance(script.values.evident(each), ast.Subscript) and _keeps_an_axis(script, each))
        for each in (node.left, node.right)
    )


def _keeps_an_axis(script: Script, node: ast.expr) -> bool:
    """Whether a value evidently may be an array. Squeezing one that is not does no harm."""
    value = script.values.evident(node)
    if isinstance(value, ast.Subscript):
        whole = script.values.evident(value.value)
        is_scores = isinstance(whole, ast.Call) and getattr(whole.func, "attr", "") in (
            "predict",
            "predict_on_batch",
        )
        return is_scores and not isinstance(value.slice, ast.Tuple) and bool(script.keras_packages)
    if not isinstance(value, ast.Call):
        return False
    name = getattr(value.func, "attr", "")
    if name in ("argmax", "argmin"):
        has_axis = len(value.args) > bool(script.name_of(value)) or bool(value.keywords)
        return has_axis or script.name_of(value).startswith("tensorflow.")
    if name in ("run", "eval"):
        return _keeps_an_axis(script, value.args[0] if name == "run" and value.args else value.func.value)  # type: ignore[attr-defined]
    return name in ("predict", "predict_classes", "predict_on_batch", "predict_proba") and bool(
        script.keras_packages
    )


@rule("compat")
def chained_assignments(script: Script) -> Findings:
    if "pandas" not in _libraries(script):
        return
    stored = [node.value for node in script.nodes(ast.Subscript) if isinstance(node.ctx, ast.Store)]
    changed = [
        node.value if isinstance(node, ast.Attribute) and node.attr in _INDEXERS else node for node in stored
    ]
    changed += [
        node.func.value
        for node in script.nodes(ast.Call)
        if isinstance(node.func, ast.Attribute) and any(keyword.arg == "inplace" for keyword in node.keywords)
    ]
    for node in changed:
        is_column = isinstance(node, ast.Subscript | ast.Attribute)
        if is_column and _comes_from(script, node.value, "pandas"):  # type: ignore[attr-defined]
            message = "this changes a copy of the column: assign to the frame, in one step"
            yield report(idioms.PANDAS_VIEWS, node, message)
