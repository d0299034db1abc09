import inspect
from dataclasses import KW_ONLY, dataclass
from typing import Literal

Step = Literal["compat", "eager", "keras3", "native"]
# Those that have rules. The last step works on a whole project, after them.
STEPS: tuple[Step, ...] = ("compat", "eager", "keras3")
ALL_STEPS: tuple[Step, ...] = (*STEPS, "native")
IDIOMS: dict[str, "Idiom"] = {}


def last_with_rules(step: Step) -> Step:
    return step if step in STEPS else STEPS[-1]


@dataclass(frozen=True, eq=False)
class Idiom:
    """An old habit that breaks today. Creating one enters it in `IDIOMS`."""

    name: str
    step: Step = "compat"  # the first migration step at which it matters
    _: KW_ONLY
    silent: bool = False  # it changes results instead of raising
    restored: bool = True  # `run` brings it back, and names it in its notice
    automatic: bool = True  # `migrate` makes the change that the example shows
    summary: str
    explanation: str = ""  # Markdown, with links relative to the guide
    example: str  # a diff, which the tests put through `check` and `migrate`

    def __post_init__(self) -> None:
        if IDIOMS.setdefault(self.name, self) is not self:
            raise ValueError(f"There are two idioms named {self.name!r}.")

    @property
    def page(self) -> str:
        return f"migration_guide/idioms.md#{self.name}"

    @property
    def command(self) -> str:
        """What messages point to, since an installed package has no guide."""
        return f"compat-callbacks explain {self.name}"

    @property
    def section(self) -> str:
        """The Markdown that the guide and `explain` show."""
        traits = [
            self.step,
            "silent" if self.silent else "loud",
            "by migrate" if self.automatic else "by hand",
        ]
        traits += ["restored by run"] * self.restored
        parts = (
            f"## {self.name}",
            f"*{', '.join(traits)}*",
            f"{self.summary}.",
            inspect.cleandoc(self.explanation).strip(),
            f"```diff{self.example}```",
        )
        return "\n\n".join(filter(None, parts)) + "\n"
