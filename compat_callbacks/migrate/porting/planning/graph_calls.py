"""Plans the calls that concern the graph as a whole: gradients, collections, summaries and savers."""

import ast
import dataclasses
from collections.abc import Callable

from ..reading.functions import Role
from ..reading.old_calls import PLACEHOLDERS, WEIGHT_LISTS
from ..reading.program import Program
from ..reading.savers import saved_by_name
from ..reading.values import Stage, Value
from ..translation import parameters
from .arrays import is_ragged
from .coding import Coder
from .library_calls import bound
from .plan import Line, Listed

_Arguments = dict[str, ast.expr]
_Planner = Callable[[Coder, ast.Call, _Arguments], str | None]
_FUNCTIONS: dict[str, _Planner] = {}
_METHODS: dict[tuple[str, str], tuple[list[str], _Planner]] = {}
SUMMARIES = tuple(f"summary.{kind}" for kind in ("scalar", "histogram", "image", "text"))


def code(coder: Coder, call: ast.Call) -> str | None:
    """None for any other call."""
    program = coder.program
    if (name := program.old_name(call)) in _FUNCTIONS:
        return _FUNCTIONS[name](coder, call, bound(name, call))
    if coder.stages.is_counted(call):
        return f"len({coder.spec(call.args[0])})"
    if is_ragged(program, call):
        return f"{coder.code(call.func)}({coder.code(call.args[0])}, dtype=object)"
    if isinstance(call.func, ast.Attribute) and not name and not program.callee(call):
        for kind in (*sorted(program.kinds(call.func.value)), ""):
            if found := _METHODS.get((kind, call.func.attr)):
                given = dict(zip(found[0], call.args, strict=False)) | {
                    each.arg or "**": each.value for each in call.keywords
                }
                return found[1](coder, call, {**given, "self": call.func.value})
    return None


def _function(*names: str) -> Callable[[_Planner], _Planner]:
    def register(planner: _Planner) -> _Planner:
        _FUNCTIONS.update(dict.fromkeys(names, planner))
        return planner

    return register


def _method(kind: str, names: str, signature: str = "") -> Callable[[_Planner], _Planner]:
    def register(planner: _Planner) -> _Planner:
        _METHODS.update({(kind, name): (signature.split(), planner) for name in names.split()})
        return planner

    return register


def _arguments(coder: Coder, call: ast.Call, given: _Arguments, taken: str, ignored: str = "") -> str:
    """The code of the `taken` ones. Those after a `*` are passed by keyword, and `a:b` renames one."""
    texts, is_named = [], False
    known = {"self", "name", *ignored.split(), *(each.partition(":")[0] for each in taken.split())}
    for name in sorted(set(given) - known):
        if not (isinstance(given[name], ast.Constant) and given[name].value is None):  # type: ignore[attr-defined]
            raise coder.program.refusal(call, f"`{name}` is not ported here. Leave that argument out")
    for old, _, new in (each.partition(":") for each in taken.split()):
        is_named |= old == "*" or old not in given
        if old in given:
            texts.append(f"{new or old}=" * is_named + coder.code(given[old]))
    return ", ".join(texts)


def spec_code(coder: Coder, placeholder: ast.Call) -> str:
    name = coder.program.old_name(placeholder)
    given = bound(name, placeholder)
    shape = coder.code(given["shape"]) if "shape" in given else "None"
    if "input" in given:
        return f"kept.DefaultSpec({coder.code(given['input'])}, {shape})"
    return f"tf.{'Sparse' * ('sparse' in name)}TensorSpec({shape}, {coder.code(given['dtype'])})"


@_function(*PLACEHOLDERS, "placeholder_with_default")
def _placeholder(coder: Coder, call: ast.Call, given: _Arguments) -> str:
    if coder.site.statement in coder.stages.placeholders.statements or coder.stages.is_in_a_factory(call):
        return spec_code(coder, call)
    if "input" not in given:
        raise coder.program.refusal(call, "this placeholder has no name of its own. Assign it to one")
    return f"tf.convert_to_tensor({_arguments(coder, call, given, 'input', 'shape')})"


