"""Puts one port or mutant before the oracle and `ab`."""

import contextlib
import functools
import io
import signal
import tempfile
import traceback
from dataclasses import dataclass
from pathlib import Path

from compat_callbacks.errors import BadInputError
from tests.compare.ab_support import OldSide, ab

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
    return Trial(port, "unmutated", (), *_verdict_by(_whole_ab, port))


def try_mutant(mutant, cache, scratch, asks_ab=True):
    effect, changed = oracle.effect_of(mutant, cache)
    if effect != Effect.CHANGES or not asks_ab:
        return Trial(mutant, CLASSES[effect], tuple(changed))
    verdict, report = _verdict_by(functools.partial(_against_old, scratch), mutant)
    # `ab` gives both sides one chance of its own, under which such a mutant may truly do the same.
    is_by_chance = verdict == AGREE and oracle.depends_on_chance(mutant, cache)
    return Trial(mutant, BY_CHANCE if is_by_chance else CHANGES, tuple(changed), verdict, report)


def _whole_ab(port):
    with tempfile.TemporaryDirectory() as scratch:
        oracle.copy_for_a_run(port, folder := Path(scratch, port.folder.name))
        return ab("old.py", "new.py", cwd=folder)


def _against_old(scratch, mutant):
    return _old_side(scratch, mutant.port).against(mutant.text)


@functools.cache
def _old_side(scratch, port):
    folder = Path(tempfile.mkdtemp(dir=scratch))
    oracle.copy_for_a_run(port, folder / port.folder.name)
    return OldSide(folder / port.folder.name, Path(tempfile.mkdtemp(dir=scratch)))


def _verdict_by(compare, port):
    with contextlib.redirect_stderr(io.StringIO()):
        signal.signal(signal.SIGALRM, _give_up)
        signal.alarm(_SECONDS_FOR_AB)
        try:
            comparison = compare(port)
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
