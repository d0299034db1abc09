"""Sets a side's process up, and runs its script."""

from __future__ import annotations

import functools
import os
import runpy
import sys
import threading
import traceback
from typing import Any, Callable

from . import events, hooks, optimizer_order, patience, remote_files
from .chance import datasets, own_shuffles, streams
from .devices import sides as devices
from .hooks import on_import
from .journal import Journal
from .plan import Plan
from .recorder import Recorder
from .results import clock, figures, writing
from .results.clues import Clues
from .results.endings import Exits, failure
from .results.printing import Printing
from .results.values import Values
from .watching import children, files_run, waiting
from .watching.callback_settings import CallbackSettings
from .watching.graph_building import GraphBuilding
from .watching.layers import Layers
from .watching.model_calls import ModelCalls
from .watching.models import Models
from .watching.sessions import Sessions
from .watching.tapes import Tapes

Runner = Callable[[str], int]


def run_side(plan: Plan, script: str, run: Runner) -> int:
    """`run` gets the script's path, and gives its exit code."""
    journal = Journal(plan.journal_file)
    hooks.report_missing_to(lambda what: journal.add_once(events.Unseen(what)))
    if plan.refusal_file:
        remote_files.refuse_writes(plan.refusal_file)
    recorder = Recorder(plan, journal)
    tapes = Tapes(recorder)
    values, printing = Values(recorder), Printing(recorder)
    printing.install()
    readings = clock.share(plan.file("").parent, plan.lone_readings)
    clues = Clues(recorder)
    clues.install()

    # This waits for the script's own import of TensorFlow, which may follow settings for it.
    def watch(tf: Any) -> None:
        devices.install(tf, journal)
        if not plan.watches_graph:  # which must find the random ops themselves
            recorder.draws.install(tf)
        datasets.pin(tf, journal, recorder.orders)
        Sessions(recorder).install()
        if plan.trace:
            waiting.install()
        tapes.install(tf)
        values.watch_tensors(tf)
        printing.watch_print_ops()
        clues.watch_tensorflow(tf)

    devices.before_tensorflow()
    streams.pin(plan.include, recorder.orders)
    if plan.loop_rows:
        own_shuffles.take_over(recorder.orders)
    on_import("keras.engine.training", functools.partial(_order_optimizers, journal))
    children.watch(journal)
    figures.watch(plan)
    writing.watch(plan)
    on_import("tensorflow", watch)
    Layers(recorder, tapes, values.note_computed).install()
    callbacks = CallbackSettings(journal)
    Models(recorder, callbacks).install()
    values.install()
    if plan.observes:
        ModelCalls(journal).install()
    if plan.watches_graph:
        GraphBuilding(journal).install()
    if plan.lists_files:
        files_run.watch(journal)
    if plan.patience:
        patience.watch(recorder, plan.patience)
    exits = Exits()
    exits.install()
    code = run(script)
    failed = failure() if code and plan.outlives_errors and recorder.steps else None
    # A script that gives up before it has done anything has failed, as for want of an argument.
    if (not code or failed or (exits.chose(code) and (recorder.steps or values.count))) and recorder.is_here:
        for thread in threading.enumerate():
            is_scripts = not thread.daemon and type(thread).__module__ != "concurrent.futures.process"
            if is_scripts and thread is not threading.current_thread() and "Executor" not in thread.name:
                thread.join()
        if failed:
            journal.add(failed)
        hooks.report_unhooked_kerases()
        recorder.end(events.Ended(code, exits.line, exits.message))
        journal.add(events.ClockRead(dict(readings)))
        callbacks.end()
        clues.tell()
        code = 0
    printing.end()
    return code


def _order_optimizers(journal: Journal, training: Any) -> None:
    """Only standalone Keras has this module."""
    optimizer_order.fix(training.optimizers)
    journal.add_once(
        events.Pinned("the step count of Keras 2's optimizers, which is read before it is raised")
    )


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
        sys.last_value = error.with_traceback(frames)  # as Python leaves it
        traceback.print_exception(type(error), error, frames)
        return 1
    return 0
