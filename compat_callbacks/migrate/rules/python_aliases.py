"""Names that NumPy and Python have removed."""

import ast
import functools

from ...old_apis.aliases import COLLECTIONS_ALIASES, NUMPY_ALIASES, NUMPY_REMOVALS, TIME_ALIASES
from ...old_apis.recorded import below, join
from ..editing.relocation import Move, relocate
from . import Findings, Fix, Phase, Script, behaviours, idioms, report, rule

_BACK_IN_NUMPY_2 = ("numpy.bool", "numpy.long")
_REPLACEMENTS = {
    **{f"numpy.{old}": new for old, new in NUMPY_ALIASES.items()},
    "numpy.trapz": "scipy.integrate.trapezoid",  # NumPy 1 has no `trapezoid`
    **{f"collections.{old}": new for old, new in COLLECTIONS_ALIASES.items()},
    **{f"time.{old}": new for old, new in TIME_ALIASES.items()},
}


@rule("compat", Phase.OLD_SPELLINGS)
def removed_aliases(script: Script) -> Findings:
    yield from relocate(script, functools.partial(_move, is_old=script.had(behaviours.KERAS_2)))
    for reference in script.references:
        name, parent = below(reference.dotted, "numpy"), script.parent(reference.node)
        if name not in NUMPY_REMOVALS:
            continue
        message, fix = f"`np.{name}` is gone", Fix(script)
        if name == "asscalar" and script.call_of(reference):
            fix.respell(reference, "numpy.asarray").wrap(parent, "", ".item()")
        elif name == "NINF" and not isinstance(parent, ast.BinOp):
            fix.replace(reference.node, "-" + fix.spell("numpy.inf", reference.node))
        yield (fix.finding if fix.edits else report)(idioms.NUMPY_ALIASES, reference.node, message)


def _move(dotted: str, is_old: bool) -> Move | None:
    parts = dotted.split(".")
    old = join(*parts[:2])
    if old not in _REPLACEMENTS or (old in _BACK_IN_NUMPY_2 and not is_old):
        return None
    new = _REPLACEMENTS[old]
    message = f"`{old}` is gone: it was `{new.removeprefix('builtins.')}`"
    idiom = idioms.NUMPY_ALIASES if parts[0] == "numpy" else idioms.PYTHON_ALIASES
    return Move(join(new, *parts[2:]), idiom, message, keeps_import=not new.startswith("builtins"))
