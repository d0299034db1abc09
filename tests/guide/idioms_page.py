"""Writes migration_guide/idioms.md from the catalogue. `make guide` runs this."""

from compat_callbacks.old_apis.idioms import ALL_STEPS, IDIOMS
from tests.guide.pages import GUIDE

PAGE = GUIDE / "idioms.md"
_HEAD = """\
<!-- Written by `make guide` from compat_callbacks/old_apis/idioms. -->

# Idioms

Each old idiom, under the name that `check`, `migrate` and `run` use. `compat-callbacks explain NAME` prints
the same text. Below the name stand the first step at which it matters, whether it changes results silently or
fails loudly, who makes the change shown, and whether `run` restores it. `migrate` leaves any case alone, and
reports it, when the file does not show enough.

The examples assume `import keras`, `from keras import backend as K`, `import numpy as np` and
`import tensorflow as tf`, as the earlier steps left them.
"""


def text():
    parts = [_HEAD]
    for step in ALL_STEPS:
        for silent, title in ((True, "Silent changes"), (False, "Loud failures")):
            found = (idiom for _, idiom in sorted(IDIOMS.items()))
            sections = [idiom.section for idiom in found if (idiom.step, idiom.silent) == (step, silent)]
            parts += [f"# {title} at `{step}`\n", *sections] if sections else []
    return "\n".join(parts)


if __name__ == "__main__":
    PAGE.write_text(text())
