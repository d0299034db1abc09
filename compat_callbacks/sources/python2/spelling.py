"""How a translation names what it needs, which differs between a run and a file that people will read."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ...old_apis.python2 import HELPERS

# `run` puts these among the built-in names, since an import would need a line of its own.
AT_RUN_TIME, WATCHER = "__python2__", "__python2_at__"
Site = tuple[int, int, int, int]  # an operation's first and last line and column, in the respelled text


@dataclass
class ToRun:
    """Every doubtful operation goes through a helper, which looks at its operands."""

    watched_file: str = ""  # if set, the helpers report what they see
    is_exact = True

    def name(self, dotted: str) -> str:
        module, _, last = dotted.rpartition(".")
        if dotted.startswith(f"{HELPERS}."):
            return AT_RUN_TIME + dotted.removeprefix(HELPERS)
        return dotted if module in ("", "str") else f"__import__({module!r}, fromlist='_').{last}"

    def helper(self, name: str, site: Site | None = None) -> str:
        if site and self.watched_file:
            return f"{WATCHER}({self.watched_file!a}, {site}).{name}"
        return self.name(f"{HELPERS}.{name}")

    def mattered(self, site: Site) -> frozenset[bool]:
        return frozenset()


@dataclass
class ToWrite:
    """Plain Python 3 wherever that means the same."""

    seen: Mapping[Site, frozenset[bool]] = field(default_factory=dict)
    alias: str = "python2"
    imports: set[str] = field(default_factory=set)
    is_exact = False

    def name(self, dotted: str) -> str:
        module = dotted.rpartition(".")[0]
        if dotted.startswith(f"{HELPERS}."):
            package, _, last = HELPERS.rpartition(".")
            self.imports.add(f"from {package} import {last}" + f" as {self.alias}" * (self.alias != last))
            return self.alias + dotted.removeprefix(HELPERS)
        if module not in ("", "str"):
            self.imports.add(f"import {module}")
        return dotted

    def helper(self, name: str, site: Site | None = None) -> str:
        return self.name(f"{HELPERS}.{name}")

    def mattered(self, site: Site) -> frozenset[bool]:
        """Whether Python 2 did otherwise than Python 3 there, each time that a run came by."""
        return self.seen.get(site, frozenset())


Spelling = ToRun | ToWrite
