"""Reports a script's failure as Python would, and adds the way forward where the cause is a known one."""

import os
import re
import sys
import traceback
from types import FrameType, TracebackType

from ...old_apis import behaviours, idioms
from ...old_apis.python2 import is_python2
from .. import settings
from ..release import had
from . import cures

_LEGACY = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
_PLUMBING = (
    *(os.path.join(_LEGACY, "hooks", ""), os.path.join(_LEGACY, "launch", ""), "<frozen importlib"),
    *(os.path.join(os.path.dirname(_LEGACY), *parts, "python2", "") for parts in ((), ("sources",))),
)
_OUR_PACKAGES = ("compat_callbacks.sources.", "compat_callbacks.legacy.", "compat_callbacks.internals.")
_PLUMBING_FILES = (
    *("restoring.py", "neighbours.py", "old_numpy.py", "numpy_scalars.py", "pandas_views.py"),
    *("modules.py", "cells.py", "loading.py", "watching.py", "patching.py", "python.py", "tensors.py"),
)
_OFFER = "`compat-callbacks run --original` runs the script on the real TensorFlow 1.15 instead."


def report(error: BaseException) -> None:
    advice, is_refusal = _advice(error), any(map(_is_refusal, _chain(error)))
    for link in _chain(error):
        link.__traceback__ = _without_plumbing(link.__traceback__)
    sys.last_value = error  # as Python leaves it
    sys.excepthook(type(error), error, error.__traceback__)
    if advice:
        print(f"compat-callbacks: {advice}", file=sys.stderr)
    if is_refusal and had(behaviours.TENSORFLOW_1) and not had(behaviours.CELLS_BY_SCOPE):
        print(f"compat-callbacks: {_OFFER}", file=sys.stderr)


def _is_refusal(error: BaseException) -> bool:
    """Whether the fault may be ours, or that of today's TensorFlow, and not the script's."""
    if not isinstance(error, Exception) or is_python2(error):
        return False
    if dotted := cures.missing_name(error):
        return cures.is_only_in_original(dotted)
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    module = str(frames[-1].f_globals.get("__name__")) if frames else ""
    # Our import hook and our wrappers pass the errors of others on.
    if re.match(r"compat_callbacks\..*\b(libraries|early|python2)\b", module):
        module = ""
    is_ours = module.startswith("compat_callbacks.") and not module.endswith(
        (".imports", ".patching", ".script", ".migrated", ".tensors")
    )
    return is_ours or "Op type not registered" in str(error)


def _chain(error: BaseException | None) -> list[BaseException]:
    links: list[BaseException] = []
    while error is not None and not any(error is link for link in links):
        links.append(error)
        error = error.__cause__ or error.__context__
    return links


def _without_plumbing(first: TracebackType | None) -> TracebackType | None:
    entries = []
    while first:
        entries.append(first)
        first = first.tb_next
    kept = None
    for entry in reversed(entries):
        file = entry.tb_frame.f_code.co_filename
        is_ours = str(entry.tb_frame.f_globals.get("__name__")).startswith(_OUR_PACKAGES)
        if not (file.startswith(_PLUMBING) or (is_ours and os.path.basename(file) in _PLUMBING_FILES)):
            kept = TracebackType(kept, entry.tb_frame, entry.tb_lasti, entry.tb_lineno)
    return kept


def _advice(error: BaseException) -> str | None:
    frames = list(traceback.walk_tb(_without_plumbing(error.__traceback__)))
    place = f"{frames[-1][0].f_code.co_filename}:{frames[-1][1]}" if frames else ""
    if isinstance(error, SyntaxError):
        place = f"{error.filename}:{error.lineno}"
    if is_python2(error) and settings.current.release.python == 2:
        return (
            f"{place} is Python 2 that was not translated. Rewrite that line, add `--include PACKAGE` if it "
            f"is in an installed package, or use `--original`. See `{idioms.PYTHON2_SYNTAX.command}`."
        )
    if is_python2(error):
        return (
            f"{place} is Python 2, and the program was taken for Python 3. `run --python 2` translates it. "
            f"See `{idioms.PYTHON2_SYNTAX.command}`."
        )
    has_original = settings.current.mode == "graph" and had(behaviours.TENSORFLOW_1)
    if has_original and _misses_a_keras_name(error):
        return (
            f"this is the original Keras {settings.current.keras}, which lacks that name. `--keras VERSION` "
            "chooses another release, and `--tensorflow 2.4` or later gives the names of tf.keras."
        )
    if has_original and frames and _is_foreign_to_keras(error, frames[-1][0]):
        return (
            f"the original Keras {settings.current.keras} takes only its own layers and optimizers. Put "
            "other ops in a `Lambda`, or give `--tensorflow 2.4` or later, where `keras` is tf.keras."
        )
    return cures.cure(error)


def _misses_a_keras_name(error: BaseException) -> bool:
    return isinstance(error, AttributeError | ImportError) and bool(re.search(r"'keras[.']", str(error)))


def _is_foreign_to_keras(error: BaseException, frame: FrameType) -> bool:
    words = "inbound_nodes|_keras_history|Output tensors to a Model|<tf_keras\\."
    return str(frame.f_globals.get("__name__")).startswith("keras.") and bool(re.search(words, str(error)))
