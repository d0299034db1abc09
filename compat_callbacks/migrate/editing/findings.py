"""What a rule reports, and the builder with which it describes the cure."""

import ast
import itertools
import sys
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass

from ...old_apis import idioms
from ...old_apis.behaviours import KERAS_2
from ...old_apis.idioms import STEPS, Idiom, Step
from ...old_apis.keras_names import TF_KERAS_PACKAGE
from ...old_apis.recorded import below, join
from ...old_apis.renames import KEPT, KEPT_FOR_TF_KERAS
from ...sources.references import Reference
from ...sources.scopes import Binding, Import, imported_name, start
from ..source.calls import Argument, Call
from ..source.script import Script
from . import edits

_USUAL_ALIASES = {"tensorflow": "tf", "numpy": "np", TF_KERAS_PACKAGE: "keras", "tf_slim": "slim"}
_SUBMODULES = (
    "collections.abc",
    "scipy.integrate",
    f"{KEPT}.hparams",
    f"{KEPT}.mnist",
    f"{KEPT}.scikit_learn",
)
_FRAMEWORKS = ("tensorflow", "keras", TF_KERAS_PACKAGE)


@dataclass(frozen=True)
class Finding:
    idiom: Idiom
    line: int
    message: str
    changes: tuple[edits.Edit, ...] | None = None  # None if it is left for a person
    step: Step = "compat"  # set from the rule's place in `RULES`
    last_step: Step = "keras3"  # after which the trouble is over

    def matters_at(self, step: Step) -> bool:
        return STEPS.index(step) <= STEPS.index(self.last_step)

    def holds_back(self, step: Step) -> bool:
        """Whether only `enable()` lets the script run. Past `compat`, Keras's insides are ported by hand."""
        is_obstacle = self.idiom in (idioms.TF_CONTRIB, idioms.TF_ESTIMATOR) or (
            self.idiom is idioms.KERAS_INTERNALS and step == "compat"
        )
        return is_obstacle and self.changes is None

    @property
    def subject(self) -> object:
        """Equal for two findings that say the same of the same line."""
        return self.line, self.idiom, self.message


def report(idiom: Idiom, node: ast.AST, message: str) -> Finding:
    """A finding that only a person can deal with."""
    return Finding(idiom, _line(node), message)


def kept(script: Script, call: Call, idiom: Idiom, message: str) -> Finding:
    """Has the call go to our part of the same name."""
    return Fix(script).keep(call.node.func, call.short_name).finding(idiom, call.node, message)


def dropped(script: Script, call: Call, argument: Argument, idiom: Idiom, message: str) -> Finding:
    return Fix(script).remove(call, argument).finding(idiom, argument.value, message)


def with_defaults(
    script: Script, call: Call, missing: Mapping[str, object], idiom: Idiom
) -> Iterator[Finding]:
    """Spells out the old defaults that the call leans on."""
    spelled = ", ".join(f"{keyword}={script.literal(value)}" for keyword, value in missing.items())
    message = f"`{call.short_name}` had the default {spelled}"
    if missing and call.is_opaque:
        yield report(idiom, call.node, f"{message}: pass that, unless it is set")
    elif missing:
        yield Fix(script).default(call, missing).finding(idiom, call.node, message)


def _line(node: ast.AST) -> int:
    """The line of a method's own name, which in a chain of calls is not where the expression starts."""
    named = node.func if isinstance(node, ast.Call) else node
    return (named.end_lineno or named.lineno) if isinstance(named, ast.Attribute) else start(named)[0]


