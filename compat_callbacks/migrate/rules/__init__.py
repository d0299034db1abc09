"""The rules, by topic. What every rule is written with is here, so that one import gives it."""

from collections.abc import Iterator

from ...old_apis import behaviours, idioms
from ..editing.findings import Finding, Fix, dropped, kept, report
from ..registry import Phase, rule
from ..source.calls import Call
from ..source.script import Script

Findings = Iterator[Finding]

__all__ = ["Call", "Finding", "Findings", "Fix", "Phase", "Script"]
__all__ += ["behaviours", "dropped", "idioms", "kept", "report", "rule"]
