"""The state of a fit's other callbacks, on its way into a backup and out of one."""

import contextlib
import dataclasses
import operator
import os
import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from ...internals.private import is_keras, is_keras_module
from ...runtimes import Runtime
from ...runtimes.training import keras_callbacks
from ...runtimes.training.variables import assign, is_variable
from ..base import Callback
from . import model_files
from .csv_file import CsvFile
from .plain_values import decoded, encoded

_HOOKS = ("get_backup_state", "set_backup_state")


@dataclasses.dataclass
class CallbackState:
    """One callback in a backup. docs/backup.md describes the fields."""

    kind: str
    watches: str | None = None
    place: str | None = None
    attributes: dict[str, Any] = dataclasses.field(default_factory=dict)
    own: list[Any] = dataclasses.field(default_factory=list)
    csv: str | None = None
    best_file: dict[str, str] = dataclasses.field(default_factory=dict)


class Fellow:
    """Another callback of the fit. Create it before that callback's `on_train_begin`."""

    def __init__(self, callback: Any) -> None:
        self.callback = callback
        self.kind = type(callback).__name__
        self.watches = _first_of(callback, "monitor")
        self.place = _first_of(callback, "filepath", "filename", "log_dir")
        self._has_hooks = any(hasattr(callback, hook) for hook in _HOOKS)
        if self._has_hooks and not all(hasattr(callback, hook) for hook in _HOOKS):
            raise ValueError(f"Expected {self.kind} to have both {' and '.join(_HOOKS)}, but it has one.")
        self._attributes = (
            [name for cls in type(callback).__mro__ for name in vars(cls).get("_backed_up", ())]
            if isinstance(callback, Callback)
            else keras_callbacks.progress_attributes(callback)
        )
        self.csv = CsvFile(callback) if is_keras(callback, "CSVLogger") else None
        self._best_seen: tuple[str, dict[str, str]] | None = None

    @property
    def best_path(self) -> str | None:
        if isinstance(self.callback, Callback):
            return self.callback._best_file()
        return keras_callbacks.best_file_of(self.callback)

    @property
    def has_state(self) -> bool:
        return self._has_hooks or bool(self._attributes)

    @property
    def may_hide_state(self) -> bool:
        module = type(self.callback).__module__
        is_known = is_keras_module(module) or module.startswith("compat_callbacks.")
        return not is_known and not self._has_hooks

    def state(self, runtime: Runtime, arrays: list[np.ndarray]) -> CallbackState:
        state = CallbackState(self.kind, self.watches, self.place)
        if isinstance(self.callback, Callback):
            self.callback._before_backup()
        for name in self._attributes:
            # Each Keras has only some of them, and some come with the first epoch.
            with contextlib.suppress(AttributeError):
                value = operator.attrgetter(name)(self.callback)
                value = runtime.read([value])[0] if is_variable(value) else value
                # Logs may hold any object, and that must not end the run.
                state.attributes[name] = encoded(value, arrays, is_strict=False)
        if self._has_hooks:
            own = self.callback.get_backup_state()
            try:
                state.own = [encoded(own, arrays)]
            except TypeError as error:
                raise TypeError(
                    f"Expected {self.kind}.get_backup_state() to return numbers, text, None, arrays, and "
                    f"lists, tuples and dicts of these, but {error}."
                ) from error
        if self.csv is not None and runtime.is_chief:
            state.csv = self.csv.read() or ""
        if self.best_path is not None and runtime.is_chief:
            # The file may be large, and changes only with the score.
            score = repr([state.attributes.get(name) for name in ("best", "best_loss")])
            if self._best_seen is None or self._best_seen[0] != score:
                self._best_seen = score, model_files.checksums_of(self.best_path)
            state.best_file = self._best_seen[1]
        return state

    def best_sources(self) -> dict[str, str]:
        """The files of the last `state`, by checksum."""
        parts = self._best_seen[1] if self._best_seen else {}
        return {checksum: f"{self.best_path}{ending}" for ending, checksum in parts.items()}

    def resume_best(self, state: CallbackState | None, copy_of: Callable[[str], str]) -> bool:
        """Whether it put the file back. A kill may have cut it, or an earlier fit have written it again."""
        path = self.best_path
        if path is None:
            return False
        if state is None:
            if copy := model_files.copy_aside(path):
                warnings.warn(
                    f"The backup lacks the best score of {self.kind}, which may now replace {path!r} with "
                    f"a worse model. The present one is kept as {copy!r}.",
                    stacklevel=2,
                )
            return False
        if state.best_file.items() <= model_files.checksums_of(path).items():
            return False
        model_files.write_model(path, {ending: copy_of(each) for ending, each in state.best_file.items()})
        return True

    def restore(self, runtime: Runtime, state: CallbackState, arrays: Sequence[np.ndarray]) -> None:
        for name in filter(state.attributes.__contains__, self._attributes):
            path, _, last = name.rpartition(".")
            owner = operator.attrgetter(path)(self.callback) if path else self.callback
            value = decoded(state.attributes[name], arrays)
            if is_variable(present := getattr(owner, last, None)):
                assign(runtime, [present], [value])
            else:
                setattr(owner, last, value)
        keras_callbacks.after_restoring(self.callback)
        if self._has_hooks and state.own:
            self.callback.set_backup_state(decoded(state.own[0], arrays))


