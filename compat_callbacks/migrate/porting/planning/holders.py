"""Resolves `reuse`, scopes and collections of weights to the objects that hold those weights."""

import ast
import functools
import itertools
import json

from ....sources.scopes import start
from ..reading.functions import Function
from ..reading.program import Program
from ..reading.sightings import Listing, Place, Weight
from ..reading.stages import Stages
from ..reading.values import Value
from .plan import Listed, Plan


def find_twins(stages: Stages) -> dict[ast.AST, ast.expr]:
    """For each call that reuses weights, the call that made them. In a loop, that may be the same call."""
    program, twins = stages.program, dict[ast.AST, ast.expr]()
    making = {place.node for weight in program.seen.weights for place in weight.path}
    for weight, path in program.seen.reuses:
        pairs = enumerate(zip(weight.path, path, strict=False))
        if (fork := next((index for index, (made, used) in pairs if made != used), None)) is None:
            continue
        first, second = (
            next((place for place in each[fork:] if not _is_open(stages, place.node)), each[-1])
            for each in (weight.path, path)
        )
        functions = program.function_of[first.node], program.function_of[second.node]
        is_together = first.frame == second.frame or (
            functions[0].builds_object and first.receiver == second.receiver
        )
        callees = {(program.old_name(each.node), _callee(stages, each.node)) for each in (first, second)}
        only_reuses = second.node not in making or second.node is first.node
        is_whole = only_reuses and twins.setdefault(second.node, first.node) is first.node
        if not (is_together and is_whole and len(callees) == 1 and functions[0].owner is functions[1].owner):
            raise program.refusal(
                second.node,
                f"this reuses `{weight.name}`, but does not repeat one call in the same function or object. "
                "Make the shared weights in one function, and call that for each use",
            )
    return twins


def _callee(stages: Stages, node: ast.AST) -> Function | None:
    return stages.program.callee(node) if isinstance(node, ast.Call) else None


def _is_open(stages: Stages, node: ast.expr) -> bool:
    callee = _callee(stages, node)
    return bool(callee and callee.builds_object and callee.name != "__init__")


def named_weights(program: Program, node: ast.AST) -> ast.expr | None:
    """The list in `{each.name: each for each in weights}`."""
    match node:
        case ast.DictComp(
            ast.Attribute(ast.Name(named), "name"),
            ast.Name(each),
            [ast.comprehension(ast.Name(), weights, [])],
        ) if named == each and "variable" in program.kinds(weights):
            return weights
    return None


def own_parts(listings: list[Listing]) -> list[Listing]:
    """What each object has added, if each one's list goes on from that of the one before."""
    parts = listings[:1]
    for earlier, later in itertools.pairwise(listings):
        count = len(earlier.weights)
        if later.weights[:count] != earlier.weights or later.place.receiver == earlier.place.receiver:
            return []
        parts.append(Listing(later.place, later.weights[count:]))
    return parts if len(parts) > 1 and all(part.weights for part in parts) else []


