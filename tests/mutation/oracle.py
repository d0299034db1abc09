"""Decides by plain seeded runs whether a mutant changes what its port prints or saves."""

import ast
import enum
import functools
import hashlib
import importlib.metadata
import pickle
import shutil
import tempfile
from decimal import Decimal
from pathlib import Path

import numpy as np
import platformdirs

from tests.processes import run_python

from . import contents

CACHE = platformdirs.user_cache_path("compat-callbacks-mutants")
# Ten times `ab`'s tolerance, so that no verdict here hangs on rounding.
MARGIN, FLOOR = 1e-2, 1e-5
PRINTED = "the output"
_OTHER_CHANCES = (1, 2)


class Effect(enum.IntEnum):
    NONE = 0
    SLIGHT = 1
    CHANGES = 2
    CRASHES = 3


class UnusablePortError(Exception):
    pass


def effect_of(mutant, cache=CACHE, chance=0):
    """The effect, and the names of the results that show it."""
    seen = _results(mutant, cache, chance, clock=0)
    if isinstance(seen, str):
        return Effect.CRASHES, []
    first, second = _two_runs(mutant.port, cache, chance)
    effects = {name: _of_result(name, first, second, seen) for name in sorted({*first, *seen})}
    worst = max(effects.values())
    return worst, [name for name, effect in effects.items() if effect == worst != Effect.NONE]


def depends_on_chance(mutant, cache=CACHE):
    """Whether the change is gone with other first weights, noise and orders, which both runs share."""
    return any(effect_of(mutant, cache, chance)[0] < Effect.CHANGES for chance in _OTHER_CHANCES)


def copy_for_a_run(port, folder):
    shutil.copytree(port.folder, folder, ignore=shutil.ignore_patterns("__pycache__"))
    (folder / "new.py").write_text(port.text, encoding="utf-8")


def _two_runs(port, cache, chance):
    first, second = (_results(port, cache, chance, clock) for clock in (0, 1))
    for results in (first, second):
        if isinstance(results, str):
            raise UnusablePortError(f"{port.name} crashes:\n{results}")
    if first.keys() != second.keys() or any(_of_result(name, first, second, second) for name in first):
        raise UnusablePortError(f"two seeded runs of {port.name} differ in more than times")
    return first, second


def _of_result(name, first, second, seen):
    if name not in first or name not in seen or not len(first[name]) == len(second[name]) == len(seen[name]):
        return Effect.CHANGES
    if name == contents.MODELS:
        return _of_values(first[name], seen[name])
    values = zip(first[name], second[name], seen[name], strict=True)
    return max((_of_values(a, b) for a, again, b in values if not _is_time(a, again)), default=Effect.NONE)


def _is_time(value, again):
    return not isinstance(value, np.ndarray) and _of_values(value, again) != Effect.NONE


def _of_values(a, b):
    match a, b:
        case list(), list() if len(a) == len(b):  # models and their weights, in any order
            table = np.array([[_of_values(one, other) for other in b] for one in a])
            return Effect(max(*table.min(axis=0), *table.min(axis=1))) if a else Effect.NONE
        case np.ndarray(), np.ndarray() if a.shape == b.shape:
            if "f" in (a.dtype.kind, b.dtype.kind):
                return _of_numbers(a, b)
            return Effect.NONE if np.array_equal(a, b) else Effect.CHANGES
        case (np.ndarray() | list(), _) | (_, np.ndarray() | list()):
            return Effect.CHANGES
        case Decimal(), Decimal():
            last_digit = 10.0 ** min(a.as_tuple().exponent, b.as_tuple().exponent)
            return _of_numbers(a, b, max(FLOOR, 1.5 * last_digit))
        case (float() | Decimal(), float() | Decimal() | int()) | (int(), float() | Decimal()):
            return _of_numbers(a, b)
    return Effect.NONE if a == b else Effect.CHANGES


def _of_numbers(a, b, floor=FLOOR):
    a, b = np.asarray(a, float), np.asarray(b, float)
    if np.array_equal(a, b, equal_nan=True):
        return Effect.NONE
    if not np.array_equal(finite := np.isfinite(a), np.isfinite(b)):
        return Effect.CHANGES
    a, b = np.where(finite, a, 0), np.where(finite, b, 0)
    is_slight = abs(a - b).max() <= max(floor, MARGIN * max(abs(a).max(), abs(b).max()))
    return Effect.SLIGHT if is_slight else Effect.CHANGES


def _results(port, cache, chance, clock):
    """What one run printed and saved, by name, or the error that ended it."""
    others = [path.read_bytes() for path in sorted(port.folder.rglob("*")) if _is_input(path)]
    key = hashlib.sha256(repr((_way_of_running(), port.text, others, chance, clock)).encode()).hexdigest()
    if not (cache / key).exists():
        cache.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cache) as scratch:
            folder, result_file = Path(scratch, "work"), Path(scratch, "results")
            copy_for_a_run(port, folder)
            (folder / "old.py").unlink()
            arguments = folder / "new.py", result_file, chance, clock
            done = run_python("-m", f"{__package__}.plain_run", *arguments, cwd=folder)
            if done.returncode:
                results = f"{done.stderr[-2000:]}exit code {done.returncode}"
            else:
                results = {**pickle.loads(result_file.read_bytes()), PRINTED: contents.of_text(done.stdout)}
            result_file.write_bytes(pickle.dumps(results))
            result_file.replace(cache / key)
    return pickle.loads((cache / key).read_bytes())


def _is_input(path):
    return path.is_file() and path.name not in ("old.py", "new.py") and path.suffix != ".pyc"


@functools.cache
def _way_of_running():
    """All else that a cached result depends on. The code counts without its comments and layout."""
    files = [Path(__file__).with_name(name) for name in ("plain_run.py", "contents.py")]
    packages = ("tensorflow", "keras", "numpy", "pandas", "scikit-learn")
    versions = [importlib.metadata.version(package) for package in packages]
    return [ast.unparse(ast.parse(file.read_text())) for file in files], versions
