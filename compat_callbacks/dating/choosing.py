"""Makes one release of flags, marks, signs and pins.

Each is a claim that allows some of the real releases. They are applied in that order, and one that would leave
no release is overruled.
"""

import dataclasses
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from ..errors import BadInputError
from ..old_apis.behaviours import BEHAVIOURS, Span, before, numbers
from ..old_apis.packages import KERAS_VERSIONS
from ..old_apis.versions import KERAS_VERSION, TENSORFLOW_RELEASES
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


class _Claim(NamedTuple):
    words: str
    allows: Callable[[Release], bool]
    is_firm: bool = False  # it is not overruled without asking
    shows_age: bool = False
    exact: str | None = None  # TensorFlow's version with its patch


def choose(
    files: Mapping[Path, Signs], asked: Asked, relatives: Mapping[Path, Signs] | None = None
) -> Release:
    """The release of a program, whose entry is the first of its `files`.

    `relatives` share a module with it, and so ran on the same Keras.
    """
    entry = next(iter(files))
    marks = [(path, signs.mark) for path, signs in files.items() if signs.mark]
    old = {path: signs for path, signs in files.items() if not signs.mark and not signs.kinds & CHOICES}
    kinds = frozenset[Sign]().union(*(signs.kinds for signs in old.values()))
    api = "keras" if any(mark.origin.is_standalone for _, mark in marks) else _api_of(kinds)
    flags = list(_flags(asked, files[entry].named_tensorflow))
    offered = list(_real_releases(api, any_keras=bool(asked.tensorflow or files[entry].named_tensorflow)))
    if _narrowed(offered, flags)[2]:
        raise BadInputError(
            f"Keras {asked.keras} did not run on TensorFlow {asked.tensorflow or files[entry].named_tensorflow}. "
            "From TensorFlow 2.2 on, `keras` is its own: give only one of the two"
        )
    for path, mark in marks[:1]:
        flags.append(_Claim(f"the mark in {path}", mark.allows, shows_age=True, exact=mark.tensorflow))
    offered, accepted, _ = _narrowed(offered, flags)

    tensorflow, keras = (_usable(pinned(entry, package)) for package in ("tensorflow", "keras"))
    signs = sorted(_signs(old, api, kinds, tensorflow), key=lambda found: found[0])
    firm, soft = ([claim for rank, claim in signs if (rank < 2) == wanted] for wanted in (True, False))
    pins = list(_pins(tensorflow, keras, api))
    claims = [*firm, *pins, *soft, *_of_relatives(relatives or {}, api)]
    claims += [
        _Claim("", lambda release: release.tensorflow == mark.origin.tensorflow) for _, mark in marks[:1]
    ]
    left, used, overruled = _narrowed(offered, claims)
    best, accepted = left[0], accepted + used

    question = ""
    for claim in (claim for claim in overruled if claim.is_firm and any(map(claim.allows, offered))):
        other = _narrowed(offered, [claim, *claims])[0][0]
        if _behaviours(other) != _behaviours(best):
            against = next((each.words for each in used if not each.allows(other)), "the rest")
            question = _question(f"{against} and {claim.words} do not fit one release", best, other)
    if tensorflow and api == "keras" and not (best.keras or keras or flags):
        # Bots have raised the pins of many projects whose code never ran on TensorFlow 2.
        if (other := _narrowed(offered, [*firm, *soft])[0][0]).keras:
            question = _question(f"nothing shows which Keras goes with {tensorflow}", best, other)
    unmet = "" if not keras or asked.keras or marks or not best.keras else _unmet(keras)

    series = best.tensorflow.rpartition(".")[0] + "."
    exact = next((claim.exact for claim in accepted if (claim.exact or "").startswith(series)), None)
    is_eager = Sign.EAGER_MODE in kinds or any(mark.origin.mode == "eager" for _, mark in marks)
    is_graph = Sign.GRAPH_MODE in kinds or any(mark.origin.mode == "graph" for _, mark in marks)
    is_dated = bool(kinds & {Sign.RECENT_HABIT, Sign.TF2, Sign.NEWER_KERAS, Sign.GRAPH_MODE})
    is_shown = bool(kinds & {Sign.TF1, Sign.KERAS_2}) or (Sign.PYTHON_2_HABIT in kinds and not is_dated)
    evidence = [claim.words for claim in accepted if claim.words and not all(map(claim.allows, _ALL))]
    return dataclasses.replace(
        best,
        tensorflow=exact or best.tensorflow,
        mode="graph" if is_graph or (best.tensorflow in _VERSION_1 and not is_eager) else "eager",
        evidence=(
            *evidence[:3],
            *(f"despite {claim.words}" for claim in overruled if claim in pins and claim.words),
        ),
        is_shown=is_shown or asked.assume_old or bool(unmet) or any(claim.shows_age for claim in accepted),
        question=question or unmet * (Sign.STANDALONE in kinds),
        unmet_pin=unmet,
    )


