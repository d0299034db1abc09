"""Plans an import. Those of TensorFlow make way for the few that the port needs."""

import ast

from ....old_apis.renames import KEPT
from ....sources.scopes import imported_name
from ..reading.functions import Role
from .site import Planning

# Stands where a file's imports of TensorFlow go.
IMPORTS = "\x05"


def code(planning: Planning, statement: ast.Import | ast.ImportFrom) -> str:
    program = planning.program
    module, names, is_old = program.module_of(statement), [], False
    for alias in statement.names:
        dotted = imported_name(statement, alias)
        if dotted.partition(".")[0] in ("tensorflow", "tf_slim") or dotted in ("compat_callbacks", KEPT):
            if alias.name == "*":
                raise program.refusal(
                    statement, "`import *` hides which names are TensorFlow's. Import them by name"
                )
            is_old = True
        else:
            names.append(_new_name(planning, dotted, alias) or ast.unparse(alias))
    if names == [ast.unparse(alias) for alias in statement.names]:
        return planning.texts[module].spliced(module.layout.extent(statement), [], statement)
    head = (
        "import"
        if isinstance(statement, ast.Import)
        else f"from {'.' * statement.level}{statement.module or ''} import"
    )
    return "\n".join([*[f"{head} {', '.join(names)}"] * bool(names), *[IMPORTS] * is_old])


def _new_name(planning: Planning, dotted: str, alias: ast.alias) -> str | None:
    """That of a function which has become a class."""
    for function in planning.program.functions:
        is_at_top = (
            function.role is Role.MAKER
            and function.parent
            and not function.parent.parent
            and not function.cls
        )
        if (
            is_at_top
            and dotted.split(".")[-2:] == [function.module.path.stem, alias.name]
            and alias.name == function.name
        ):
            return planning.planned(function).name
    return None