@_method("", "get_shape")
def _shape(coder: Coder, call: ast.Call, given: _Arguments) -> str:
    tensor = given["self"]
    is_fed = coder.stages.is_placeholder(tensor)
    return f"{coder.spec(tensor) if is_fed else coder.operand(tensor)}.shape"


@_method("", "initialized_value")
def _first_value(coder: Coder, call: ast.Call, given: _Arguments) -> str:
    return coder.operand(given["self"])


@_method("", "read_value")
@_method("variable", "value")
def _value(coder: Coder, call: ast.Call, given: _Arguments) -> str:
    return f"tf.identity({coder.code(given['self'])})"


@_method("variable", "load", "value session")
def _load(coder: Coder, call: ast.Call, given: _Arguments) -> str:
    value = _arguments(coder, call, given, "value", "session")
    return f"{coder.operand(given['self'])}.assign({value})"


_HINTS = "gate_gradients aggregation_method colocate_gradients_with_ops"


@_method("optimizer", "minimize", "loss global_step var_list")
@_method("optimizer", "compute_gradients", "loss var_list")
def _minimize(coder: Coder, call: ast.Call, given: _Arguments) -> str:
    needs, method = coder.site.needs, getattr(call.func, "attr", "")
    needs.uses_tape = True
    needs.trains_all |= "var_list" not in given
    needs.has_effect |= method == "minimize"
    optimizer, loss = coder.operand(given["self"]), _under_the_tape(coder, given["loss"])
    rest = _arguments(coder, call, given, "* var_list global_step", f"loss {_HINTS}")
    return f"{optimizer}.{method}({', '.join(filter(None, [loss, 'tape', rest]))})"


def _under_the_tape(coder: Coder, loss: ast.expr) -> str:
    """A loss that is worked out in the call itself gets a statement of its own, which the tape sees."""
    site, code = coder.site, coder.code(loss)
    if isinstance(loss, ast.Name | ast.Attribute):
        return code
    if not site.is_stepped or coder.is_inside_expression_scope(loss):
        site.needs.is_taped = True
        return code
    value = Value("loss", site.function, stage=Stage.STEP)
    target = f"{coder.plan.token(value)} = "
    needs = dataclasses.replace(site.needs, has_effect=False, uses_tape=False)
    site.earlier.append(Line(target + code, node=site.statement, target=target, defines=[value], needs=needs))
    return coder.plan.token(value)


@_method("optimizer", "apply_gradients", "grads_and_vars global_step name")
def _apply_gradients(coder: Coder, call: ast.Call, given: _Arguments) -> str | None:
    coder.site.needs.has_effect = True
    if "name" not in given:
        return None
    return f"{coder.code(call.func)}({_arguments(coder, call, given, 'grads_and_vars * global_step')})"


@_method("averages", "apply")
def _update(coder: Coder, call: ast.Call, given: _Arguments) -> None:
    coder.site.needs.has_effect = True


@_function("gradients")
def _gradients(coder: Coder, call: ast.Call, given: _Arguments) -> str | None:
    """A tape watches variables by itself. For a tensor, `tf.gradients` still serves inside a step."""
    kinds = coder.program.kinds(given["xs"])
    if kinds & {"tensor", "chance", "constant"} and "variable" not in kinds:
        return f"tf.gradients({_arguments(coder, call, given, 'ys xs * grad_ys stop_gradients', _HINTS)})"
    coder.site.needs.uses_tape = True
    target, sources = _under_the_tape(coder, given["ys"]), coder.code(given["xs"])
    is_many = "many" in kinds or isinstance(given["xs"], ast.List | ast.Tuple) or "variable" not in kinds
    rest = _arguments(coder, call, given, "* grad_ys:output_gradients", f"ys xs {_HINTS}")
    return f"tape.gradient({', '.join(filter(None, [target, sources if is_many else f'[{sources}]', rest]))})"


@_function("group", "no_op")
def _group(coder: Coder, call: ast.Call, given: _Arguments) -> str:
    """What is named here has been done, by the time that this line is reached."""
    needs, done = coder.site.needs, []
    needs.has_effect = True
    for node in call.args:
        if is_named_only(node):
            needs.after.append(coder.code(node))
        else:
            done.append(coder.code(node))
    return f"tf.group({', '.join(done)})" if done else "None"