def _api_of(kinds: frozenset[Sign]) -> Api | None:
    if Sign.STANDALONE_MODEL in kinds or (Sign.STANDALONE in kinds and Sign.TENSORFLOW_MODEL not in kinds):
        return "keras"
    return "tf.keras" if Sign.IN_TENSORFLOW in kinds else None


def _real_releases(api: Api | None, any_keras: bool) -> Iterator[Release]:
    for tensorflow in _TENSORFLOWS:
        if tensorflow in Span("2.2") or (tensorflow in _VERSION_2 and (api != "keras" or any_keras)):
            yield Release(tensorflow, None, api=api)
        for keras in _KERASES:
            if tensorflow in _VERSION_1 or (keras in Span("2.3") and tensorflow in before("2.4") and api):
                yield Release(tensorflow, keras, api=api)


_ALL = (Release(), Release(keras="1.2.2"), Release("1.0.1"), Release("2.15.1", None))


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


def _own_keras(release: Release) -> list[str]:
    """The versions of the package `keras` that were no more than this TensorFlow's own."""
    return ["2.4.0", release.tensorflow] if release.tensorflow in before("2.6") else [release.tensorflow]


def _flags(asked: Asked, named_by_notebook: str | None) -> Iterator[_Claim]:
    if name := asked.tensorflow or named_by_notebook:
        version = tensorflow_named(Asked(name).tensorflow or "") or ""
        words = f"{'--tensorflow' if asked.tensorflow else '%tensorflow_version'} {name}"
        yield _Claim(words, lambda release: _same_series(release.tensorflow, version), True, True, version)
    if keras := asked.keras:

        def has_it(release: Release) -> bool:
            if release.keras or keras in KERAS_VERSIONS:
                return release.keras == keras
            return any(_same_series(own, keras) for own in _own_keras(release))

        yield _Claim(f"--keras {keras}", has_it, True, True)


def _signs(
    files: Mapping[Path, Signs], api: Api | None, kinds: frozenset[Sign], pin: Pin | None
) -> Iterator[tuple[int, _Claim]]:
    """Each with its rank. Below 2, the code fails on any other release."""
    provided = frozenset[str]().union(*(signs.provided for signs in files.values()))
    foreign = Sign.IN_TENSORFLOW if Sign.STANDALONE_MODEL in kinds else Sign.STANDALONE
    has_one_kind = len(kinds & {Sign.STANDALONE_MODEL, Sign.TENSORFLOW_MODEL}) == 1
    # A program that is written for TensorFlow 2 may still hold a module that it no longer calls.
    has_dead_code = (
        any(Sign.TF2 in signs.kinds and Sign.TF1 not in signs.kinds for signs in files.values())
        and Sign.TF1 not in next(iter(files.values())).kinds
        and Sign.EAGER_MODE not in kinds
        and (not pin or pin.version.major >= 2)
    )
    for path, signs in files.items():
        for clue in signs.clues:
            is_idle = clue.is_part and not (has_one_kind and clue.sign is foreign)
            is_idle |= clue.sign is Sign.TF1 and has_dead_code
            is_idle |= api is None and clue.sign in (Sign.KERAS_2, Sign.NEWER_KERAS)
            if clue.had_by and not is_idle and provided.isdisjoint(clue.unless):
                yield 2 * (not clue.is_firm) + (clue.sign is not Sign.TF1), _of_clue(path, clue, api)


