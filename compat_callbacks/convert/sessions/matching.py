"""Finds the old variable for each role of each layer, by ruling out. It never picks among several."""

import collections
import re
from collections.abc import Mapping

from ...compare.report.wording import listed
from ...errors import BadInputError
from .needs import Group, Shapes

_Slot = tuple[Group, str]
_ROLES = {
    **dict.fromkeys(("kernel", "weights", "weight", "w", "matrix", "filter"), "kernel"),
    **dict.fromkeys(("bias", "biases", "b"), "bias"),
    **dict.fromkeys(("embeddings", "embedding"), "embeddings"),
    **{
        f"{kind}_{word}": f"{kind}_kernel"
        for kind in ("depthwise", "pointwise")
        for word in ("kernel", "weights")
    },
    **{role: role for role in ("recurrent_kernel", "gamma", "beta", "moving_mean", "moving_variance")},
}
_ALSO_SERVES = {("kernel", "embeddings"), ("depthwise_kernel", "kernel")}
# `W_fc1` and `b2`. In `W_1`, the number only tells apart variables of one name.
_TAGGED = re.compile(r"(w|b|weights?|bias(?:es)?|kernel)(\d+|_[a-z]\w*)", re.IGNORECASE)
_DIRECTIONS = {
    "fw": re.compile(r"(^|/)(fw|forward)[/_]", re.I),
    "bw": re.compile(r"(^|/)(bw|backward)[/_]", re.I),
}
_CELL_NUMBER = re.compile(r"cell_(\d+)(?=/)")
_MOST_NAMES = 12


def _scope_and_role(name: str) -> tuple[str, str | None]:
    scope, _, last = name.rpartition("/")
    if last.lower() not in _ROLES and (tagged := _TAGGED.fullmatch(last)):
        scope, last = f"{scope}/{tagged[2].lstrip('_')}".lstrip("/"), tagged[1]
    role = _ROLES.get(last.lower())
    outer, _, part = scope.rpartition("/")
    return (outer, f"{part}/{role}") if role and part in ("gates", "candidate") else (scope, role)


def match(groups: list[Group], old: Shapes, mapping: Mapping[str, str]) -> dict[_Slot, str]:
    matcher = _Matcher(groups, old)
    matcher.follow(mapping)
    matcher.rule_out()
    while matcher.tell_apart():
        matcher.rule_out()
    return matcher.result()


class _Matcher:
    def __init__(self, groups: list[Group], old: Shapes) -> None:
        self._groups, self._old = groups, old
        self._scopes = {name: _scope_and_role(name)[0] for name in old}
        roles = {name: _scope_and_role(name)[1] for name in old}
        self._candidates = {
            (group, role): {
                name
                for name in old
                if old[name] == shape
                and (
                    roles[name] in (None, role)
                    or (roles[name], role) in _ALSO_SERVES
                    or role.rpartition("/")[2] not in _ROLES
                )
                and (not group.direction or _DIRECTIONS[group.direction].search(name))
            }
            for group in groups
            for role, shape in group.shapes.items()
        }
        self._mapped: set[_Slot] = set()

    def follow(self, mapping: Mapping[str, str]) -> None:
        labels = {need.label: (group, need.roles[0]) for group in self._groups for need in group.needs}
        for key, name in mapping.items():
            name = name.removesuffix(":0").rstrip("/")
            slots = (
                [labels[key]]
                if key in labels
                else [slot for slot in self._candidates if slot[0].layer == key]
            )
            if not slots:
                raise BadInputError(
                    f"`mapping` names {key!r}, and the model has {listed(list(labels), most=_MOST_NAMES)}."
                )
            within = {
                each for each in self._old if f"{each}/".startswith(f"{name}/") or self._scopes[each] == name
            }
            for group, role in slots:
                fitting = {each for each in within if self._old[each] == group.shapes[role]}
                self._candidates[group, role] = (
                    fitting if key in labels else self._candidates[group, role] & within
                )
                if not self._candidates[group, role]:
                    raise BadInputError(
                        f"`mapping`: {name!r} has no {role} of shape {group.shapes[role]} for {key!r}."
                    )
                self._mapped.add((group, role))

    def _common_scopes(self, group: Group) -> set[str]:
        return set.intersection(
            *({self._scopes[name] for name in self._candidates[group, role]} for role in group.shapes)
        )

    def _keep_to(self, group: Group, scopes: set[str]) -> None:
        for role in group.shapes:
            self._candidates[group, role] = {
                n for n in self._candidates[group, role] if self._scopes[n] in scopes
            }

    def rule_out(self) -> None:
        count = None
        while count != (count := sum(map(len, self._candidates.values()))):
            settled = {next(iter(names)) for names in self._candidates.values() if len(names) == 1}
            for names in self._candidates.values():
                if len(names) > 1:
                    names -= settled
            for group in self._groups:
                if scopes := self._common_scopes(group):
                    self._keep_to(group, scopes)

    def tell_apart(self) -> bool:
        """Settles layers of the same shapes, if the names or the cells' numbers account for all of them."""
        rivals = collections.defaultdict(list)
        for group in self._groups:
            if len(scopes := self._common_scopes(group)) > 1:
                rivals[frozenset(scopes)].append(group)
        for shared, groups in rivals.items():
            chosen = [
                [scope for scope in shared if group.layer in (scope.replace("/", "_"), *scope.split("/"))]
                for group in groups
            ]
            if len({_CELL_NUMBER.sub("", scope) for scope in shared}) == 1:
                chosen = [
                    [scope]
                    for scope in sorted(shared, key=lambda scope: [*map(int, _CELL_NUMBER.findall(scope))])
                ]
            if all(len(own) == 1 for own in chosen) and len({own[0] for own in chosen}) == len(groups) == len(
                shared
            ):
                for group, own in zip(groups, chosen, strict=True):
                    self._keep_to(group, set(own))
                return True
        return False

    def result(self) -> dict[_Slot, str]:
        problems = []
        uses = collections.Counter(name for names in self._candidates.values() for name in names)
        for (group, role), names in self._candidates.items():
            subject = f"{group.layer}/{role} {group.shapes[role]}"
            if len(names) != 1:
                found = (
                    f"could be {listed(sorted(names), most=_MOST_NAMES)}"
                    if names
                    else "is not in the checkpoint"
                )
                problems.append(f"{subject} {found}")
            elif uses[min(names)] > 1 and (group, role) not in self._mapped:
                problems.append(f"{subject} could be {min(names)}, but so could another weight")
        problems += [
            f"{name} {shape} has no place in the model"
            for name, shape in self._old.items()
            if name not in uses
        ]
        if problems:
            raise BadInputError(
                "\n  ".join(
                    ["The checkpoint does not match the model. Use `mapping`, or `ignore`:", *problems]
                )
            )
        return {slot: min(names) for slot, names in self._candidates.items()}
