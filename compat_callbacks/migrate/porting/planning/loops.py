"""Joins the two halves of a loop or a condition that both makes weights and computes with them."""

import ast

from ..reading.functions import own_nodes
from ..reading.values import Stage, Value
from .blocks import Blocks, Parts
from .plan import Line, walk


def joined(blocks: Blocks, node: ast.stmt, before: list[Line], once: Line | None, stepped: Line) -> Parts:
    plan, program = blocks.plan, blocks.program
    if once is None:
        moved = [value for line in stepped.walk() for value in line.defines if value.stage is Stage.ONCE]
        plan.rename([stepped], {value: _twin(value) for value in moved})
        return Parts(before, [stepped])
    if isinstance(node, ast.If | ast.With):
        return Parts([*before, *_unset(blocks, node, once), once], [stepped])
    jumps = (each for each in own_nodes(node) if isinstance(each, ast.Break | ast.Continue | ast.Return))
    if not isinstance(node, ast.For) or node.orelse or any(jumps):
        raise program.refusal(
            node, "this both makes weights and uses them, and is no plain `for` loop. Make it one"
        )
    assert once.body is not None
    defined = [value for line in once.walk() for value in line.defines]
    read = {value for line in walk(stepped.body or ()) for value in plan.values_in(line.code)}
    made = [value for value in defined if value in plan.holders.values()]
    passed = list(dict.fromkeys(value for value in (*made, *defined) if value in read))
    name = passed[0].name if len(passed) == 1 else "layer" if made else "setting"
    each_turn = Value(f"{name}s", blocks.function, [node])
    for site, holder in plan.holders.items():
        plan.holders[site] = each_turn if holder in passed else holder
    together = ", ".join(map(plan.token, passed)) or "None"
    once.body.append(
        Line(f"{plan.token(each_turn)}.append({f'({together})' if len(passed) > 1 else together})")
    )
    stepped.code = f"for {together if passed else '_'} in {plan.token(each_turn)}:"
    stepped.defines = passed
    plan.rename([stepped], {value: _twin(value) for value in passed})
    start = Line(f"{plan.token(each_turn)} = []", node=node, defines=[each_turn])
    return Parts([start, once], [stepped])


def taken_out(blocks: Blocks, node: ast.stmt, parts: Parts) -> list[Line]:
    """The lines of its block that make weights for all turns of a loop, and so go before it."""
    program, inside = blocks.program, set(ast.walk(node))
    found = [line for line in walk(parts.once) if line in blocks.planning.for_all_turns]
    is_loop = isinstance(node, ast.For | ast.While)
    for line in found:
        assert line.node
        read = [value for value in blocks.plan.read_by(line) if inside.intersection(value.stores)]
        loops = [each for each in program.ancestors(line.node) if isinstance(each, ast.For | ast.While)]
        if line not in parts.once or len(loops) != 1 or (is_loop and read):
            raise program.refusal(
                line.node, "each turn reuses these weights. Make them once, before the loop"
            )
    parts.once[:] = [line for line in parts.once if line not in found]
    blocks.planning.for_all_turns.difference_update(found * is_loop)
    return found


def find_lasting_holders(blocks: Blocks, loop: ast.stmt) -> None:
    """A name that each turn assigns holds only the last turn's weights. The list that takes it holds all."""
    stages, holders = blocks.stages, blocks.plan.holders
    inside = set(ast.walk(loop))
    made_in_turns = [
        site for site in holders if site in inside and blocks.planning.twins.get(site) is not site
    ]
    for site in made_in_turns:
        holder = holders[site]
        seen = set()
        while (
            holder
            and any(store in inside and store is not loop for store in holder.stores)
            and holder not in seen
        ):
            seen.add(holder)
            takers = (blocks.program.statement_of(load) for load in reversed(holder.loads) if load in inside)
            holder = next(
                (each for taker in takers for each in stages.written(taker) if each not in seen), None
            )  # type: ignore[assignment]
        if holder and holder.stage is Stage.ONCE:
            holders[site] = holder
        else:
            del holders[site]


def _twin(value: Value) -> Value:
    """The same name, as a step has it."""
    return Value(value.name, value.home, stage=Stage.STEP)


def _unset(blocks: Blocks, node: ast.stmt, once: Line) -> list[Line]:
    """Holders that only one branch makes, and that a list of weights or an outer loop may name."""
    plan, program = blocks.plan, blocks.program
    is_named = bool(program.seen.listings) or any(
        isinstance(each, ast.For) for each in program.ancestors(node)
    )
    inside = set(ast.walk(node))
    defined = dict.fromkeys(value for line in once.walk() for value in line.defines)
    holders = [value for value in defined if value in plan.holders.values() and inside >= set(value.stores)]
    if not holders or not is_named or not isinstance(node, ast.If):
        return []
    return [Line(" = ".join([*map(plan.token, holders), "None"]), node=node, defines=holders)]