def _of_clue(path: Path, clue: Clue, api: Api | None) -> _Claim:
    had_by, place = clue.had_by, f"in {path}" if path.suffix == ".ipynb" else f"at {path}:{clue.line}"
    assert had_by
    # Names of both TensorFlows in one program are a port that was begun, and the older ones decide.
    is_firm = clue.is_firm and api == "keras" and clue.sign is not Sign.TF2
    return _Claim(f"`{clue.shown}` {place}", lambda release: release.had(had_by, clue.standalone), is_firm)


def _of_relatives(files: Mapping[Path, Signs], api: Api | None) -> Iterator[_Claim]:
    unmoved = {path: signs for path, signs in files.items() if not signs.kinds & CHOICES and api == "keras"}
    for _, claim in sorted(_signs(unmoved, api, frozenset(), None), key=lambda found: found[0]):
        yield _Claim(claim.words, lambda release, claim=claim: bool(release.keras) and claim.allows(release))  # type: ignore[misc]


def _usable(pin: Pin | None) -> Pin | None:
    """A pin of today's libraries says nothing: it is the first thing that the owner of old code changes."""
    return pin if pin and (pin.version.release < (2, 16) or pin.allows_series("1.15")) else None


def _pins(tensorflow: Pin | None, keras: Pin | None, api: Api | None) -> Iterator[_Claim]:
    claims = []
    if tensorflow:
        allowed = [version for version in _TENSORFLOWS if tensorflow.allows_series(version)]
        allowed = allowed or [version for version in _TENSORFLOWS if version in _VERSION_1]  # 0.12
        is_old = not any(tensorflow.allows_series(f"2.{minor}") for minor in range(16, 40))
        # Bots have raised many pins to TensorFlow 2, so the code overrules one of those.
        is_firm = api is not None and all(version in _VERSION_1 for version in allowed)
        exact = (
            str(tensorflow.version) if tensorflow.is_exact and len(tensorflow.version.release) == 3 else None
        )
        if exact and (_same_series(exact, "1.15") or not tensorflow.specifier.contains(exact)):
            exact = None
        claims.append(
            _Claim(str(tensorflow), lambda found: found.tensorflow in allowed, is_firm, is_old, exact)
        )
        if _TENSORFLOWS[0] not in allowed and any(">" in each.operator for each in tensorflow.specifier):
            claims.append(_Claim("", lambda found: found.tensorflow == min(allowed, key=numbers)))
    if keras:
        standalone = set(keras.specifier.filter(KERAS_VERSIONS))
        own = {version for version in _TENSORFLOWS if version in Span("2.4") and keras.allows_series(version)}

        def has_it(release: Release) -> bool:
            if release.keras:
                return release.keras in standalone
            return release.tensorflow in own or ("2.4.4" in own and release.tensorflow in before("2.6"))

        is_old = not any(keras.allows_series(f"3.{minor}") for minor in range(40))
        claims.insert(0 if api == "keras" else 2, _Claim(str(keras), has_it, api == "keras", is_old))
    yield from claims


def _unmet(pin: Pin) -> str:
    """Why no release on offer can stand in for this pin unasked. Empty if one meets it."""
    if pin.version.release >= (2, 4) or any(pin.specifier.filter(KERAS_VERSIONS)):
        return ""
    family = [known for known in KERAS_VERSIONS if numbers(known)[0] == max(pin.version.major, 1)]
    nearest = next((known for known in family if numbers(known) >= pin.version.release), family[-1])
    return (
        f"The project asks for {pin}, which is not on offer, and another release may train differently. "
        f"To accept the nearest, pin keras=={nearest} there, or give the option `--keras {nearest}`."
    )


def _behaviours(release: Release) -> list[bool]:
    return [release.had(behaviour) for behaviour in BEHAVIOURS]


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
