"""The record of one write, as `.compat-callbacks/NUMBER.json` holds it.

This is format 1. Users' projects keep it, so every later release must read it. Paths are relative to the
folder that holds `.compat-callbacks`, and a text is named by its digest. A file that the write made has the
empty text as its old one.
"""

import dataclasses
import json
import os
import re
import typing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from ...dating.options import Asked
from ...errors import BadInputError
from ...old_apis.idioms import ALL_STEPS, IDIOMS, STEPS, Step
from ...sources.imports import shown

_FORMAT = 1
# A file was written without a proof, has findings left, or was left as it was while others were written.
State = Literal["unproved", "findings", "waiting"]


@dataclass(frozen=True)
class KeptFinding:
    idiom: str
    message: str
    step: Step
    last_step: Step
    line: int
    code: str  # the digest of that line, by which it is found again after edits


@dataclass(frozen=True)
class Open:
    """Why a file still needs the old text."""

    state: State
    findings: tuple[KeptFinding, ...] = ()


@dataclass(eq=False)
class Record:
    store: Path
    number: int  # later writes have higher ones
    series: int  # the number of the first of the unproved writes that this one builds on, or its own
    step: Step
    asked: Asked
    rewritten: dict[Path, tuple[str, str]] = field(default_factory=dict)  # before and after
    old: dict[Path, str] = field(default_factory=dict)  # the project at the start of the series
    open: dict[Path, Open] = field(default_factory=dict)
    stored: bytes | None = None

    @property
    def path(self) -> Path:
        return self.store / f"{self.number}.json"

    def encode(self) -> bytes:
        def by_name(table: dict[Path, Any]) -> dict[str, Any]:
            return {Path(os.path.relpath(path, self.store.parent)).as_posix(): table[path] for path in table}

        fields = {
            "format": _FORMAT,
            "series": self.series,
            "step": self.step,
            "assume_old": self.asked.assume_old,
            **{
                name: value
                for name in ("tensorflow", "keras", "python")
                if (value := getattr(self.asked, name))
            },
            "rewritten": by_name(self.rewritten),
            "open": by_name({path: dataclasses.asdict(found) for path, found in self.open.items()}),
            "old": by_name(self.old),
        }
        return json.dumps(fields, indent=1).encode() + b"\n"


def read_record(path: Path) -> Record:
    try:
        content = path.read_bytes()
        fields = json.loads(content)
        if fields["format"] == _FORMAT:
            return _decode(path, content, fields)
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise BadInputError(
            f"cannot read {shown(path)}, the record of an earlier write ({type(error).__name__}: {error}). "
            "Restore it, or delete it and prove the files with --against"
        ) from error
    raise BadInputError(f"{shown(path)} has format {fields['format']}, which needs a later compat-callbacks")


def _decode(path: Path, content: bytes, fields: dict[str, Any]) -> Record:
    def by_path(table: str) -> dict[Path, Any]:
        top = path.parent.parent
        return {Path(os.path.realpath(top / name)): value for name, value in fields[table].items()}

    record = Record(
        path.parent,
        int(path.stem),
        int(fields["series"]),
        _one_of(fields["step"], ALL_STEPS),
        Asked(
            fields.get("tensorflow"),
            fields.get("keras"),
            (),
            bool(fields["assume_old"]),
            fields.get("python"),
        ),
        {file: (_digest(before), _digest(after)) for file, (before, after) in by_path("rewritten").items()},
        {file: _digest(name) for file, name in by_path("old").items()},
        {file: _open(found) for file, found in by_path("open").items()},
        content,
    )
    if missing := record.open.keys() - record.old.keys():
        raise ValueError(f"it has no old text of {shown(min(missing))}")
    return record


def _open(fields: dict[str, Any]) -> Open:
    findings = tuple(
        KeptFinding(
            _one_of(found["idiom"], IDIOMS),
            str(found["message"]),
            _one_of(found["step"], ALL_STEPS),
            _one_of(found["last_step"], STEPS),
            int(found["line"]),
            _digest(found["code"]),
        )
        for found in fields["findings"]
    )
    return Open(_one_of(fields["state"], typing.get_args(State)), findings)


def _one_of(value: Any, known: typing.Container[str]) -> Any:
    if value not in known:
        raise ValueError(f"{value!r} is unknown")
    return value


def _digest(value: str) -> str:
    if not re.fullmatch("[0-9a-f]{40}", value):
        raise ValueError(f"{value!r} is no digest")
    return value
