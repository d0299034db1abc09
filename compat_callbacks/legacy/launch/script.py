"""Runs a script as `python SCRIPT` does, with the layer installed."""

import builtins
import dataclasses
import importlib.util
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import CodeType, ModuleType

from ...dating.options import Asked
from ...dating.programs import date_command
from ...errors import BadInputError
from ...internals.frames import is_users
from ...internals.locations import absolute
from ...old_apis.recorded import join
from ...sources.cells import run as run_cells
from ...sources.notebooks import NotebookFile, is_notebook
from .. import settings
from ..hooks import fetching, migrated, notice
from . import failures, installation


def run_script(
    script: str | os.PathLike[str],
    args: Sequence[str],
    *,
    mode: str = settings.DEFAULT_MODE,
    log_dir: str | os.PathLike[str] | None = None,
    include: Iterable[str] = (),
    quiet: bool = False,
    is_module: bool = False,
    keras: str | None = None,
    tensorflow: str | None = None,
    migrator: str = "",
    python: str | None = None,
    may_restart: bool = False,
) -> int:
    """Make `script` this process's main module, run it, and give its exit code.

    Without a `migrator`, which `Settings` describes, eager mode refuses standalone Keras. `may_restart` says
    that this process's command line asks for just this.
    """
    script = os.fspath(script)
    has_cells = is_notebook(script) and not is_module
    try:
        packages = (*include, script.partition(".")[0]) if is_module else tuple(include)
        asked = Asked(tensorflow, keras, packages, python=python)
        cells = NotebookFile(_read(script)).runnable() if has_cells else []
        release = date_command(script, is_module, asked).settled()
    except BadInputError as error:
        place = getattr(error, "place", None)
        where = f", cell {place.cell}, line {place.line}" if place and place.cell else ""
        print(f"compat-callbacks run: {script}{where}: {error}", file=sys.stderr)
        return 2
    if may_restart and release.python == 2:
        _restart_with_fixed_hashes()
    folder = None if log_dir is None else absolute(os.fspath(log_dir))
    installation.install(settings.Settings(mode, folder, asked.include, release, migrator))
    return _run_as_main(script, args, cells, is_module, quiet)


def _restart_with_fixed_hashes() -> None:
    """A set of strings had one order in every process, so a vocabulary fitted the checkpoint of another."""
    if "PYTHONHASHSEED" not in os.environ and os.name != "nt":
        os.execve(sys.executable, [sys.executable, *sys.orig_argv[1:]], {**os.environ, "PYTHONHASHSEED": "0"})


def run_in_child() -> int:
    """A child's script is a program of its own, with the options that its parent was given."""
    settings.use(dataclasses.replace(settings.current, migrated=""))
    return _run_as_main(sys.argv[0], sys.argv[1:], [], is_module=False, quiet=True)


def _run_as_main(
    script: str, args: Sequence[str], cells: list[tuple[int, str]], is_module: bool, quiet: bool
) -> int:
    main = ModuleType("__main__")
    vars(main).update(__builtins__=builtins, __annotations__={}, __cached__=None)
    pid = os.getpid()
    sys.argv = ["-m" if is_module else script, *args]
    failure: BaseException | None = None
    code = None
    try:
        if cells:
            script, cells = _load_notebook(script, cells)
        else:
            code = _load_module(script, main) if is_module else _load_file(script, main)
        _warn_of_absent(settings.current.include)
        # The old main module stays alive, since functions of it are still running.
        _previous_main, sys.modules["__main__"] = sys.modules["__main__"], main
        exec(code, vars(main)) if code else run_cells(script, cells, vars(main))
    except BaseException as error:
        is_refused = isinstance(error, migrated.NotMigratedError)
        if sys.modules["__main__"] is not main and (is_refused or isinstance(error, BadInputError)):
            print(f"compat-callbacks run: {error}", file=sys.stderr)
            return 1 if is_module and not is_refused else 2
        failure = error
    if fetching.has_stopped:
        return fetching.EXIT_CODE
    # The notice comes first, so that an error is the last thing on the screen.
    if not quiet:
        notice.show(pid)
    return _exit_code(failure)


