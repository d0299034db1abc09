"""Sets a side's process up, and runs its script."""

from __future__ import annotations

import os
import runpy
import shutil
import signal
import sys
import tempfile
import threading
import time
import traceback
from typing import Any, Callable

from .chance import datasets, races, streams
from .files.redirection import Redirection
from .files.view import View
from .patching import on_import
from .plan import Journal, Plan
from .recorder import Recorder
from .watching import children
from .watching.callback_settings import CallbackSettings
from .watching.layers import Layers
from .watching.models import Models
from .watching.sessions import Sessions
from .watching.tapes import Tapes

VIEW = "files"
VIEW_VARIABLE = "COMPAT_CALLBACKS_VIEW"
Runner = Callable[[str], int]


def run_side(plan: Plan, run: Runner) -> int:
    """`run` gets the script's path, and gives its exit code."""
    _end_with_parent()
    journal = Journal(plan)
    script = _enter_view(plan)
    recorder = Recorder(plan, journal)
    tapes = Tapes(recorder)

    # This waits for the script's own import of TensorFlow, which may follow settings for it.
    def watch(tf: Any) -> None:
        recorder.draws.install(tf)
        datasets.pin(tf, journal)
        Sessions(recorder).install()
        tapes.install(tf)

    streams.pin(plan.include, recorder.leaves_unshuffled)
    if plan.loop_rows:
        streams.watch_own_generators(recorder.leaves_unshuffled)
    races.pin(journal)
    children.watch(journal)
    on_import("tensorflow", watch)
    Layers(recorder, tapes).install()
    callbacks = CallbackSettings(journal)
    Models(recorder, callbacks).install()
    code = run(script)
    if not code and recorder.is_here:
        for thread in threading.enumerate():
            is_scripts = not thread.daemon and type(thread).__module__ != "concurrent.futures.process"
            if is_scripts and thread is not threading.current_thread() and "Executor" not in thread.name:
                thread.join()
        recorder.end()
        callbacks.end()
    return code


def _enter_view(plan: Plan) -> str:
    os.chdir(plan.folder)
    if plan.in_place:
        return plan.script
    script = os.path.realpath(plan.script)
    plan.file("tmp").mkdir()
    os.environ["TMPDIR"] = tempfile.tempdir = str(plan.file("tmp"))
    view = View(str(plan.file(VIEW)), plan.exempt)
    os.environ[VIEW_VARIABLE] = view.root
    folder = view.for_folder(os.getcwd())
    view.for_folder(os.path.dirname(script))
    for path, content in plan.replaced.items():
        os.makedirs(os.path.dirname(view.for_entry(path)), exist_ok=True)
        shutil.copyfile(content, view.for_writing(path, keeps_content=False))
    is_in_view = not os.path.isabs(plan.script) and script == os.path.abspath(plan.script)
    script = plan.script if is_in_view else view.twin(script)
    os.chdir(folder)
    view.for_writing(script)
    # Imports do not go through `open`, and would miss a replaced module.
    sys.path[:] = [view.for_reading(path) if "-packages" not in path else path for path in sys.path]
    Redirection(view).install()
    return script


def _end_with_parent() -> None:
    """`ab` ends its sides, unless it is killed outright."""
    parent = os.getppid()

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        if hasattr(os, "killpg") and os.getpgrp() == os.getpid():
            os.killpg(0, signal.SIGKILL)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def run_as_python(script: str, args: list[str]) -> int:
    path = os.path.abspath(script)
    sys.argv = [script, *args]
    sys.path[0] = os.path.dirname(path)
    try:
        runpy.run_path(path, run_name="__main__")
    except SystemExit as ending:
        if isinstance(ending.code, int) or ending.code is None:
            return ending.code or 0
        print(ending.code, file=sys.stderr)
        return 1
    except Exception as error:
        frames = error.__traceback__
        while frames and frames.tb_frame.f_code.co_filename != path:
            frames = frames.tb_next
        traceback.print_exception(type(error), error, frames)
        return 1
    return 0
