"""Converts a checkpoint or a frozen graph to a SavedModel, and checks that against a `Session`."""

import json
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf

from ...errors import BadInputError
from ...internals.leftovers import temporary_folder
from ...old_apis.versions import KERAS_VERSION, TENSORFLOW_VERSION
from ..checking import inputs, reference
from ..checking.judging import judge
from ..checking.reference import CannotCheckError, Results
from ..request import TEMPORARY, Outcome, Request, Verdict, first_line
from . import exporting
from .graphs import OldGraph, read_graph, refuse_effects


def convert(request: Request, draft: Path) -> Outcome:
    tf.config.experimental.enable_tensor_float_32_execution(False)
    tf.get_logger().setLevel("ERROR")
    old = read_graph(request.old)
    typed = dict(each.partition("=")[::2] for each in request.input or ())
    if all(typed.values()) or not request.output:
        raise BadInputError(
            f"Name the tensors to feed with --input, and to return with --output.\n{old.candidates()}"
        )
    values = {old.tensor_name(name, "--input"): value for name, value in typed.items()}
    outputs = list(dict.fromkeys(old.tensor_name(name, "--output") for name in request.output))
    nodes = old.needed_for(outputs, values)
    refuse_effects(nodes)
    if unfed := [node.name for node in nodes if node.op == "Placeholder"]:
        raise BadInputError(
            f"The outputs also need {', '.join(unfed)}. Give --input NAME, or --input NAME=VALUE to fix one."
        )
    if both := values.keys() & outputs:
        raise BadInputError(f"{', '.join(both)} is both an input and an output.")
    try:
        described = dict(zip(values, exporting.describe_inputs(old, list(values)), strict=True))
        fed = {name: each for name, each in described.items() if not values[name]}
        fixed = {name: _constant(values[name], each) for name, each in described.items() if values[name]}
        exporting.export(old, fed, fixed, outputs, draft)
    except BadInputError:
        raise
    except (tf.errors.OpError, ValueError, KeyError, TypeError) as error:
        cause = first_line(error) if not isinstance(error, tf.errors.OpError) else _last_line(error)
        raise BadInputError(f"Cannot restore or import {request.old} ({cause}).") from error
    notes = [
        f"`serve` takes {', '.join(each.name for each in fed.values())}, and gives "
        f"{', '.join(map(exporting.key_of, outputs))}."
    ]
    try:
        arrays, new = _new_results(request, draft, list(fed.values()))
        results = _old_results(request, old, list(fed), fixed, outputs, arrays)
    except CannotCheckError as error:
        return Outcome(Verdict.UNCHECKED, str(error), notes)
    runner = f"TensorFlow {TENSORFLOW_VERSION}" if request.original else "a Session on the old graph"
    verdict, summary = judge(results, new, runner)
    first, second = (
        Results(half, []) for half in (results.outputs[: len(outputs)], results.outputs[len(outputs) :])
    )
    if verdict == Verdict.DIFFERENT and judge(first, second, "itself")[0] == Verdict.DIFFERENT:
        summary += (
            " The old graph's outputs change from call to call: fix its dropout with --input NAME=VALUE."
        )
    return Outcome(verdict, summary, notes)


def _last_line(error: Exception) -> str:
    """TensorFlow puts the stack of the failed op first."""
    lines = [line for line in str(getattr(error, "message", error)).splitlines() if line[:1].strip()]
    return lines[-1][:300] if lines else type(error).__name__


def _constant(text: str, wanted: inputs.Input) -> np.ndarray:
    try:
        return np.array(json.loads(text.lower()), wanted.dtype)
    except (ValueError, TypeError) as error:
        raise BadInputError(
            f"--input {wanted.name}={text}: expected a value of type {wanted.dtype}."
        ) from error


def _new_results(
    request: Request, draft: Path, wanted: list[inputs.Input]
) -> tuple[list[np.ndarray], Results]:
    candidates: Iterable[list[np.ndarray]]
    if request.inputs:
        candidates = [inputs.read(request.inputs, wanted)]
    elif inputs.can_generate(wanted):
        candidates = (inputs.generate(wanted, size) for size in inputs.OPEN_SIZES)
    else:
        raise CannotCheckError(
            "inputs of this type or of no known rank cannot be generated. Give some with --inputs."
        )
    model = tf.saved_model.load(str(draft))
    for arrays in candidates:
        try:
            results = [model(arrays if len(arrays) > 1 else arrays[0]) for _ in range(2)]
            return arrays, Results([np.asarray(each) for each in tf.nest.flatten(results)], [])
        except (tf.errors.OpError, TypeError, ValueError) as error:
            cause = _last_line(error)
    raise CannotCheckError(f"the new model does not run on the inputs ({cause}). Give others with --inputs.")


def _old_results(
    request: Request,
    old: OldGraph,
    fed: list[str],
    fixed: dict[str, np.ndarray],
    outputs: list[str],
    arrays: list[np.ndarray],
) -> Results:
    saver = old.meta_graph and old.meta_graph.saver_def
    restore = (
        saver
        and saver.restore_op_name
        and [saver.restore_op_name, {saver.filename_tensor_name: str(old.prefix)}]
    )
    refuse_effects(old.needed_for([restore[0]] if restore else []))
    # Without the training's part, whose ops may be gone.
    nodes = old.needed_for([*outputs, *fed, *fixed, *([restore[0]] if restore else [])])
    launcher = reference.original_launcher(KERAS_VERSION) if request.original else [sys.executable]
    with temporary_folder(TEMPORARY) as folder:
        graph = Path(folder, "graph.pb")
        graph.write_bytes(exporting.graph_of(old, nodes).SerializeToString())
        task: dict[str, Any] = {
            "graph": str(graph),
            "restore": restore or None,
            "inputs": fed,
            "outputs": outputs,
        }
        task["fixed"] = {name: value.tolist() for name, value in fixed.items()}
        return reference.run_old_side(launcher, task, arrays)