def is_named_only(node: ast.AST) -> bool:
    return not any(isinstance(each, ast.Call) for each in ast.walk(node))


def _key(coder: Coder, node: ast.expr) -> str:
    key = coder.program.old_name(node).removeprefix("GraphKeys.").lower()
    if not key and not (isinstance(node, ast.Constant) and isinstance(node.value, str)):
        raise coder.program.refusal(node, "the name of this collection is not evident. Write it as a string")
    return key or str(getattr(node, "value", ""))


def _collected(coder: Coder, call: ast.Call, key: str) -> str:
    needs = coder.site.needs
    if key.endswith("variables") or key in ("weights", "biases"):
        raise coder.program.refusal(
            call, "no run showed which weights these are. Add a --prove that reaches it"
        )
    if key == "regularization_losses":
        return f"kept.penalties_of({coder.plan.token(Listed(call))})"
    needs.reads.add(key)
    needs.has_effect |= key == "update_ops"
    return "kept.update_averages()" if key == "update_ops" else f'kept.collected("{key}")'


@_function(*WEIGHT_LISTS)
@_method("graph", "get_collection", "key scope")
def _collection(coder: Coder, call: ast.Call, given: _Arguments) -> str:
    key = _key(coder, given["key"]) if "key" in given else "variables"
    _arguments(
        coder,
        call,
        given,
        "",
        "key scope" if key in ("update_ops", "variables") or key.endswith("variables") else "key",
    )
    return _collected(coder, call, key)


@_function("add_to_collection")
def _collect(coder: Coder, call: ast.Call, given: _Arguments) -> str:
    key = _key(coder, given["name"])
    if key in ("update_ops", "regularization_losses"):
        raise coder.program.refusal(call, f"the port fills `{key}` itself. Use a collection of your own")
    coder.site.needs.adds_to.add(key)
    return f'kept.collect("{key}", {coder.code(given["value"])})'


@_function(
    "losses.get_regularization_losses",
    "losses.get_regularization_loss",
    "losses.get_total_loss",
    "losses.get_losses",
)
def _losses(coder: Coder, call: ast.Call, given: _Arguments) -> str:
    _arguments(coder, call, given, "")
    name = coder.program.old_name(call)
    keys = ["losses"] * ("regularization" not in name) + ["regularization_losses"] * (
        "get_losses" not in name
    )
    terms = " + ".join(_collected(coder, call, key) for key in keys)
    return terms if name.endswith("losses") else f"sum({terms}, tf.zeros([]))"


@_function(*SUMMARIES)
def _summary(coder: Coder, call: ast.Call, given: _Arguments) -> str:
    program, name = coder.program, coder.program.old_name(call)
    coder.site.needs.adds_to.add("summaries")
    whole = whole_tag(program, call)
    tag = program.module_of(call).script.literal(whole) if whole else coder.code(given["name"])
    rest = _arguments(coder, call, given, f"{parameters(f'tensorflow.{name}')[1]} * max_outputs")
    return f"kept.{name.removeprefix('summary.')}_summary({tag}, {rest})"


def whole_tag(program: Program, summary: ast.Call) -> str | None:
    """The tag with its scopes, if the run gave only one, and a helper could not be given another name."""
    tags = [kind.removeprefix("tag:") for kind in program.kinds(summary) if kind.startswith("tag:")]
    name = bound(program.old_name(summary), summary).get("name")
    is_fixed = isinstance(name, ast.Constant) or program.function_of[summary].role is Role.OPEN
    return tags[0] if len(tags) == 1 and is_fixed else None


@_function("summary.merge_all")
def _all_summaries(coder: Coder, call: ast.Call, given: _Arguments) -> str:
    _arguments(coder, call, given, "")
    return _collected(coder, call, "summaries")


@_function("summary.merge")
def _merge(coder: Coder, call: ast.Call, given: _Arguments) -> str:
    return _arguments(coder, call, given, "inputs")


@_function("summary.FileWriter")
def _writer(coder: Coder, call: ast.Call, given: _Arguments) -> str:
    taken = _arguments(
        coder, call, given, "logdir * filename_suffix", "graph graph_def max_queue flush_secs session"
    )
    return f"tf.summary.create_file_writer({taken})"


