"""Runs the job for a kind of file. One that runs code of the user's gets a guarded process of its own."""

import contextlib
import importlib
import os
import pickle
import sys
from pathlib import Path

from ..errors import BadInputError
from ..internals.leftovers import temporary_folder
from ..originals import environment
from ..originals.cache import UnavailableError
from ..trials import guarding
from ..trials.processes import ProcessGroup
from ..trials.scratch import Scratch
from .kinds import Kind, model_format
from .request import TEMPORARY, Outcome, Request

_JOBS = {Kind.MODEL: "models.job", Kind.GRAPH: "sessions.job", Kind.LOGS: "logs.job"}
_TASK, _RESULT, _OUTPUT = "task", "result", "output"
_LAST_LINES = 20


def run_job(kind: Kind, request: Request, draft: Path) -> Outcome:
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    os.environ["KERAS_BACKEND"] = "tensorflow"
    runs_old_code = request.trust and (request.original or model_format(request.old) == "pickle")
    if request.custom_objects or request.old_custom_objects or runs_old_code:
        return _run_guarded(kind, request, draft)
    return _run_here(kind, request, draft)


def _run_here(kind: Kind, request: Request, draft: Path) -> Outcome:
    outcome: Outcome = importlib.import_module(f"{__package__}.{_JOBS[kind]}").convert(request, draft)
    return outcome


def _run_guarded(kind: Kind, request: Request, draft: Path) -> Outcome:
    guarding.require(request.unguarded)
    if request.original:
        # Under the guard it could not be downloaded. If it cannot be had, the check says so.
        with contextlib.suppress(UnavailableError):
            environment.original_python()
    with temporary_folder(TEMPORARY) as folder:
        shared = [str(draft.parent), *guarding.our_folders()]
        (scratch := Scratch(str(folder), shared, unguarded=request.unguarded)).save()
        (folder / _TASK).write_bytes(pickle.dumps((kind, request, draft)))
        process = ProcessGroup([sys.executable, "-m", __name__, str(folder)], os.environ, folder / _OUTPUT)
        with contextlib.ExitStack() as stack:
            stack.callback(process.kill)
            code = process.wait()
        if attempt := scratch.refusal():
            raise BadInputError(
                f"Your code was stopped when it tried to {attempt}. Put the layers and functions into a "
                "module that does nothing else when it is imported."
            )
        if not (folder / _RESULT).exists():
            lines = (folder / _OUTPUT).read_text(errors="replace").splitlines()[-_LAST_LINES:]
            raise BadInputError("\n".join([f"The conversion ended with exit code {code}:", *lines]))
        result: Outcome | Exception = pickle.loads((folder / _RESULT).read_bytes())
    if isinstance(result, Exception):
        raise result
    return result


def _serve(folder: Path) -> None:
    task = pickle.loads((folder / _TASK).read_bytes())
    guarding.enter(Scratch.load(str(folder)))
    result: Outcome | Exception
    try:
        result = _run_here(*task)
    except (BadInputError, OSError) as error:
        result = BadInputError(str(error))
    (folder / _RESULT).write_bytes(pickle.dumps(result))


if __name__ == "__main__":
    _serve(Path(sys.argv[1]))