class Holders:
    def __init__(self, stages: Stages, plan: Plan) -> None:
        self._stages, self._program, self._plan = stages, stages.program, plan
        self._first_assigned = functools.cache(self._find_first_assigned)
        latest_first = sorted(self._program.seen.weights, key=lambda weight: -weight.tick)
        self._first_ticks = {place: weight.tick for weight in latest_first for place in weight.path}

    def code(self, listed: Listed) -> str:
        """The arguments for `kept.weights_of`, or with names for `kept.Checkpoints`."""
        if listed.node not in self._program.seen.listings and listed.with_names:
            return self._as_another_saver(listed.node)
        if listed.node not in self._program.seen.listings:
            return self._all_before(listed.node)
        listings = self._program.seen.listings[listed.node]
        answers = {
            self._answer(each, listed.with_names)
            for each in (own_parts(listings) if listed.is_own_part else listings)
        }
        if len({holders for holders, _ in answers}) > 1 or (len(answers) > 1 and not listed.with_names):
            raise self._refusal(listed.node, "these are not the same weights each time")
        (holders, option), *others = sorted(answers, key=lambda answer: answer[1])
        if others:
            raise self._refusal(listed.node, "the saved weights have other names each time")
        found = [*holders, *self._unseen_holders(listed.node, holders)]
        return ", ".join([*map(self._plan.token, found), *filter(None, [option] * (not listed.is_own_part))])

    def _as_another_saver(self, node: ast.AST) -> str:
        """For one that no run reached, as in a mode that only tests, if the same calls make its weights."""
        program = self._program
        savers = (
            each[-1]
            for site, each in program.seen.listings.items()
            if program.old_name(site) == "train.Saver"
        )
        fullest = max(savers, key=lambda each: len(each.weights), default=None)
        weights = [each for each in fullest.weights if not each.is_slot] if fullest else []
        holder_of = (
            {weight: self._holder_there(weight, node) for weight in fullest.weights} if fullest else {}
        )
        holders = list(dict.fromkeys(filter(None, holder_of.values())))
        made_here = {
            self._plan.holders[site] for site in self._sites_before(node) if self._stages.makes(site)
        }
        if not weights or not all(map(holder_of.get, weights)) or not made_here <= set(holders):
            raise program.refusal(node, "no run showed what this saves. Add a --prove that reaches it")
        ordered = (
            sorted((each for each in weights if holder_of[each] is holder), key=self._rank)
            for holder in holders
        )
        names = json.dumps([weight.name for own in ordered for weight in own], ensure_ascii=False)
        return ", ".join([*map(self._plan.token, holders), f"names={names}"])

    def _sites_before(self, node: ast.AST) -> list[ast.AST]:
        """The calls that make holders on the way to it in its function, and that no run reached."""
        program = self._program
        around = {*program.ancestors(node), program.function_of[node].node}
        return [
            site
            for site in self._plan.holders
            if program.parent(program.statement_of(site)) in around and start(site) < start(node)
            if not program.was_reached(site)
        ]

    def _holder_there(self, weight: Weight, node: ast.AST) -> Value | None:
        program, holders = self._program, self._plan.holders
        for place in weight.path:
            callee = _callee(self._stages, place.node)
            sites = [
                site for site in self._sites_before(node) if callee and _callee(self._stages, site) is callee
            ]
            if sites:
                alike = {
                    each.tick
                    for other in program.seen.weights
                    for each in other.path
                    if other.run == weight.run and _callee(self._stages, each.node) is callee
                }
                return holders[sites[0]] if len(sites) == len(alike) == 1 else None
        seen = (holders.get(place.node) for place in reversed(weight.path))
        return next((each for each in seen if each and self._sees(program.function_of[node], each)), None)

    def _all_before(self, node: ast.AST) -> str:
        """The holders of all weights that existed when an expression was first met."""
        program = self._program
        function, tick = program.function_of[node], program.seen.ticks.get(node, 0)
        sites = [site for site, holder in self._plan.holders.items() if self._sees(function, holder)]
        sites = [
            site
            for site in sites
            if program.seen.ticks.get(site, 0) < tick and "optimizer" not in program.kinds(site)
        ]
        return ", ".join(dict.fromkeys(self._plan.token(self._plan.holders[site]) for site in sites))

    def _answer(self, listing: Listing, with_names: bool) -> tuple[tuple[Value, ...], str]:
        place, node = listing.place, listing.place.node
        holder_of = {
            weight: self._holder(weight, place)
            for weight in self._program.seen.weights
            if weight.run == place.frame[0] and weight.tick < place.tick
        }
        weights = sorted(listing.weights, key=lambda weight: weight.tick) if with_names else listing.weights
        if not with_names:  # a scope's name also matches the slots, which nobody means
            weights = [weight for weight in weights if weight.owner != "optimizer"]
        if lost := [weight.name for weight in weights if not holder_of.get(weight)]:
            raise self._refusal(node, f"nothing here holds `{lost[0]}`")
        holders = tuple(dict.fromkeys(filter(None, (holder_of[weight] for weight in weights))))
        held = [
            weight
            for holder in holders
            for weight in sorted((each for each in holder_of if holder_of[each] is holder), key=self._rank)
        ]
        listed = set(weights)
        if (
            with_names
            and listed <= set(held)
            and all(weight.is_slot or _is_local(weight) for weight in set(held) - listed)
        ):
            names = [weight.name for weight in held if weight in listed and not weight.is_slot]
            return holders, f"names={json.dumps(names, ensure_ascii=False)}"
        if not with_names and listed == set(held) and not self._asks_for_trainable(node):
            return holders, ""
        if not with_names and listed == {weight for weight in held if weight.is_trainable}:
            return holders, "trainable=True"
        raise self._refusal(node, "these are only some of the weights of a layer or a function")

    def _rank(self, weight: Weight) -> list[tuple[int, int]]:
        """An object lists its weights by its attributes, in the order of their first assignments."""
        places = [place for place in weight.path if place.node in self._plan.holders]
        ranks = [
            (self._first_assigned(self._plan.holders[each.node]), self._first_ticks[each]) for each in places
        ]
        return [*ranks, (self._is_listed_late(weight), weight.tick)]

    def _is_listed_late(self, weight: Weight) -> bool:
        """contrib's `batch_norm` made its offset before its factor, and Keras lists the factor first."""
        maker = self._program.old_name(weight.path[-1].node) if weight.path else ""
        is_of_a_layer = maker.startswith("contrib.") and not maker.endswith("layer_norm")
        return is_of_a_layer and weight.name.endswith(("/beta", "/moving_mean", "/moving_variance"))

    def _find_first_assigned(self, holder: Value) -> int:
        program, ticks = self._program, list[int]()
        for store in (each for each in holder.stores if each in program.function_of):
            later = (node for node in program.function_of[store].nodes() if start(node) >= start(store))
            ticks += sorted(program.seen.ticks[node] for node in later if node in program.seen.ticks)[:1]
        return min(ticks, default=0)

    def _asks_for_trainable(self, node: ast.AST) -> bool:
        return "trainable" in self._program.source(node).lower()

    def _holder(self, weight: Weight, viewer: Place) -> Value | None:
        """The innermost name for it that the viewer can see."""
        function = self._program.function_of[viewer.node]
        for place in reversed(weight.path):
            holder = self._plan.holders.get(place.node)
            if holder is None or not self._sees(function, holder):
                continue
            if holder.home is function and not function.builds_object:
                if place.frame == viewer.frame:
                    return holder
            elif holder.owner is not function.family or place.receiver == viewer.receiver:
                return holder
        outermost = (self._plan.holders.get(place.node) for place in weight.path)
        return next(filter(None, (self._passed_as(each, function) for each in outermost if each)), None)

    def _passed_as(self, holder: Value, function: Function) -> Value | None:
        """The parameter or the attribute as which a function has an object from its caller."""
        names = (*self._plan.passed_objects, *self._program.values.values())
        return next(
            (
                each
                for each in dict.fromkeys(names)
                if self._sees(function, each) and self._is_always(each, holder, ())
            ),
            None,
        )

    def _is_always(self, name: Value, holder: Value, following: tuple[Value, ...]) -> bool:
        if name in self._plan.passed_objects:
            return self._plan.passed_objects[name] is holder
        program = self._program
        sources = [program.values.get(each) if each else None for each in program.sources_of(name)]
        return (
            bool(sources)
            and name not in following
            and all(
                each is holder or (each and self._is_always(each, holder, (*following, name)))
                for each in sources
            )
        )

    def _sees(self, function: Function, holder: Value) -> bool:
        return holder.home in function.outward() or holder.owner is function.family

    def _unseen_holders(self, node: ast.AST, holders: tuple[Value, ...]) -> list[Value]:
        """Those of a branch that no run took belong to the list if all the others around them do."""
        program, found = self._program, []
        for site, holder in self._plan.holders.items():
            if program.was_reached(site) or not self._sees(program.function_of[node], holder):
                continue
            function = program.function_of[site]
            scope = next(
                (each for each in program.ancestors(site) if isinstance(each, ast.With)), function.node
            )
            making = {
                place.node for weight in program.seen.weights if not weight.is_slot for place in weight.path
            }
            others = {self._plan.holders.get(each) for each in ast.walk(scope) if each in making} - {None}
            if others and others <= set(holders) and holder not in holders:
                found.append(holder)
        return list(dict.fromkeys(found))

    def _refusal(self, node: ast.AST, reason: str) -> Exception:
        return self._program.refusal(
            node, f"{reason}. Keep the wanted weights in a list of your own, and use that"
        )


def _is_local(weight: Weight) -> bool:
    """The sums of a streaming metric are not saved."""
    return not weight.is_trainable and weight.name.endswith(("/total", "/count"))
