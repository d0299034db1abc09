"""Every name, member, argument and flag of a release stays. Additions are welcome."""

import json
import re
from pathlib import Path

import pytest

from tests.data.public_surface import record

RELEASES = sorted(Path(record.__file__).parent.glob("*.json"))
POSITIONAL = ("POSITIONAL_ONLY", "POSITIONAL_OR_KEYWORD")


def keeps_parameters(old, new):
    def positional(parameters):
        return [name for name, kind, *_ in parameters if kind in POSITIONAL]

    added = [parameter for parameter in new if parameter not in old]
    return (
        all(parameter in new for parameter in old)
        and positional(new)[: len(positional(old))] == positional(old)
        and all(default or kind.startswith("VAR_") for _, kind, *default in added)
    )


def keeps(fact, old, new):
    if fact == "parameters":
        return new is not None and keeps_parameters(old, new)
    if fact in ("bases", "choices") and None not in (old, new):
        return set(old) <= set(new)
    # An option that may now be repeated can still be given once.
    return old == new or (fact, old, new) == ("action", "_StoreAction", "_AppendAction")


def breaks(released, current):
    found = [f"{name} is gone" for name in released if name not in current]
    found += [
        f"{name}: {fact} was {old}, and is {current[name].get(fact)}"
        for name, facts in released.items()
        for fact, old in facts.items()
        if name in current and not keeps(fact, old, current[name].get(fact))
    ]
    commands = {tuple(name.split()[:2]) for name in released}
    found += [
        f"{name} is new and required"
        for name, facts in current.items()
        if name not in released and facts.get("required") and tuple(name.split()[:2]) in commands
    ]
    return found


def test_all_that_was_released_is_still_there():
    assert RELEASES
    current = record.surface()
    for release in RELEASES:
        assert breaks(json.loads(release.read_text()), current) == [], release.name


@pytest.mark.parametrize(
    ("function", "is_kept"),
    [
        (lambda a, b=1, *, c=2: None, True),
        (lambda a, b=1, d=3, *, e=4, c=2, **more: None, True),
        (lambda a, b=1: None, False),
        (lambda renamed, b=1, *, c=2: None, False),
        (lambda a, d=3, b=1, *, c=2: None, False),
        (lambda a, *, b=1, c=2: None, False),
        (lambda a, b=5, *, c=2: None, False),
        (lambda a, b=1, *, c=2, required: None, False),
    ],
)
def test_a_signature_may_only_grow(function, is_kept):
    old, new = (dict(record.describe("f", item)) for item in (lambda a, b=1, *, c=2: None, function))
    assert (not breaks(old, new)) == is_kept


@pytest.mark.parametrize(
    ("current", "is_kept"),
    [
        ({"cc run --mode": {"choices": ["a", "b", "c"]}, "cc new --to": {"required": True}}, True),
        ({"cc run --mode": {"choices": ["a"]}}, False),
        ({"cc run --mode": {"choices": ["a", "b"]}, "cc run --to": {"required": True}}, False),
        ({}, False),
    ],
)
def test_a_command_may_only_grow(current, is_kept):
    assert (not breaks({"cc run --mode": {"choices": ["a", "b"]}}, current)) == is_kept


def test_the_version_is_the_newest_in_the_changelog():
    root = Path(__file__).parents[1]
    (version,) = re.findall(r"^version = (.+)", (root / "setup.cfg").read_text(), re.MULTILINE)
    assert re.findall(r"^## (.+)", (root / "CHANGELOG.md").read_text(), re.MULTILINE)[0] == version
    assert f"{version}.json" in [release.name for release in RELEASES]
