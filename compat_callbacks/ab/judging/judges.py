"""Which function judges each kind of event. An event without a judge forbids AGREE."""

from collections.abc import Callable
from typing import TypeVar

from ...recording.events import Event

Judge = TypeVar("Judge", bound=Callable[..., object])
JUDGES: dict[type[Event], list[Callable[..., object]]] = {}


def judges(*kinds: type[Event]) -> Callable[[Judge], Judge]:
    def register(judge: Judge) -> Judge:
        for kind in kinds:
            JUDGES.setdefault(kind, []).append(judge)
        return judge

    return register
