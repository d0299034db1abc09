"""What each library offers, recorded by tests/migrate/record_api.py so that none has to be imported.

A record maps a name, without its package, to "module", "value", "(parameters)", "is OTHER.NAME" for
the same object under a second name, or "import MODULE" for a module that leaks through the package.
"""

import functools
import json
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Signature:
    positional: tuple[str, ...] = ()
    keywords: tuple[str, ...] = ()

    @classmethod
    @functools.cache
    def parse(cls, text: str) -> "Signature":
        """From names divided by spaces, with `*` before those that are keywords only."""
        positional, _, keywords = text.removesuffix("**").partition("*")
        return cls(tuple(positional.split()), tuple(keywords.split()))

    def __contains__(self, name: str) -> bool:
        return name in self.positional or name in self.keywords


class Api:
    def __init__(self, record: str) -> None:
        self.record = record

    @functools.cached_property
    def entries(self) -> dict[str, str]:
        return json.loads(Path(__file__).with_name(f"{self.record}.json").read_bytes())

    @functools.cached_property
    def _names_by_first(self) -> dict[str, list[str]]:
        groups: dict[str, list[str]] = {}
        for name in self.entries:
            groups.setdefault(self.first_name(name), []).append(name)
        return groups

    def __contains__(self, name: str) -> bool:
        return name in self.entries

    def first_name(self, name: str) -> str:
        """The one name that stands for all names of the same object."""
        entry = self.entries.get(name, "")
        return entry.removeprefix("is ") if entry.startswith("is ") else name

    def all_names(self, name: str) -> list[str]:
        return self._names_by_first.get(self.first_name(name), [])

    def is_module(self, name: str) -> bool:
        return not name or self.entries.get(self.first_name(name)) == "module"

    def leaked_module(self, name: str) -> str | None:
        entry = self.entries.get(name, "")
        return entry.removeprefix("import ") if entry.startswith("import ") else None

    def signature(self, name: str) -> Signature | None:
        entry = self.entries.get(self.first_name(name), "")
        return Signature.parse(entry[1:-1]) if entry.startswith("(") else None

    def split(self, name: str) -> tuple[str, str]:
        """A name as the object that the library exports, and the attributes taken of that object."""
        parts = name.split(".")
        depth = next(
            (end for end in range(1, len(parts)) if not self.is_module(join(*parts[:end]))), len(parts)
        )
        return join(*parts[:depth]), join(*parts[depth:])

    def offers(self, name: str) -> bool:
        """Whether the name is here, or is an attribute of a class, function or value that is."""
        module = ""
        for part in filter(None, name.split(".")):
            member = join(module, part)
            if not self.is_module(member):
                return member in self or part.startswith("__")
            module = self.first_name(member)
        return True


def join(*parts: str) -> str:
    return ".".join(filter(None, parts))


def below(name: str, package: str) -> str | None:
    """The rest of a dotted name after `package`, or None if it is not in that package."""
    if name == package:
        return ""
    return name[len(package) + 1 :] if name.startswith(package + ".") else None


KERAS_2_2 = Api("keras_2_2")
TF_KERAS_1_15 = Api("tf_keras_1_15")
TF_KERAS = Api("tf_keras")
KERAS_3 = Api("keras_3")
KERAS_3_IN_TF = Api("keras_3_in_tf")  # old functions that Keras 3 offers only as `tf.keras`
TENSORFLOW = Api("tensorflow")
TENSORFLOW_0_12 = Api("tensorflow_0_12")  # the names at the top, and in `nn` and `train`
TF_SLIM = Api("tf_slim")
# Another format, which tests/data/legacy_api/only_in_original.py describes.
ONLY_IN_ORIGINAL = Api("only_in_original")
