"""Makes one release of flags, marks, signs and pins.

Each is a claim that allows some of the real releases. The claims are applied from the strongest down,
and one that would leave no release is overruled.
"""

import dataclasses
import functools
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from ..errors import BadInputError
from ..old_apis.behaviours import TENSORFLOW_1, Span, before, numbers
from ..old_apis.packages import KERAS_VERSIONS
from ..old_apis.versions import KERAS_VERSION, TENSORFLOW_RELEASES
from .marks import Mark
from .options import Asked, tensorflow_named
from .pins import Pin, pinned
from .release import Api, Release
from .signs import CHOICES, Clue, Sign, Signs

_VERSION_1, _VERSION_2 = before("2.0"), Span("2.0")
# The likeliest first: the last TensorFlow 1, and then the TensorFlow 2 of late 2020.
_TENSORFLOWS = (
    *reversed([version for version in TENSORFLOW_RELEASES if version in _VERSION_1]),
    *(version for version in TENSORFLOW_RELEASES if version in Span("2.4")),
    *reversed([version for version in TENSORFLOW_RELEASES if version in Span("2.0", "2.4")]),
)
_KERASES = dict.fromkeys([KERAS_VERSION, *reversed(KERAS_VERSIONS)])
_MOST_REASONS = 3


class _Claim(NamedTuple):
    words: str
    allows: Callable[[Release], bool]
    is_firm: bool = False  # it is not overruled without asking
    shows_age: bool = False
    exact: str | None = None  # TensorFlow's version with its patch
    may_be_raised: bool = False


def choose(files: Mapping[Path, Signs], asked: Asked, relatives: Mapping[Path, Signs]) -> Release:
    """The release of a program, whose entry is the first of its `files`.

    `relatives` share a module with it, and so ran on the same Keras.
    """
    entry, (marked, mark) = next(iter(files)), _oldest_mark(files)
    old = {path: signs for path, signs in files.items() if not signs.mark and not signs.kinds & CHOICES}
    kinds = frozenset[Sign]().union(*(signs.kinds for signs in old.values()))
    api = "keras" if mark and mark.origin.is_standalone else _api_of(kinds)
    named = files[entry].named_tensorflow
    real = list(_real_releases(api, asked.keras, asked.tensorflow or named))
    offered, said = _as_said(real, asked, named)
    if mark:
        by_mark = _Claim(f"the mark in {marked}", mark.allows, shows_age=True, exact=mark.tensorflow)
        offered, applied, _ = _narrowed(offered, [by_mark])
        said += applied

    tensorflow, keras = (_usable(pinned(entry, package)) for package in ("tensorflow", "keras"))
    signs, pins = _signs(old, api, kinds, tensorflow), _pins(tensorflow, keras, api)
    firm, soft = ([claim for rank, claim in signs if (rank < 2) == wanted] for wanted in (True, False))
    claims = [*firm, *pins, *soft, *_of_relatives(relatives, api)]
    if mark:
        claims.append(_Claim("", lambda release: release.tensorflow == mark.origin.tensorflow))
    (best, *_), applied, overruled = _narrowed(offered, claims)

    # Bots have raised the pins of many projects to TensorFlow 2. Code that cannot run there overrules one.
    raised = [claim for claim in pins if claim.may_be_raised]
    yielding = raised if best.is_standalone or Sign.TF1 in kinds else []
    question = _conflict(offered, claims, [claim for claim in overruled if claim not in yielding])
    if raised and api == "keras" and not (best.keras or said):
        (other, *_), _, _ = _narrowed(offered, [claim for claim in claims if claim not in raised])
        if other.keras:
            question = _question(f"nothing shows which Keras goes with {tensorflow}", best, other)
    unmet = _unmet(keras) if keras and best.keras and not (asked.keras or mark) else ""

    accepted = [*said, *applied]
    exact = (claim.exact for claim in accepted if claim.exact and _same_series(claim.exact, best.tensorflow))
    is_eager = Sign.EAGER_MODE in kinds or not best.had(TENSORFLOW_1)
    looks_recent = kinds & {Sign.RECENT_HABIT, Sign.TF2, Sign.NEWER_KERAS, Sign.GRAPH_MODE}
    looks_old = Sign.KERAS_2 in kinds or (Sign.TF1 in kinds and best.is_version_1)
    looks_old |= Sign.PYTHON_2_HABIT in kinds and not looks_recent
    looks_old |= any(claim.shows_age for claim in [*accepted, *(each for each in overruled if each.is_firm)])
    reasons = [claim.words for claim in accepted if claim.words and not all(map(claim.allows, real))]
    set_aside = [f"despite {claim.words}" for claim in overruled if claim in pins and claim.words]
    return dataclasses.replace(
        best,
        tensorflow=next(exact, best.tensorflow),
        mode=mark.origin.mode if mark else "eager" if is_eager and Sign.GRAPH_MODE not in kinds else "graph",
        evidence=(*list(dict.fromkeys(reasons))[:_MOST_REASONS], *set_aside),
        is_shown=looks_old or asked.assume_old or bool(unmet),
        question=question or unmet * (Sign.STANDALONE in kinds),
        unmet_pin=unmet,
    )


