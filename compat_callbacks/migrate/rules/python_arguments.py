"""Arguments that Python's own functions no longer take."""

import ast

from ...old_apis.aliases import without_universal
from ...old_apis.recorded import Signature
from . import Call, Findings, Fix, Script, idioms, report, rule

# A seed from one of these has no type that `random` still takes.
_OTHER_TYPES = ("numpy.arange", "numpy.array", "numpy.int32", "numpy.int64", "numpy.uint32", "datetime.")


@rule("compat")
def universal_newlines(script: Script) -> Findings:
    for node in script.nodes(ast.Call):
        if getattr(node.func, "id", "") == "open" or script.name_of(node) in ("io.open", "codecs.open"):
            call = Call(node, Signature.parse("file mode"))
            argument, mode = call.get("mode"), script.values.constant(call.value("mode"))
            if argument and isinstance(mode, str) and "U" in mode:
                fix = Fix(script).change(call, argument, code=script.literal(without_universal(mode)))
                yield fix.finding(
                    idioms.PYTHON_ARGUMENTS, node, "the mode 'U' is gone, and made no difference"
                )


@rule("compat")
def random_arguments(script: Script) -> Findings:
    values = script.values
    for call in script.calls("random.seed", "random.Random"):
        for seed in call.node.args[:1]:
            origins = (*values.origins(seed), *values.loops_over(seed))
            if any(script.name_of(origin).startswith(_OTHER_TYPES) for origin in origins):
                fix = Fix(script).wrap(seed, "hash(", ")")
                yield fix.finding(
                    idioms.PYTHON_ARGUMENTS, call.node, "a seed must now be a plain number or text"
                )
    for call in script.calls("random.randint", "random.randrange"):
        for bound in call.node.args:
            match values.evident(bound):
                case ast.Constant(float()) | ast.BinOp(op=ast.Div()):
                    fix = Fix(script).wrap(bound, "int(", ")")
                    yield fix.finding(
                        idioms.PYTHON_ARGUMENTS, bound, f"`{call.short_name}` now refuses a float"
                    )
    for call in script.calls("random.shuffle"):
        if len(call.arguments) > 1:
            yield report(
                idioms.PYTHON_ARGUMENTS,
                call.node,
                "`shuffle` no longer takes a function: shuffle with a seeded `random.Random`",
            )
