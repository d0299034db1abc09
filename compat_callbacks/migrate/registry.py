"""Where rules register themselves, and the order in which they run.

A rule takes a `Script` and yields findings. `migrate` parses the text again after each rule's edits, while
`check` shows every rule the original, so a rule must know its idiom before and after the earlier rules.
"""

import enum
import functools
import importlib
import pkgutil
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from ..old_apis.behaviours import Behaviour
from ..old_apis.idioms import STEPS, Step
from ..old_apis.keras_names import STANDALONE, TF_KERAS_PACKAGE
from .editing.findings import Finding
from .source.script import Script

Rule = Callable[[Script], Iterable[Finding]]


class Phase(enum.IntEnum):
    """A step's rules run by phase, then by module name, then from the top of the module down."""

    IMPORTS = enum.auto()  # so that later rules find each library's import in the file itself
    OLD_SPELLINGS = enum.auto()  # so that later rules need to know one spelling only
    ARGUMENTS = enum.auto()
    BEHAVIOUR = enum.auto()
    MODE = enum.auto()
    KEPT_PARTS = enum.auto()  # late, so that the earlier rules see Keras's own names
    NAMES = enum.auto()  # late, since a name's old home tells the earlier rules what it did
    KERAS_IMPORTS = enum.auto()
    ENVIRONMENT = enum.auto()


_registered: dict[Step, list[tuple[Phase, str, Rule]]] = {step: [] for step in STEPS}


def rule(
    step: Step,
    phase: Phase = Phase.BEHAVIOUR,
    keeps: Behaviour | tuple[Behaviour, ...] = (),
    unless: Behaviour | None = None,
    mentions: tuple[str, ...] = (),
    imports_keras: bool = False,
    until: Step = "keras3",
) -> Callable[[Rule], Rule]:
    """The rule runs only on scripts whose release had all that it `keeps`, and not `unless`.

    It may also ask for a program that `mentions` one of some words, or for a script that `imports_keras`.
    `until` is the last step at which its findings matter.
    """

    def applies_to(script: Script) -> bool:
        """A script may take parts from both Kerases, and then it is enough that one had the behaviour."""
        if (mentions and not script.mentions(*mentions)) or (imports_keras and not script.keras_packages):
            return False
        packages = script.keras_packages - {TF_KERAS_PACKAGE}
        kinds = {script.is_standalone, *(name == STANDALONE for name in packages)}
        return not (unless and script.had(unless)) and all(
            any(script.release.had(behaviour, kind) for kind in kinds)
            for behaviour in (keeps if isinstance(keeps, tuple) else (keeps,))
        )

    def register(find: Rule) -> Rule:
        def run(script: Script) -> Iterator[Finding]:
            for finding in find(script) if applies_to(script) else ():
                idiom = finding.idiom
                assert STEPS.index(idiom.step) <= STEPS.index(step), (
                    f"{find.__name__} reports {idiom.name} at {step}, and the catalogue at {idiom.step}"
                )
                yield replace(finding, last_step=until)

        _registered[step].append((phase, find.__module__.rpartition(".")[2], run))
        return find

    return register


@functools.cache
def rules_at(step: Step) -> tuple[Rule, ...]:
    package = importlib.import_module(f"{__package__}.rules")
    for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
        importlib.import_module(module.name)
    return tuple(run for _, _, run in sorted(_registered[step], key=lambda found: found[:2]))


def plain_python_rules() -> list[Rule]:
    """Those for Python itself and for other libraries."""
    rules = rules_at("compat")
    modules = {run: module for _, module, run in _registered["compat"]}
    return [run for run in rules if modules[run].startswith(("libraries", "python_"))]
