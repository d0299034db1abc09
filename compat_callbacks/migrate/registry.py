"""Where rules register themselves, and the order in which they run.

A rule takes a `Script` and yields findings. `migrate` parses the text again after each rule's edits, while
`check` shows every rule the original, so a rule must know its idiom before and after the earlier rules.
"""

import enum
import functools
import importlib
import pkgutil
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

from ..old_apis.behaviours import Behaviour
from ..old_apis.idioms import STEPS, Step
from ..old_apis.keras_names import STANDALONE, TF_KERAS_PACKAGE
from .editing.findings import Finding
from .source.script import Script

Finder = Callable[[Script], Iterable[Finding]]


class Phase(enum.IntEnum):
    """A step's rules run by phase, then by module name, then from the top of the module down."""

    OLD_SPELLINGS = enum.auto()  # so that later rules need to know one spelling only
    ARGUMENTS = enum.auto()
    BEHAVIOUR = enum.auto()
    MODE = enum.auto()
    KEPT_PARTS = enum.auto()  # late, so that the earlier rules see Keras's own names
    NAMES = enum.auto()  # late, since a name's old home tells the earlier rules what it did
    KERAS_IMPORTS = enum.auto()
    ENVIRONMENT = enum.auto()


@dataclass(frozen=True)
class Rule:
    find: Finder
    step: Step
    phase: Phase
    keeps: tuple[Behaviour, ...] = ()
    unless: Behaviour | None = None
    until: Step = "keras3"

    def applies_to(self, script: Script) -> bool:
        """A script may take parts from both Kerases, and then it is enough that one had the behaviour."""
        kinds = {
            script.is_standalone,
            *(name == STANDALONE for name in script.keras_packages - {TF_KERAS_PACKAGE}),
        }
        return not (self.unless and script.had(self.unless)) and all(
            any(script.release.had(behaviour, kind) for kind in kinds) for behaviour in self.keeps
        )

    def __call__(self, script: Script) -> Iterator[Finding]:
        for finding in self.find(script) if self.applies_to(script) else ():
            idiom = finding.idiom
            assert STEPS.index(idiom.step) <= STEPS.index(self.step), (
                f"{self.find.__name__} reports {idiom.name} at {self.step}, and the catalogue at {idiom.step}"
            )
            yield replace(finding, last_step=self.until)


_registered: list[Rule] = []


def rule(
    step: Step,
    phase: Phase = Phase.BEHAVIOUR,
    keeps: Behaviour | tuple[Behaviour, ...] = (),
    unless: Behaviour | None = None,
    until: Step = "keras3",
) -> Callable[[Finder], Finder]:
    """The rule runs only on scripts whose release had all that it `keeps`, and not `unless`.

    `until` is the last step at which its findings matter.
    """
    behaviours = keeps if isinstance(keeps, tuple) else (keeps,)

    def register(find: Finder) -> Finder:
        _registered.append(Rule(find, step, phase, behaviours, unless, until))
        return find

    return register


@functools.cache
def rules_at(step: Step) -> tuple[Rule, ...]:
    package = importlib.import_module(f"{__package__}.rules")
    for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
        importlib.import_module(module.name)
    rules = (found for found in _registered if found.step == step)
    return tuple(sorted(rules, key=lambda found: (found.phase, found.find.__module__.rpartition(".")[2])))
