"""`tensorboard.summary`, which held the ops for graphs until TensorBoard 2."""

from types import ModuleType

from ...old_apis import behaviours, idioms
from ...old_apis.neighbours import TENSORBOARD_SUMMARIES
from ..hooks.facade import link
from ..release import had
from .restoring import replace_values


def restore(summary: ModuleType) -> None:
    if had(behaviours.TENSORFLOW_1):
        ops = {name: link(f"tensorboard.summary.v1:{name}") for name in TENSORBOARD_SUMMARIES}
        replace_values(summary, ops, idioms.TENSORBOARD_SUMMARY)