def _set_first_path(folder: str) -> None:
    if getattr(sys.flags, "safe_path", False) or sys.flags.isolated:
        return
    sys.path[0] = folder


def _read(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError as error:
        raise BadInputError(f"can't open file {path!r}: [Errno {error.errno}] {error.strerror}") from None


def _load_notebook(script: str, cells: list[tuple[int, str]]) -> tuple[str, list[tuple[int, str]]]:
    path = os.path.abspath(script)
    os.chdir(os.path.dirname(path))  # as Jupyter does
    _set_first_path(os.getcwd())
    migrated.begin(path)
    return migrated.cells_of(path, script, cells)


def _load_file(script: str, main: ModuleType) -> CodeType:
    path = os.path.abspath(os.path.join(script, "__main__.py") if os.path.isdir(script) else script)
    source = _read(path)
    _set_first_path(os.path.dirname(os.path.realpath(path)))
    vars(main).update(__file__=path, __loader__=SourceFileLoader("__main__", path))
    migrated.begin(path)
    return migrated.compile_file(source, path)


def _load_module(name: str, main: ModuleType) -> CodeType:
    _set_first_path(os.getcwd())
    # Before the search, which runs the module's packages.
    for found in reversed(list(_users_modules(f"{name}.__main__"))) if migrated.is_possible() else ():
        migrated.begin(str(found.origin))
    try:
        spec = importlib.util.find_spec(name)
    except ModuleNotFoundError as error:
        if not f"{name}.".startswith(f"{error.name}."):
            raise
        spec = None
    if spec and spec.submodule_search_locations is not None:
        return _load_module(f"{name}.__main__", main)
    code = spec.loader.get_code(name) if spec and hasattr(spec.loader, "get_code") else None  # type: ignore[union-attr]
    if spec is None or code is None:
        raise BadInputError(f"No module named {name}")
    vars(main).update(
        __file__=spec.origin,
        __cached__=spec.cached,
        __loader__=spec.loader,
        __package__=spec.parent,
        __spec__=spec,
    )
    sys.argv[0] = str(spec.origin)
    return code


def _users_modules(dotted: str) -> Iterator[ModuleSpec]:
    """The module and its packages. `importlib.util.find_spec` would run the packages."""
    name = ""
    folders: Sequence[str] = sys.path
    for part in dotted.split("."):
        name = join(name, part)
        # By its last part, since a namespace package would look for its parent in `sys.modules`.
        if (found := PathFinder.find_spec(part, folders)) is None:
            return
        folders = list(found.submodule_search_locations or ())
        spec = ModuleSpec(name, None, origin=found.origin, is_package=bool(folders))
        if not is_users({"__name__": name, "__spec__": spec, "__file__": found.origin or folders[0]}):
            return
        if str(found.origin).endswith(".py"):
            yield spec


def _warn_of_absent(packages: Iterable[str]) -> None:
    """The script may yet put one on its path, so this is no error."""
    for package in packages:
        if importlib.util.find_spec(package.partition(".")[0]) is None:
            print(
                f"compat-callbacks run: --include {package}: no package is imported by that name",
                file=sys.stderr,
            )


def _exit_code(failure: BaseException | None) -> int:
    if failure is None:
        return 0
    if isinstance(failure, SystemExit):
        if failure.code is None or isinstance(failure.code, int):
            return failure.code or 0
        print(failure.code, file=sys.stderr)
        return 1
    failures.report(failure)
    if isinstance(failure, KeyboardInterrupt):
        # Left to end this way, Python cleans up and then dies of the signal, as shells expect.
        sys.excepthook = lambda *already_reported: None
        raise failure
    return 1