class Fix:
    """Collects the edits for one finding. They are made together or not at all."""

    def __init__(self, script: Script, moved: Mapping[Binding, str | None] | None = None) -> None:
        self.script = script
        self.edits: list[edits.Edit] = []
        self._moved = moved or {}  # imports that are being changed, or dropped, at the same time

    def finding(self, idiom: Idiom, node: ast.AST, message: str) -> Finding:
        return Finding(idiom, _line(node), message, tuple(self.edits))

    def because(self, node: ast.AST, reason: str) -> "Fix":
        """Tell the diff's reader the reason for an odd rewrite, at its first place in the file."""
        around = (node, *self.script.scopes.ancestors(node))
        statement = next(found for found in around if isinstance(found, ast.stmt))
        return self._add(edits.Explain(statement, f"# {reason}"))

    def replace(self, node: ast.AST, code: str) -> "Fix":
        return self._add(edits.Replace(node, code))

    def wrap(self, node: ast.AST, before: str, after: str) -> "Fix":
        return self._add(edits.Wrap(node, before, after))

    def follow(self, node: ast.expr, code: str) -> "Fix":
        """Put code after an expression, which gets brackets unless it can stand beside any operator."""
        is_bare = self.script.operand(node) == self.script.source(node)
        return self.wrap(node, "", code) if is_bare else self.wrap(node, "(", f"){code}")

    def rename(self, attribute: ast.expr, name: str) -> "Fix":
        return self._add(edits.Rename(attribute, name))

    def change(
        self, call: Call, argument: Argument, keyword: str | None = None, code: str | None = None
    ) -> "Fix":
        return self._add(edits.ChangeArgument(call.node, argument.index, keyword, code))

    def rename_keyword(self, call: Call, old: str, new: str) -> "Fix":
        argument = call.get(old)
        return self.change(call, argument, new) if argument and not argument.is_positional else self

    def remove(self, call: Call, argument: Argument) -> "Fix":
        return self._add(edits.ChangeArgument(call.node, argument.index))

    def add(self, call: Call, keyword: str | None, code: str) -> "Fix":
        return self._add(edits.AddArgument(call.node, keyword, code))

    def default(self, call: Call, values: Mapping[str, object]) -> "Fix":
        """Add those of the keywords that the call lacks."""
        for keyword in (keyword for keyword in values if not call.get(keyword)):
            self.add(call, keyword, self.script.literal(values[keyword]))
        return self

    def redirect(self, call: Call, function: str) -> "Fix":
        return self.replace(call.node.func, self._spell_function(function, call.node))

    def enclose(self, node: ast.AST, function: str, more: str = "") -> "Fix":
        """Pass an expression to a function, with `more` arguments after it."""
        return self.wrap(node, self._spell_function(function, node) + "(", f"{more})")

    def call_instead(self, node: ast.AST, function: str, arguments: str) -> "Fix":
        return self.replace(node, f"{self._spell_function(function, node)}({arguments})")

    def _spell_function(self, function: str, place: ast.AST) -> str:
        """`kept.NAME` is one of our parts, and `keras.NAME` is in the script's own Keras."""
        if part := below(function, "kept"):
            return self.spell_kept(part)
        return (
            self.spell_keras(path, place)
            if (path := below(function, "keras"))
            else self.spell(function, place)
        )

    def set(self, call: Call, keyword: str, code: str) -> "Fix":
        argument = call.get(keyword)
        return self.change(call, argument, code=code) if argument else self.add(call, keyword, code)

    def name_arguments(self, call: Call, kept: int) -> "Fix":
        """Pass all but the first `kept` positional arguments by keyword."""
        for argument in call.arguments[kept:]:
            if argument.is_positional and argument.name:
                self.change(call, argument, argument.name)
        return self

    def replace_statement(self, statement: ast.stmt, code: str = "") -> "Fix":
        return self._add(edits.ReplaceStatement(statement, code))

    def insert_before(self, statement: ast.stmt, code: str) -> "Fix":
        return self._add(edits.Insert(statement, code, before=True))

    def insert_after(self, statement: ast.stmt, code: str) -> "Fix":
        return self._add(edits.Insert(statement, code))

    def respell(self, reference: Reference, dotted: str) -> "Fix":
        """Make a reference name something else, by a bare name if it was one and the new one is free."""
        module, _, member = dotted.rpartition(".")
        is_bare = isinstance(reference.node, ast.Name) and not dotted.startswith(("tensorflow.", "builtins."))
        if is_bare and module and self._is_free(member, dotted):
            if self._existing_spelling(dotted, reference.node) != member:
                self._import(module, f"from {module} import {member}")
            return self.replace(reference.node, member)
        return self.replace(reference.node, self.spell(dotted, reference.node))

    def spell(self, dotted: str, place: ast.AST | None = None) -> str:
        """Source for a dotted name, through the script's imports or a new one.

        With no `place`, it is for code given to `after_imports`.
        """
        # `import collections` does not load `collections.abc`, nor does our package load `kept`.
        module = next((name for name in _SUBMODULES if below(dotted, name)), None)
        if module and all(below(loaded, module) is None for _, _, loaded in self.script.imports()):
            self._import(module, f"import {module}")
            return dotted
        if existing := self._existing_spelling(dotted, place or self._last_import(_FRAMEWORKS)):
            return existing
        package, _, rest = dotted.partition(".")
        if package == "builtins" and not self.script.scopes.lookup(
            rest.partition(".")[0], place or self.script.tree
        ):
            return rest
        candidates = (_USUAL_ALIASES.get(package, package), package, f"{package}_module")
        alias = next(name for name in candidates if self._is_free(name, package))
        self._import(package, f"import {package}" if alias == package else f"import {package} as {alias}")
        return join(alias, rest)

    def spell_keras(self, path: str, place: ast.AST | None = None) -> str:
        """Source for a name in the script's own Keras, whose import a later rule may move."""
        packages = self.script.keras_packages
        packages = packages or {TF_KERAS_PACKAGE if self.script.had(KERAS_2) else "keras"}
        package = TF_KERAS_PACKAGE if TF_KERAS_PACKAGE in packages else min(packages)
        return self.spell(join(package, path), place)

    def spell_kept(self, part: str, has_moved: bool = False) -> str:
        """Source for one of our parts. At `keras3` a rule moves the import, as it does those of Keras.

        The rules that come after that one say that it `has_moved`.
        """
        known = (binding for binding in self.script.scopes.imports if binding.scope is self.script.tree)
        if name := next(
            (binding.name for binding in known if binding.imported in (KEPT, KEPT_FOR_TF_KERAS)), None
        ):
            return join(name, part)
        name = self.free_name("kept")
        home = KEPT_FOR_TF_KERAS if self.script.had(KERAS_2) and not has_moved else KEPT
        self.after_imports(import_statement(home, name))
        return join(name, part)

    def keep(self, node: ast.AST, part: str) -> "Fix":
        return self.replace(node, self.spell_kept(part))

    def keep_method(self, call: Call, part: str) -> "Fix":
        """`model.method(x)` becomes `kept.part(model, x)`. A library's function is only replaced."""
        self.keep(call.node.func, part)
        return self if call.reference else self.add(call, None, self.script.source(call.receiver))

    def after_imports(self, code: str) -> "Fix":
        last = self._last_import(_FRAMEWORKS)
        return self.insert_after(last, code) if last else self.at_top(code)

    def after_kept_import(self, code: str) -> "Fix":
        """`after_imports`, for code that uses our parts, which the script may import further down."""
        last = self._last_import(_FRAMEWORKS)
        for statement in self._imports():
            names = {imported_name(statement, alias) for alias in statement.names}
            if names & {KEPT, KEPT_FOR_TF_KERAS} and (not last or start(statement) > start(last)):
                return self.insert_after(statement, code)
        return self.after_imports(code)

    def free_name(self, name: str) -> str:
        taken = {binding.name for binding in self.script.scopes.bindings}
        while name in taken:
            name += "_"
        return name

    def define(self, name: str, definition: str, first_use: ast.expr | None = None) -> str:
        """Add a function below the imports, or above a `first_use` that comes before those.

        `definition` has `{name}`, which is returned, for its name.
        """
        name, last = self.free_name(name), self._last_import(_FRAMEWORKS)
        code = definition.replace("{name}", name)
        if first_use and last and start(first_use) < start(last):
            around = set(self.script.scopes.ancestors(first_use))
            self.insert_before(next(top for top in self.script.tree.body if top in around), code + "\n\n")
        else:
            self.after_imports("\n\n" + code)
        return name

    def before_frameworks(self, code_at: Callable[[ast.AST], str]) -> "Fix":
        """Add code that must run before TensorFlow loads. `code_at` gives it, for a place in the script."""
        first = next((found for found in self._imports() if _loads(found, _FRAMEWORKS)), None)
        code = code_at(first or self.script.tree)
        return self.insert_before(first, code) if first else self.at_top(code)

    def _add(self, edit: edits.Edit) -> "Fix":
        self.edits.append(edit)
        return self

    def _import(self, module: str, statement: str) -> None:
        if module.partition(".")[0] not in sys.stdlib_module_names:
            self.after_imports(statement)
            return
        code = (found for found in self.script.tree.body if not _is_heading(found))
        standard = itertools.takewhile(lambda found: _loads(found, sys.stdlib_module_names), code)
        earlier = [found for found in standard if ast.unparse(found).split()[1] < module]
        if earlier:
            self.insert_after(earlier[-1], statement)
        else:
            self.at_top(statement)

    def at_top(self, code: str) -> "Fix":
        first = next(found for found in self.script.tree.body if not _is_heading(found))
        return self.insert_before(first, code)

    def _imports(self) -> list[Import]:
        body = self.script.tree.body
        return [found for found in body if isinstance(found, Import) and not _loads(found, ("__future__",))]

    def _last_import(self, packages: tuple[str, ...]) -> Import | None:
        """The end of the first block of imports that loads one of the packages.

        Code above it may set variables that must be in place before TensorFlow loads.
        """
        last, is_right_block = None, False
        loads_any = any(_loads(node, packages) for node, _, _ in self.script.imports())
        for statement in self.script.tree.body:
            if isinstance(statement, Import):
                last, is_right_block = statement, is_right_block or _loads(statement, packages)
            elif (
                is_right_block
                or (last and not loads_any)
                or any(_loads(node, packages) for node in ast.walk(statement))
            ):
                break
        return last

    def _target(self, binding: Binding) -> str | None:
        return self._moved.get(binding, binding.imported)

    def _is_free(self, name: str, dotted: str) -> bool:
        return all(
            self._target(binding) == dotted or self._moved.get(binding, "") is None
            for binding in self.script.scopes.bindings
            if binding.name == name
        )

    def _existing_spelling(self, dotted: str, place: ast.AST | None) -> str | None:
        if place is None:
            return None
        spellings = [
            join(binding.name, rest)
            for binding in self.script.scopes.imports
            if (target := self._target(binding))
            and (rest := below(dotted, target)) is not None
            and binding.since[0] <= getattr(place, "end_lineno", 0)
            and binding in self.script.scopes.lookup(binding.name, place)
        ]
        return min(spellings, key=lambda spelling: spelling.count("."), default=None)


def import_statement(dotted: str, name: str, as_from: bool = True) -> str:
    module, _, member = dotted.rpartition(".")
    if module and as_from:
        return f"from {module} import {member}" + ("" if member == name else f" as {name}")
    return f"import {dotted}" + ("" if dotted == name else f" as {name}")


def _is_heading(statement: ast.stmt) -> bool:
    """Whether a statement must stay above any import: a docstring, a future import or a cell's magic."""
    is_text = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant | ast.Name)
    return is_text or _loads(statement, ("__future__",))


def _loads(node: ast.AST, packages: Collection[str]) -> bool:
    return isinstance(node, Import) and any(
        imported_name(node, alias).partition(".")[0] in packages for alias in node.names
    )