def _conflict(offered: list[Release], claims: list[_Claim], overruled: list[_Claim]) -> str:
    """The question to ask, if a firm claim was overruled that would have led to another training."""
    (best, *_), applied, _ = _narrowed(offered, claims)
    for claim in (claim for claim in overruled if claim.is_firm and any(map(claim.allows, offered))):
        (other, *_), _, _ = _narrowed(offered, [claim, *claims])
        if not other.trains_like(best):
            against = next(each.words for each in applied if not each.allows(other))
            return _question(f"{against} and {claim.words} do not fit one release", best, other)
    return ""


def _oldest_mark(files: Mapping[Path, Signs]) -> tuple[Path | None, Mark | None]:
    entry = next(iter(files.values()))
    is_version_1 = Sign.TF1 in entry.kinds and not entry.mark
    marks = [(path, signs.mark) for path, signs in files.items() if signs.mark]
    older = [(path, mark) for path, mark in marks if mark.origin.is_version_1]
    return next(iter(older if is_version_1 else older + marks), (None, None))


def _api_of(kinds: frozenset[Sign]) -> Api | None:
    if Sign.STANDALONE_MODEL in kinds or (Sign.STANDALONE in kinds and Sign.TENSORFLOW_MODEL not in kinds):
        return "keras"
    return "tf.keras" if Sign.IN_TENSORFLOW in kinds else None


def _real_releases(
    api: Api | None, asked_keras: str | None, asked_tensorflow: str | None
) -> Iterator[Release]:
    """Keras 2.3 ran on the first releases of TensorFlow 2, and before 2.2 no other `keras` did."""
    for tensorflow in _TENSORFLOWS:
        if tensorflow in Span("2.2") or (tensorflow in _VERSION_2 and (api != "keras" or asked_tensorflow)):
            yield Release(tensorflow, None, api=api)
        for keras in _KERASES:
            is_wanted = keras in Span("2.3") and (api == "keras" or keras == asked_keras)
            if tensorflow in _VERSION_1 or (is_wanted and tensorflow in before("2.4")):
                yield Release(tensorflow, keras, api=api)


def _narrowed(
    releases: list[Release], claims: Sequence[_Claim]
) -> tuple[list[Release], list[_Claim], list[_Claim]]:
    """What the claims leave, those that were applied, and those that were overruled."""
    applied, overruled = list[_Claim](), list[_Claim]()
    for claim in claims:
        left = list(filter(claim.allows, releases))
        (applied if left else overruled).append(claim)
        releases = left or releases
    return releases, applied, overruled


def _same_series(first: str, second: str) -> bool:
    return numbers(first)[:2] == numbers(second)[:2]


def _own_kerases(release: Release) -> list[str]:
    """The versions of the package `keras` that were no more than this TensorFlow's own."""
    return ["2.4.0", release.tensorflow] if release.tensorflow in before("2.6") else [release.tensorflow]


def _as_said(
    real: list[Release], asked: Asked, named_by_notebook: str | None
) -> tuple[list[Release], list[_Claim]]:
    """The real releases that the user's own words leave, and those words."""
    name, keras, claims = asked.tensorflow or Asked(named_by_notebook).tensorflow, asked.keras, []

    def has_the_keras(release: Release) -> bool:
        if release.keras or keras in KERAS_VERSIONS:
            return release.keras == keras
        return any(_same_series(own, keras or "0") for own in _own_kerases(release))

    if version := name and tensorflow_named(name):
        words = f"{'--tensorflow' if asked.tensorflow else '%tensorflow_version'} {name}"
        claims.append(
            _Claim(words, lambda found: _same_series(found.tensorflow, version), True, True, version)
        )
    claims += [_Claim(f"--keras {keras}", has_the_keras, True, True)] * bool(keras)
    offered, _, overruled = _narrowed(real, claims)
    if overruled:
        raise BadInputError(f"Keras {keras} did not run on TensorFlow {name}: give only one of the two")
    return offered, claims


def _signs(
    files: Mapping[Path, Signs], api: Api | None, kinds: frozenset[Sign], pin: Pin | None
) -> list[tuple[int, _Claim]]:
    """In the order of their ranks. Below 2, the code fails on any other release."""
    provided = frozenset[str]().union(*(signs.provided for signs in files.values()))
    foreign = Sign.IN_TENSORFLOW if Sign.STANDALONE_MODEL in kinds else Sign.STANDALONE
    has_one_kind = len(kinds & {Sign.STANDALONE_MODEL, Sign.TENSORFLOW_MODEL}) == 1
    # A program that is written for TensorFlow 2 may still hold a module that it no longer calls.
    has_dead_code = (
        any(Sign.TF2 in signs.kinds and Sign.TF1 not in signs.kinds for signs in files.values())
        and Sign.TF1 not in next(iter(files.values())).kinds
        and Sign.EAGER_MODE not in kinds
        and (not pin or pin.lowest[0] >= 2)
    )
    ranked = []
    for path, signs in files.items():
        for clue in signs.clues:
            is_idle = clue.is_part and not (has_one_kind and clue.sign is foreign)
            is_idle |= clue.sign is Sign.TF1 and has_dead_code
            is_idle |= api is None and clue.sign in (Sign.KERAS_2, Sign.NEWER_KERAS)
            if clue.had_by and not is_idle and provided.isdisjoint(clue.unless):
                rank = 2 * (not clue.is_firm) + (clue.sign is not Sign.TF1)
                ranked.append((rank, _of_clue(path, clue, api)))
    return sorted(ranked, key=lambda found: found[0])


