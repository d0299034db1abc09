"""A function that was given another's tensors to run is now given the steps, which stand with the tensors."""

import ast

from ..planning.links import Links
from ..reading.functions import Function
from ..reading.program import Program


def takers(program: Program, links: Links, run: ast.Call, home: Function) -> list[Function]:
    """The functions through which a step goes from its home to a run."""
    found = [_outermost_below(program.function_of[run], home)]
    for function in found:
        callers = [program.function_of[call] for call in program.calls_of[function]]
        if function not in links.takers or not callers:
            raise program.refusal(
                run,
                f"`{function.name}` runs a tensor that `{home.name}` has made. "
                "Define it inside that function, or make both methods of one class",
            )
        outside = (_outermost_below(each, home) for each in callers if home not in each.outward())
        found += [each for each in dict.fromkeys(outside) if each not in found]
    return found


def _outermost_below(function: Function, home: Function) -> Function:
    """An inner function sees the parameters of those around it."""
    around = [each for each in function.outward() if each.parent and each not in home.outward()]
    return around[-1] if around else function
