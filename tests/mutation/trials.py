"""Puts one port or mutant before the oracle and `ab`."""

import contextlib
import io
import signal
import tempfile
import traceback
from dataclasses import dataclass
from pathlib import Path

from compat_callbacks.errors import BadInputError
from tests.compare.ab_support import ab

from . import oracle
from .mutants import Port
from .oracle import Effect

AGREE, DIFFER, NO_PROOF, BROKE = "AGREE", "DIFFER (exit 1)", "no proof (exit 2)", "ab itself failed"
CHANGES, BY_CHANCE = "changes a result", "changes one only by chance"
CLASSES = {
    Effect.CRASHES: "crashes",
    Effect.NONE: "changes nothing",
    Effect.SLIGHT: "stays within the margin",
    Effect.CHANGES: CHANGES,
}
_SECONDS_FOR_AB = 600


@dataclass(frozen=True)
class Trial:
    subject: Port
    group: str = "unmutated"
    changed: tuple[str, ...] = ()
    verdict: str | None = None
    report: str = ""


def try_port(port):
    return Trial(port, "unmutated", (), *_verdict_on(port))


def try_mutant(mutant, cache, asks_ab=True):
    effect, changed = oracle.effect_of(mutant, cache)
    if effect != Effect.CHANGES or not asks_ab:
        return Trial(mutant, CLASSES[effect], tuple(changed))
    verdict, report = _verdict_on(mutant)
    # `ab` gives both sides one chance of its own, under which such a mutant may truly do the same.
    is_by_chance = verdict == AGREE and oracle.depends_on_chance(mutant, cache)
    return Trial(mutant, BY_CHANCE if is_by_chance else CHANGES, tuple(changed), verdict, report)


def _verdict_on(port):
    with tempfile.TemporaryDirectory() as scratch, contextlib.redirect_stderr(io.StringIO()):
        oracle.copy_for_a_run(port, folder := Path(scratch, port.folder.name))
        signal.signal(signal.SIGALRM, _give_up)
        signal.alarm(_SECONDS_FOR_AB)
        try:
            comparison = ab("old.py", "new.py", cwd=folder)
            verdict = AGREE if comparison.ok else DIFFER if comparison.verdict == "differ" else NO_PROOF
            return verdict, str(comparison)
        except BadInputError as error:
            return NO_PROOF, str(error)
        except Exception:
            return BROKE, traceback.format_exc()
        finally:
            signal.alarm(0)


def _give_up(*_):
    raise RuntimeError(f"ab still ran after {_SECONDS_FOR_AB} s")