def _of_clue(path: Path, clue: Clue, api: Api | None) -> _Claim:
    had_by, place = clue.had_by, f"in {path}" if path.suffix == ".ipynb" else f"at {path}:{clue.line}"
    assert had_by
    # Names of both TensorFlows in one program are a port that was begun, and the older ones decide.
    is_firm = clue.is_firm and api == "keras" and clue.sign is not Sign.TF2
    return _Claim(f"`{clue.shown}` {place}", lambda release: release.had(had_by, clue.standalone), is_firm)


def _of_relatives(files: Mapping[Path, Signs], api: Api | None) -> list[_Claim]:
    """They only choose among the standalone releases."""
    unmoved = {path: signs for path, signs in files.items() if not signs.kinds & CHOICES and api == "keras"}
    return [
        _Claim(claim.words, functools.partial(_is_standalone_and, claim))
        for _, claim in _signs(unmoved, api, frozenset(), None)
    ]


def _is_standalone_and(claim: _Claim, release: Release) -> bool:
    return release.is_standalone and claim.allows(release)


def _usable(pin: Pin | None) -> Pin | None:
    """A pin of today's libraries says nothing: it is the first thing that the owner of old code changes."""
    return pin if pin and (pin.lowest < (2, 16) or pin.allows_series("2.4")) else None


def _pins(tensorflow: Pin | None, keras: Pin | None, api: Api | None) -> list[_Claim]:
    claims = []
    if tensorflow:
        allowed = [version for version in _TENSORFLOWS if tensorflow.allows_series(version)]
        allowed = allowed or [TENSORFLOW_RELEASES[0]]  # it is older than any on offer
        majors = {version[0] for version in allowed}
        # A bound such as `<2.16` only keeps Keras 3 away.
        is_old = len(majors) == 1 and not any(
            tensorflow.allows_series(f"2.{minor}") for minor in range(16, 40)
        )
        is_whole = tensorflow.is_exact and len(tensorflow.lowest) == 3 and tensorflow.lowest[:2] != (1, 15)
        exact = ".".join(map(str, tensorflow.lowest)) if is_whole else None
        traits = api is not None, is_old, exact, majors == {"2"}
        claims.append(_Claim(str(tensorflow), lambda found: found.tensorflow in allowed, *traits))
        if _TENSORFLOWS[0] not in allowed and any(">" in each.operator for each in tensorflow.specifier):
            lowest = min(allowed, key=numbers)
            claims.append(_Claim("", lambda found: found.tensorflow == lowest, may_be_raised=traits[-1]))
    if keras:
        standalone = set(keras.specifier.filter(KERAS_VERSIONS))
        allows_series = functools.cache(keras.allows_series)

        def has_it(release: Release) -> bool:
            if release.keras:
                return release.keras in standalone
            return any(allows_series(own) for own in _own_kerases(release) if own in Span("2.4"))

        later = ["2.4"] * bool(standalone) + [f"3.{minor}" for minor in range(40)]
        is_old = not any(map(keras.allows_series, later))
        claims.insert(0 if api == "keras" else 2, _Claim(str(keras), has_it, api == "keras", is_old))
    return claims


def _unmet(pin: Pin) -> str:
    """Why no release on offer can stand in for this pin unasked. Empty if one meets it."""
    if pin.lowest >= (2, 4) or any(pin.specifier.filter(KERAS_VERSIONS)):
        return ""
    family = [known for known in KERAS_VERSIONS if numbers(known)[0] == max(pin.lowest[0], 1)]
    nearest = next((known for known in family if numbers(known) >= pin.lowest), family[-1])
    return (
        f"The project asks for {pin}, which is not on offer, and another release may train differently. "
        f"To accept the nearest, pin keras=={nearest} there, or give the option `--keras {nearest}`."
    )


def _question(trouble: str, *releases: Release) -> str:
    differs_in_keras = len({release.keras for release in releases}) > 1 and releases[0].api == "keras"
    flags = [
        f"`--keras {release.keras}`"
        if differs_in_keras and release.keras
        else f"`--tensorflow {release.tensorflow.rpartition('.')[0]}`"
        for release in releases
    ]
    return (
        f"{trouble}, and the releases train differently. Say which it was written for: {' or '.join(flags)}."
    )
