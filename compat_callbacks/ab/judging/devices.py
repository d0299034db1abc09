"""What B needs of its device that A did not, which `ab` has spared it."""

from collections.abc import Iterator

from ...recording import events
from .judges import judges
from .record import Record


@judges(events.XlaSwitchedOff, events.MovedToCpu)
def doubts(a: Record, b: Record) -> Iterator[str]:
    if b[events.XlaSwitchedOff] and not a[events.XlaSwitchedOff]:
        yield (
            "only B uses XLA, which ab did not try, and which cannot compile every op. Keras 3 turns it on "
            "where it sees a GPU: pass `jit_compile=False`"
        )
    if b.plan.mode == "plain" and not a[events.MovedToCpu]:
        for moved in b[events.MovedToCpu]:
            if not moved.runs_anyway:
                yield f"only B has {moved.what}, which run on this CPU only under ab"


def pinned(a: Record, b: Record) -> Iterator[str]:
    for side in (a, b):
        yield from (f"{moved.what}, which ran on the CPU" for moved in side[events.MovedToCpu])
        yield from ("XLA, which was switched off" for _ in side[events.XlaSwitchedOff])