class Fellows:
    """All the other callbacks of one fit."""

    def __init__(self, callbacks: Sequence[Any] = (), known: "Fellows | None" = None) -> None:
        """Those that are `known` keep what was seen of them earlier."""
        seen = {id(fellow.callback): fellow for fellow in known._all} if known else {}
        self._all: list[Fellow] = [seen.get(id(callback)) or Fellow(callback) for callback in callbacks]
        self._stored: dict[Fellow, CallbackState] = {}
        self._csv_files = [fellow.csv for fellow in self._all if fellow.csv is not None]

    @property
    def have_stopped_early(self) -> bool:
        return any(keras_callbacks.has_stopped_early(fellow.callback) for fellow in self._all)

    def states(self, runtime: Runtime, arrays: list[np.ndarray]) -> list[CallbackState]:
        return [fellow.state(runtime, arrays) for fellow in self._all if fellow.has_state]

    def best_sources(self) -> dict[str, str]:
        return {checksum: path for fellow in self._all for checksum, path in fellow.best_sources().items()}

    def pair_with(self, states: Sequence[CallbackState]) -> None:
        """The list's order may have changed, and a path may hold the time at which the run began."""
        left = list(states)
        for marks in (("kind", "watches", "place"), ("kind", "watches")):
            marks_of = operator.attrgetter(*marks)
            for fellow in self._all:
                alike = [index for index, state in enumerate(left) if marks_of(state) == marks_of(fellow)]
                if alike and fellow.has_state and fellow not in self._stored:
                    self._stored[fellow] = left.pop(alike[0])

    def restore(self, runtime: Runtime, arrays: Sequence[np.ndarray]) -> None:
        for fellow, state in self._stored.items():
            fellow.restore(runtime, state, arrays)

    def resume_files(self, epoch: int, copy_of: Callable[[str], str]) -> list[str | None]:
        """For the chief alone, before `restore`. The result has the best files that were put back."""
        for fellow in self._all:
            if fellow.csv is not None:
                fellow.csv.resume(self._stored[fellow].csv if fellow in self._stored else None, epoch)
        return [each.best_path for each in self._all if each.resume_best(self._stored.get(each), copy_of)]

    @contextlib.contextmanager
    def files_kept_on_refusal(self, runtime: Runtime) -> Iterator[None]:
        try:
            yield
        except ValueError:
            for file in self._csv_files if runtime.is_chief else ():
                file.put_back()
            raise

    def release(self) -> None:
        for file in self._csv_files:
            file.release()

    def restored_names(self) -> list[str]:
        return _names([fellow for fellow in self._all if fellow in self._stored])

    def fresh_names(self) -> list[str]:
        """Of those that start as if the run began here."""
        lacking = [fellow for fellow in self._all if fellow not in self._stored]
        return _names([fellow for fellow in lacking if fellow.has_state or fellow.may_hide_state])


def _first_of(callback: Any, *names: str) -> str | None:
    values = (getattr(callback, name, None) for name in names)
    return next((str(value) for value in values if isinstance(value, str | os.PathLike)), None)


def _names(fellows: Sequence[Fellow]) -> list[str]:
    return list(dict.fromkeys(fellow.kind for fellow in fellows))
