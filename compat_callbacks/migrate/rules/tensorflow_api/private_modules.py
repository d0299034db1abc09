"""Names that scripts took from `tensorflow.python`, and that have moved."""

from ....old_apis.recorded import below, join
from ....old_apis.source_names import MOVED_SOURCE_MODULES, MOVED_SOURCE_NAMES
from ...editing.relocation import Move, relocate
from .. import Findings, Script, idioms, rule

_NEW_HOMES = {
    **{
        join(module, name): target.replace(":", ".")
        for module, names in MOVED_SOURCE_NAMES.items()
        for name, target in names.items()
    },
    **MOVED_SOURCE_MODULES,
}


@rule("compat")
def moves(script: Script) -> Findings:
    return relocate(script, _move)


def _move(dotted: str) -> Move | None:
    for old, new in _NEW_HOMES.items() if dotted.startswith("tensorflow.python.") else ():
        if (rest := below(dotted, old)) is None:
            continue
        if not new.startswith("tensorflow."):
            return Move(None, idioms.REMOVED_API, f"`{old}` is gone: use Keras's layers")
        is_private = new.startswith("tensorflow.python.")
        return Move(join(new, rest), idioms.TF1_NAMES, f"`{old}` is now `{new}`", keeps_import=is_private)
    return None
