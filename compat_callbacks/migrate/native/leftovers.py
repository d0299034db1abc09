"""What still ties a script to this package, to tf-keras or to `tf.compat.v1`."""

import ast
import re
from collections.abc import Iterator

from ...old_apis import idioms
from ...old_apis.keras_names import TF_KERAS_PACKAGE
from ...old_apis.recorded import below
from ...old_apis.renames import KEPT_FOR_TF_KERAS
from ..editing.findings import Finding, report
from ..holding_back import ENABLE
from ..source.script import Script
from .copies import kind_of
from .copying.sources import OURS

_V1 = "tensorflow.compat.v1"
_KERAS_2 = "keeps the program on tf-keras: see to its findings at `keras3` first"
_NEEDS_US = "needs this package"
# The first that a name lies in says what to do.
_ADVICE = {
    ENABLE: "runs the program on TensorFlow 1's imitation: port the lines that hold it back",
    KEPT_FOR_TF_KERAS: _KERAS_2,
    TF_KERAS_PACKAGE: _KERAS_2,
    f"{_V1}.disable_eager_execution": "keeps the program in graph mode: port the lines that need a graph",
    f"{_V1}.disable_v2_behavior": "keeps the program in graph mode: port the lines that need a graph",
    _V1: "is TensorFlow 1's: write it with today's API, and prove that with --prove",
    f"{OURS}.FileWriter": f"{_NEEDS_US}: write the values with `tf.summary.create_file_writer`",
    f"{OURS}.load_checkpoint": f"{_NEEDS_US}: call it once, and keep the weights with `model.save_weights`",
    OURS: f"{_NEEDS_US}, and Keras has nothing that does the same: replace it, or stay at `keras3`",
}
_BY_NAME = re.compile(rf"({OURS}|{TF_KERAS_PACKAGE}|{_V1})(\.\w+)*")
_KERAS_2_SWITCH = "TF_USE_LEGACY_KERAS"


def _names(script: Script) -> Iterator[tuple[ast.AST, str]]:
    """Each use, and each import that has none."""
    yield from ((found.node, found.dotted) for found in script.references)
    used = {found.binding.node for found in script.references if found.binding}
    yield from ((alias, dotted) for _, alias, dotted in script.imports() if alias not in used)


def holds_program(script: Script) -> bool:
    """Whether it brings a Keras on which the copied parts do not run."""
    homes = (ENABLE, KEPT_FOR_TF_KERAS, TF_KERAS_PACKAGE)
    is_switched = any(text == _KERAS_2_SWITCH for _, text in script.strings())
    return is_switched or any(
        below(dotted, home) is not None for _, dotted in _names(script) for home in homes
    )


def leftovers(script: Script, is_held: bool) -> list[Finding]:
    """One finding for each name. Where the whole program must be ported, one for each cause."""
    found: dict[str, Finding] = {}
    for node, dotted in _names(script):
        if home := next((home for home in _ADVICE if below(dotted, home) is not None), None):
            advice = _ADVICE[home]
            if home == OURS and kind_of(dotted):
                if is_held:  # they are copied once the program can move
                    continue
                advice = "cannot be copied as it is used here: name each part, as in `kept.Adam`"
            message = f"`{dotted.replace('tensorflow.', 'tf.')}` {advice}"
            found.setdefault(
                dotted if home in (_V1, OURS) else home, report(idioms.NOT_NATIVE, node, message)
            )
    if causes := [finding for key, finding in found.items() if key == ENABLE or ".disable_" in key]:
        return causes
    for node, text in script.strings():
        if text == _KERAS_2_SWITCH:
            found[text] = report(idioms.NOT_NATIVE, node, f"`{text}` {_KERAS_2}")
        elif _BY_NAME.fullmatch(text):
            found[text] = report(
                idioms.NOT_NATIVE, node, f"{text!r} names a module that a free project lacks"
            )
    return [*found.values(), *_formulas(script)]


def _formulas(script: Script) -> Iterator[Finding]:
    for call in (call for call in script.calls() if call.name.endswith("kept.Lambda")):
        if re.search(r"\btf\.", script.source(call.node)):
            message = "`tf` in a formula is `tf.compat.v1`: write it with `K` or `tf2`, or as a layer"
            yield report(idioms.NOT_NATIVE, call.node, message)
