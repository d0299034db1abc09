"""What the user says of a program, in the same words to every command."""

import argparse
import re
from dataclasses import dataclass

from ..errors import BadInputError
from ..old_apis.behaviours import Span
from ..old_apis.packages import KERAS_VERSIONS
from ..old_apis.versions import TENSORFLOW_RELEASES, TENSORFLOW_VERSION

# Colab's two choices. It gave `2.x` this meaning until it dropped the other.
_SERIES = {"1.x": TENSORFLOW_VERSION, "2.x": "2.8.4"}


@dataclass(frozen=True)
class Asked:
    tensorflow: str | None = None
    keras: str | None = None
    include: tuple[str, ...] = ()
    assume_old: bool = False
    python: str | None = None

    def __post_init__(self) -> None:
        if self.tensorflow is not None and not tensorflow_named(self.tensorflow):
            raise BadInputError(
                f"tensorflow must be a version from 0.12 to 2.15, such as '1.12', not {self.tensorflow!r}"
            )
        if self.keras not in (None, *KERAS_VERSIONS):
            assert self.keras is not None
            if not tensorflow_named(self.keras) or self.keras in _SERIES or self.keras not in Span("2.4"):
                known = ", ".join(KERAS_VERSIONS)
                raise BadInputError(f"keras must be one of {known}, or from 2.4 to 2.15, not {self.keras!r}")
        for package in self.include:
            if not all(part.isidentifier() for part in package.split(".")):
                raise BadInputError(f"{package!r} is not a name that can be imported")

    @classmethod
    def of(cls, parser: argparse.ArgumentParser, options: argparse.Namespace) -> "Asked":
        assume_old = getattr(options, "assume_old", False)
        try:
            return cls(options.tensorflow, options.keras, tuple(options.include), assume_old, options.python)
        except BadInputError as error:
            parser.error(str(error))

    def after(self, *earlier: "Asked") -> "Asked":
        """With what earlier commands were told, where this says nothing."""
        all_of = (self, *earlier)
        versions = next((each for each in all_of if each.tensorflow or each.keras), self)
        python = next((each.python for each in all_of if each.python), None)
        assume_old = any(each.assume_old for each in all_of)
        return Asked(versions.tensorflow, versions.keras, self.include, assume_old, python)

    @property
    def words(self) -> list[str]:
        """As a command line has them."""
        given = [("--tensorflow", self.tensorflow), ("--keras", self.keras), ("--python", self.python)]
        given += [("--include", package) for package in self.include]
        words = [word for flag, value in given if value for word in (flag, value)]
        return words + ["--assume-old"] * self.assume_old


def tensorflow_named(name: str) -> str | None:
    """The whole version for `1.12`, `1.12.0` or `1.x`. None if it is not on offer."""
    if not (found := re.fullmatch(r"(\d+\.\d+)(\.\d+)?", name)):
        return _SERIES.get(name)
    last = next((known for known in TENSORFLOW_RELEASES if known.startswith(f"{found[1]}.")), None)
    return last and (name if found[2] else last)


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    default = "(default: what the project's pins and code show, or else {})"
    add(
        "--tensorflow",
        metavar="VERSION",
        help=f"the release that the code was written for, from 0.12 to 2.15 {default.format('1.15')}",
    )
    add(
        "--keras",
        metavar="VERSION",
        help=f"what `import keras` gave it: 1.2.2, or from 2.0.8 to 2.15 {default.format('2.2.4')}",
    )
    add("--python", choices=("2", "3"), help=f"the Python that it was written for {default.format(3)}")
    add(
        "--include",
        metavar="PACKAGE",
        action="append",
        default=[],
        help="when the old code runs, give an installed package the old names too; may be repeated",
    )
