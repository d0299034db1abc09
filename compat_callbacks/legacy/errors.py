"""Errors for what cannot be restored. Each names the thing, the user's line and the way forward."""

from ..internals.frames import users_line
from ..old_apis import idioms
from ..old_apis.idioms import Idiom


def explain(problem: str, way_forward: str, idiom: Idiom) -> str:
    place = users_line()
    return f"{problem}{f' (used at {place})' if place else ''}. {way_forward} See `{idiom.command}`."


class NotRestoredError(RuntimeError):
    """The script has used something that today's TensorFlow cannot do."""


class GraphOnlyError(RuntimeError):
    """The script needs a graph and a session, and is running eagerly."""

    @classmethod
    def about(cls, construct: str, instead: str) -> "GraphOnlyError":
        return cls(
            explain(
                f"{construct} works only in graph mode, and this script is running eagerly",
                f"Use `--mode graph`, or {instead}.",
                idioms.GRAPH_ONLY,
            )
        )
