"""Plans what takes the place of a `Session.run`: the call of a step, or a plain eager expression."""

import ast

from ..reading.runs import Run
from ..reading.values import Stage
from .coding import Coder
from .graph_calls import is_named_only
from .plan import Key, Listed, Needs, StepCall
from .site import Site

_OP_MAKERS = ("minimize", "apply_gradients", "group", "no_op", "apply")


def run_code(coder: Coder, run: Run) -> str:
    """It is empty if nothing is left to do."""
    program, plan, stages = coder.program, coder.plan, coder.stages
    placeholders = stages.placeholders
    inside = coder.at(Site(coder.site.function, coder.site.statement, needs=Needs()))
    listed = _listed(run)
    fetches = listed or [run.fetches]
    wanted = _wanted(coder, run, fetches)
    if any(stages.of(each) is Stage.GONE for each in fetches) and _starts_again(coder, run):
        if (
            program.kinds(run.call) & {"starts weights"}
            or not program.was_reached(run.call)
            or wanted
            or len(fetches) > 1
        ):
            raise program.refusal(
                run.call,
                "weights are initialized again here. Build the graph anew, or assign their first values",
            )
        return f"kept.reset({plan.token(Listed(run.call))})"
    codes = {each: inside.code(each) for each in fetches if stages.of(each) is not Stage.GONE}
    is_bare = not listed or len(wanted) < len(fetches) or picked(coder, run.call) is not None
    is_bare |= len(wanted) > 1 and bool(_targets(coder, run))
    form = "{}" if is_bare else "({},)" if isinstance(run.fetches, ast.Tuple) else "[{}]"
    if not inside.site.needs.uses_tape and not plan.tensors_in(
        " ".join([*codes.values(), *inside.site.needs.after])
    ):
        return _eager(coder, run, codes, wanted, form)
    if any(stages.of(value) is Stage.STEP for _, value in run.written_feeds or ()):
        raise program.refusal(run.call, "what is fed here depends on a tensor. Work it out from the data")
    pairs, text = run.written_feeds, coder.planning.texts[program.module_of(run.call)]
    results = ["None" if _is_op(coder, each) else codes.get(each, "None") for each in wanted]
    actions = [code for each, code in codes.items() if each not in wanted or _is_op(coder, each)]
    fed = {key: coder.tensor(placeholders.root_of(key)) for key in run.keys}
    arguments = (
        None if pairs is None else [coder.code(value) + text.comment_after(value) for _, value in pairs]
    )
    dictionary = coder.operand(run.feeds) if run.feeds and pairs is None else ""
    if run.parts and not (
        run.feeds_one_group and all(len(placeholders.indices_of(each)) == 1 for each in run.parts)
    ):
        dictionary = f"kept.nested({dictionary})"
    call = StepCall(
        run, coder.site.function, results, form, actions, fed, arguments, dictionary, inside.site.needs
    )
    return plan.token(call)


def key_code(coder: Coder, key: ast.AST) -> str:
    """The name of a step's parameter, or the way to a part of one."""
    runs, placeholders = coder.planning.runs, coder.stages.placeholders
    way = [
        coder.plan.token(Key(coder.tensor(placeholders.root_of(key)))),
        *map(coder.code, placeholders.indices_of(key)),
    ]
    if any(key in run.keys and run.feeds_one_group for run in runs.by_call.values()):
        del way[0]
    return way[0] if len(way) == 1 else f"({', '.join(way)})"


def ignored_targets(coder: Coder, statement: ast.stmt) -> list[ast.expr]:
    """The `_` of `_, loss = session.run([train, loss])`, for which the step returns nothing."""
    run = coder.planning.runs.by_call.get(getattr(statement, "value", statement))
    targets = _targets(coder, run) if run else []
    return [target for target in targets if getattr(target, "id", "") == "_"]


def _targets(coder: Coder, run: Run) -> list[ast.expr]:
    """Those that take a list of fetches apart."""
    match coder.program.parent(run.call), run.fetches:
        case ast.Assign([ast.Tuple(targets) | ast.List(targets)]), ast.List(fetches) | ast.Tuple(fetches):
            is_plain = not any(isinstance(each, ast.Starred) for each in (*targets, *fetches))
            return targets if is_plain and len(targets) == len(fetches) else []
    return []


def _listed(run: Run) -> list[ast.expr]:
    fetches = run.fetches.elts if isinstance(run.fetches, ast.List | ast.Tuple) else []
    return [] if any(isinstance(each, ast.Starred) for each in fetches) else fetches


def picked(coder: Coder, call: ast.AST) -> ast.expr | None:
    """The `loss` of `session.run([train, loss])[1]`."""
    if run := coder.planning.runs.by_call.get(call):
        match coder.program.parent(call):
            case ast.Subscript(_, ast.Constant(int(index))) if index < len(_listed(run)):
                return _listed(run)[index]
    return None


def _wanted(coder: Coder, run: Run, fetches: list[ast.expr]) -> list[ast.expr]:
    """The fetches whose values the script takes."""
    if isinstance(coder.program.parent(run.call), ast.Expr):
        return []
    if only := picked(coder, run.call):
        return [only]
    pairs = zip(fetches, _targets(coder, run), strict=False)
    ignored = [fetch for fetch, target in pairs if getattr(target, "id", "") == "_"]
    return [fetch for fetch in fetches if fetch not in ignored]


def _starts_again(coder: Coder, run: Run) -> bool:
    """Whether an initializer has undone earlier runs, or would in another turn of its loop."""
    program = coder.program
    loop = next((each for each in program.ancestors(run.call) if isinstance(each, ast.For | ast.While)), None)
    made = {place.node for weight in program.seen.weights for place in weight.path}
    return "restarts" in program.kinds(run.call) or bool(loop and made.isdisjoint(ast.walk(loop)))


def _is_op(coder: Coder, node: ast.expr) -> bool:
    """Whether a run gave None for it."""
    program = coder.program
    if kinds := program.kinds(node):
        return "op" in kinds and "many" not in kinds
    value = program.values.get(node)
    sources = [program.assigned(store) for store in value.stores] if value else [node]
    return all(getattr(getattr(each, "func", None), "attr", "") in _OP_MAKERS for each in sources)


def _eager(coder: Coder, run: Run, codes: dict[ast.expr, str], wanted: list[ast.expr], form: str) -> str:
    program = coder.program
    if run.feeds and not is_named_only(run.feeds):
        raise program.refusal(run.call, "what is fetched here needs no feed. Leave the feeds out")
    results = []
    for node, code in codes.items():
        kinds = program.kinds(node)
        is_simple = (
            not isinstance(node, ast.BinOp | ast.UnaryOp | ast.Compare | ast.IfExp)
            and " " not in code.partition("(")[0]
        )
        if "op" in kinds and coder.stages.of(node) is Stage.ONCE:
            results.append(f"{code}()")
        elif node not in wanted:
            results += [code] * (not is_named_only(node))
        elif "many" in kinds or isinstance(node, ast.List | ast.Tuple | ast.Dict):
            results.append(f"tf.nest.map_structure(lambda each: each.numpy(), {code})")
        else:
            results.append(f"{code if is_simple else f'({code})'}.numpy()")
    if not wanted:
        return "\n".join(results)
    if len(results) > len(wanted):
        raise program.refusal(run.call, "this run both changes and reads weights. Make it two runs")
    return form.format(", ".join(results) or "None")