@_method("writer", "add_summary", "summary global_step")
def _add_summary(coder: Coder, call: ast.Call, given: _Arguments) -> str:
    return f"kept.write_summaries({_arguments(coder, call, given, 'self summary global_step:step')})"


@_function("Summary")
def _own_summary(coder: Coder, call: ast.Call, given: _Arguments) -> str:
    values = next((each.value for each in call.keywords if each.arg == "value"), None)
    if not isinstance(values, ast.List) or any(
        coder.program.old_name(each) != "Summary.Value" for each in values.elts
    ):
        raise coder.program.refusal(
            call, "this summary is filled later. Give it `value=[tf.Summary.Value(...)]`"
        )
    return coder.code(values)


@_function("Summary.Value")
def _own_scalar(coder: Coder, call: ast.Call, given: _Arguments) -> str:
    return f"kept.scalar_summary({_arguments(coder, call, given, 'tag simple_value')})"


@_function("train.Saver")
def _saver(coder: Coder, call: ast.Call, given: _Arguments) -> str:
    program = coder.program
    rest = _arguments(coder, call, given, "* max_to_keep", "var_list write_version")
    if (by_name := saved_by_name(program, call)) and coder.stages.of(by_name) is Stage.ONCE:
        return f"kept.Checkpoints.of({', '.join(filter(None, [coder.code(by_name), rest]))})"
    lists_all = "var_list" not in given or program.old_name(given["var_list"]) in (
        "global_variables",
        "all_variables",
    )
    if call not in program.seen.listings and not lists_all:
        raise program.refusal(call, "no run showed what this saves. Add a --prove that reaches it")
    if by_name or "variables_to_restore" in program.source(call):
        raise program.refusal(call, "this stores weights under other names. Give it a list")
    held = coder.plan.token(Listed(call, with_names=True))
    return f"kept.Checkpoints({', '.join(filter(None, [held, rest]))})"


@_method("saver", "save", "sess save_path global_step")
@_method("saver", "restore", "sess save_path")
def _save(coder: Coder, call: ast.Call, given: _Arguments) -> str:
    taken = _arguments(coder, call, given, "save_path * global_step", "sess write_meta_graph")
    return f"{coder.code(call.func)}({taken})"


@_function("train.global_step")
def _step_count(coder: Coder, call: ast.Call, given: _Arguments) -> str:
    return f"int({_arguments(coder, call, given, 'global_step_tensor', 'sess')}.numpy())"


@_function("train.get_global_step", "contrib.framework.get_global_step")
def _global_step(coder: Coder, call: ast.Call, given: _Arguments) -> str:
    program = coder.program
    if program.was_reached(call) and not program.kinds(call) & {"variable", "tensor"}:
        return "None"
    makers = {each.path[-1].node for each in program.seen.weights if each.name == "global_step" and each.path}
    names = [value for each in makers for value in coder.stages.written(program.statement_of(each))]
    if len(names) != 1 or names[0].home not in (*coder.site.function.outward(), coder.site.function.family):
        raise program.refusal(call, "the global step has no name here. Pass its variable")
    return coder.value(names[0])


@_function("data.make_one_shot_iterator", "data.make_initializable_iterator")
@_method("", "make_one_shot_iterator make_initializable_iterator")
def _iterator(coder: Coder, call: ast.Call, given: _Arguments) -> str:
    dataset = given.get("self") or given["dataset"]
    is_fed = coder.stages.of(dataset) is Stage.STEP
    batches = f"kept.Batches({'' if is_fed else coder.code(dataset)})"
    # One that a step made would start again in each call.
    return (
        coder.plan.token(coder.site.hoist(coder.plan, "batches", batches))
        if coder.site.is_stepped
        else batches
    )


@_function("data.Iterator.from_structure")
def _any_iterator(coder: Coder, call: ast.Call, given: _Arguments) -> str:
    return "kept.Batches()"


@_method("iterator", "make_initializer", "dataset")
def _initializer(coder: Coder, call: ast.Call, given: _Arguments) -> str:
    coder.site.needs.has_effect = True
    return f"{coder.operand(given['self'])}.restart({_arguments(coder, call, given, 'dataset')})"
