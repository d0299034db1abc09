"""Names of TensorFlow and Keras that come through another of the project's files."""

import ast
from collections.abc import Iterator

from ...old_apis import behaviours, idioms
from ...old_apis.keras_names import keras_name
from ...sources.loans import Loans
from ..editing import edits
from ..editing.findings import Finding, Fix, import_statement, report
from ..registry import Phase, rule
from ..source.script import Script


@rule("compat", Phase.IMPORTS)
def borrowed_names(script: Script) -> Iterator[Finding]:
    """Each file's imports move on their own, so each gets its own."""
    used = {ast.unparse(found.node).partition(".")[0] for found in script.references if not found.binding}
    for statement in script.nodes(ast.ImportFrom):
        bound = _bound_by(statement)
        loans = {
            name: loan
            for name, loan in script.context.loans.items()
            if name in used and loan.module == statement.module and (name in bound or bound == ["*"])
            if keras_name(loan.dotted) or loan.dotted.startswith("tensorflow")
        }
        used -= loans.keys()
        moved = [name for name, loan in loans.items() if keras_name(loan.dotted) and script.lags_behind(loan)]
        if moved:
            message = (
                f"`{moved[0]}` comes from a file that was migrated without this one. Undo that and migrate "
                "both together, or import it here as that file once did"
            )
            yield report(idioms.STAR_IMPORTS, statement, message)
        elif loans and script.had(behaviours.KERAS_2):
            fix = _with_own_imports(script, statement, loans)
            message = f"`{min(loans)}` comes through `{statement.module}`, whose own imports change"
            yield fix.finding(idioms.STAR_IMPORTS, statement, message)


def _bound_by(statement: ast.ImportFrom) -> list[str]:
    return [alias.asname or alias.name for alias in statement.names]


def _with_own_imports(script: Script, statement: ast.ImportFrom, loans: Loans) -> Fix:
    fix, bound = Fix(script), _bound_by(statement)
    lines = [import_statement(loan.dotted, name) for name, loan in loans.items()]
    lines.sort(key=lambda line: (line.startswith("from"), line))
    if bound == ["*"]:
        return fix.insert_after(statement, "\n".join(lines))
    if len(loans) == len(bound):  # the lender must still run, as it may set a seed
        package, _, lender = (statement.module or "").rpartition(".")
        home = "." * statement.level + package
        lines.insert(0, f"from {home} import {lender}" if home else f"import {lender}")
    fix.edits.append(edits.ChangeImport(statement, None, tuple(map(bound.index, loans)), tuple(lines)))
    return fix
