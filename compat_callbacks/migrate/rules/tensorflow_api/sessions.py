"""A session that is only made for its settings, which belong to `tf.config` in eager mode."""

import ast
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field

from ....old_apis.tensorflow_names import v1_name
from .. import Findings, Fix, Script, idioms, rule

_SETTERS = {
    "intra_op_parallelism_threads": "config.threading.set_intra_op_parallelism_threads",
    "inter_op_parallelism_threads": "config.threading.set_inter_op_parallelism_threads",
    "allow_soft_placement": "config.set_soft_device_placement",
    "log_device_placement": "debugging.set_log_device_placement",
}
_SESSIONS = ("Session", "InteractiveSession")
_GROWTH = "gpu_options.allow_growth"
_SHARE = "gpu_options.per_process_gpu_memory_fraction"
_DEVICES = "gpu_options.visible_device_list"
# TensorFlow reads these as it starts. Growth always uses one, as only a GPU shows that it came too late.
_VARIABLES = {
    _GROWTH: "TF_FORCE_GPU_ALLOW_GROWTH",
    _DEVICES: "CUDA_VISIBLE_DEVICES",
    "intra_op_parallelism_threads": "TF_NUM_INTRAOP_THREADS",
    "inter_op_parallelism_threads": "TF_NUM_INTEROP_THREADS",
}


@dataclass
class _Setup:
    statement: ast.stmt
    helpers: list[ast.stmt] = field(default_factory=list)  # the statements that only prepare it
    options: dict[str, object] = field(default_factory=dict)


@rule("eager")
def configuration(script: Script) -> Findings:
    for setup in _setups(script):
        fix, place = Fix(script), setup.statement
        for statement in (*setup.helpers, place):
            fix.replace_statement(statement)
        for option, value in setup.options.items():
            if option not in _SETTERS or (option in _VARIABLES and _may_follow_an_op(script, setup)):
                if value:
                    _set_variable(fix, _VARIABLES[option], str(value).lower())
            else:
                fix.insert_after(place, f"{fix.spell('tensorflow.' + _SETTERS[option], place)}({value!r})")
        yield fix.finding(
            idioms.SESSION_CONFIG, place, "eager mode has no session: `tf.config` takes its settings"
        )


def translatable_parts(script: Script) -> set[ast.AST]:
    """The nodes that `configuration` does away with."""
    return {
        node
        for setup in _setups(script)
        for part in (setup.statement, *setup.helpers)
        for node in ast.walk(part)
    }


def _setups(script: Script) -> Iterator[_Setup]:
    for call in script.calls("backend.set_session"):
        statement = script.parent(call.node)
        if isinstance(statement, ast.Expr) and len(call.arguments) == 1:
            setup = _Setup(statement)
            if _read(script, setup, call.arguments[0].value, _SESSIONS, ""):
                yield setup
    for call in script.v1_calls(*_SESSIONS) if script.keras_packages else ():
        match statement := script.parent(call.node):
            case ast.Assign(targets=[ast.Name(id=name)]):
                bindings = script.scopes.lookup(name, statement)
                # Another file may import it.
                is_unused = not any(map(script.values.uses, bindings)) and not (
                    script.context.is_in_project and script.mentions("run", "eval")
                )
            case _:
                is_unused = isinstance(statement, ast.Expr)
        if is_unused and not (call.short_name == "InteractiveSession" and script.mentions("run", "eval")):
            setup = _Setup(script.scopes.statement_of(call.node))
            if _read(script, setup, call.node, _SESSIONS, ""):
                yield setup


def _may_follow_an_op(script: Script, setup: _Setup) -> bool:
    """`tf.config` refuses these changes once any op has run, such as a constant's or a seed's."""
    own = {node for helper in setup.helpers for node in ast.walk(helper)}
    return script.scopes.scope_of(setup.statement) is not script.tree or any(
        call.lineno < setup.statement.lineno and call not in own and not _runs_no_op(script.name_of(call))
        for call in script.nodes(ast.Call)
    )


def _runs_no_op(name: str) -> bool:
    is_standard = name.partition(".")[0] in ("numpy", *sys.stdlib_module_names)
    return is_standard or name.endswith(("disable_v2_behavior", "disable_eager_execution"))


def _set_variable(fix: Fix, name: str, value: str) -> None:
    setting = f"[{fix.script.literal(name)}] = {fix.script.literal(value)}"
    fix.before_frameworks(lambda place: fix.spell("os.environ", place) + setting)


def _read(script: Script, setup: _Setup, node: ast.expr, kinds: tuple[str, ...], prefix: str) -> bool:
    """Note the options of a Session, ConfigProto or GPUOptions. False if it is used for anything else."""
    call = script.values.evident(node)
    if not isinstance(call, ast.Call) or v1_name(script.name_of(call)) not in kinds or call.args:
        return False
    for keyword in call.keywords:
        if keyword.arg == "config":
            is_known = _read(script, setup, keyword.value, ("ConfigProto",), "")
        elif keyword.arg == "gpu_options":
            is_known = _read(script, setup, keyword.value, ("GPUOptions",), "gpu_options.")
        elif keyword.arg == "graph":
            is_known = v1_name(script.name_of(keyword.value)) == "get_default_graph"
        else:
            is_known = _note(script, setup, f"{prefix}{keyword.arg}", keyword.value)
        if not is_known:
            return False
    return node is call or _read_variable(script, setup, node, call, prefix)


def _read_variable(script: Script, setup: _Setup, node: ast.expr, call: ast.Call, prefix: str) -> bool:
    assert isinstance(node, ast.Name)
    (binding,) = script.scopes.lookup(node.id, node)
    made = script.parent(binding.node)
    if not isinstance(made, ast.Assign) or made.value is not call or len(made.targets) > 1:
        return False
    setup.helpers.append(made)
    for use in script.values.uses(binding):
        statement = script.scopes.statement_of(use)
        if use is node:
            continue
        is_unconditional = script.parent(statement) is script.parent(made)
        if not isinstance(statement, ast.Assign) or not is_unconditional:
            return False
        option = ast.unparse(statement.targets[0]).removeprefix(node.id + ".")
        if not _note(script, setup, prefix + option, statement.value):
            return False
        setup.helpers.append(statement)
    return True


def _note(script: Script, setup: _Setup, option: str, node: ast.expr) -> bool:
    value = script.values.constant(node)
    if option == _SHARE:  # it left room for other processes, as growth does
        option, value = _GROWTH, True
    elif option == "device_count" and isinstance(node, ast.Dict):
        counts = dict(
            zip(map(script.values.constant, node.keys), map(script.values.constant, node.values), strict=True)
        )
        if counts.get("GPU") != 0:  # a Keras model is on the first device of its kind, however many there are
            return ... not in (*counts, counts.get("GPU")) and not script.mentions(
                "device", "multi_gpu_model"
            )
        option, value = _DEVICES, "-1"
    setup.options[option] = value
    is_set_twice = option == _DEVICES and script.mentions(_VARIABLES[_DEVICES])
    return option in (*_SETTERS, *_VARIABLES) and value is not ... and not is_set_twice
