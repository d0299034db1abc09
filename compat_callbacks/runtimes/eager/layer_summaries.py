"""Records the `tf.summary` calls that layers make, in the eager runtimes.

They write to memory, and are passed on after the step. So a traced function outlives any one writer,
several callbacks can share it, and a full disk cannot fail a training step.
"""

import collections
import uuid
from collections.abc import Callable
from typing import Any

import tensorflow as tf
from tensorflow.python.ops import resource_variable_ops, summary_ops_v2
from tensorflow.python.util import deprecation

from ...errors import Warner
from ...internals.private import private
from ...internals.shapes import Graph
from ..loop import Loop
from ..step_summaries import StepSummaries
from .model import EagerModel


class _MemoryWriter:
    """Has what the `tf.summary` functions need of a writer."""

    _mesh = None

    def __init__(self) -> None:
        self._name = f"compat_callbacks_{uuid.uuid4().hex}"
        self._resource: Any = None

    @property
    def is_in_use(self) -> bool:
        return self._resource is not None

    def flush(self) -> None:
        pass

    def create_handle(self) -> None:
        """A handle with a name stays valid, in traced functions too, when its writer is replaced."""
        self._resource = tf.raw_ops.SummaryWriter(shared_name=self._name)

    def open(self) -> None:
        tf.raw_ops.CreateSummaryFileWriter(
            writer=self._resource,
            logdir=f"ram://{self._name}",
            max_queue=1000,
            flush_millis=10**6,
            filename_suffix="",
        )

    def close(self) -> list[Any]:
        """Return the events, and free their memory."""
        tf.raw_ops.CloseSummaryWriter(writer=self._resource)
        events = []
        for path in tf.io.gfile.glob(f"ram://{self._name}/*"):
            with deprecation.silence():
                events += [e for e in tf.compat.v1.train.summary_iterator(path) if e.HasField("summary")]
            tf.io.gfile.remove(path)
        return events


class SummaryRecorder:
    """One for each model and phase."""

    def __init__(self, runtime: EagerModel, phase: str) -> None:
        self._runtime = runtime
        self._phase = phase
        self._function: Any = None
        # The traced function has turned out to make no summary call.
        self.is_silent = False
        self._writer = _MemoryWriter()
        self.requests: dict[LayerSummaries, int] = {}
        self._active_step: int | None = None
        self._warner = Warner()
        self._state = private(summary_ops_v2, "_summary_state")
        # Plain variables: a strategy would mirror them, and wait for workers that have no callback.
        with tf.device("/cpu:0"):
            self._step = resource_variable_ops.ResourceVariable(0, dtype=tf.int64, trainable=False)
            self._is_recording = resource_variable_ops.ResourceVariable(False, trainable=False)

    def subscribe(self, subscriber: "LayerSummaries", loop: Loop | None, warner: Warner) -> None:
        runtime, phase = self._runtime, self._phase
        runtime.make_step_function(phase)
        if runtime.step_function(phase) is not self._function:
            # A new trace restarts tf-keras's random ops, so a model without summaries keeps its old one.
            if any(map(_calls_summary_api, runtime.traced_graphs(phase))):
                runtime.make_step_function(phase, force=True)
            self._function, self.is_silent = runtime.step_function(phase), False
        self._warner = warner
        if not self.is_silent:
            runtime.intercepted(f"{phase}_function").add(subscriber, self._intercept, loop)

    def unsubscribe(self, subscriber: "LayerSummaries") -> None:
        self.requests.pop(subscriber, None)
        self._runtime.intercepted(f"{self._phase}_function").remove(subscriber)

    def _intercept(self, step_function: Callable[[Any], Any], iterator: Any) -> Any:
        requests, self.requests = self.requests, {}
        step = self._active_step = next(iter(requests.values()), None)
        # `as_default` and `record_if` would run several ops, which a small model's batch would notice.
        state = self._state
        saved = state.writer, state.step, state.is_recording
        state.writer, state.step, state.is_recording = self._writer, self._step, self._condition
        try:
            if step is not None and self._writer.is_in_use:
                self._start_recording(step)
            logs = step_function(iterator)
            self.is_silent = not self._writer.is_in_use and not self._runtime.runs_eagerly
            return logs
        finally:
            state.writer, state.step, state.is_recording = saved
            if step is not None and self._writer.is_in_use:
                self._is_recording.assign(False, read_value=False)
                events = self._writer.close()
                for subscriber, own_step in requests.items():
                    subscriber.receive(events, step, own_step)

    def _start_recording(self, step: int) -> None:
        self._writer.open()
        self._step.assign(step, read_value=False)
        self._is_recording.assign(True, read_value=False)

    def _condition(self) -> Any:
        """Runs when a layer's summary call is traced."""
        if self._runtime.model.jit_compile:
            message = "tf.summary calls inside layers are not recorded: XLA (jit_compile) cannot run them."
            self._warner.once("xla", message)
            return False
        if not self._writer.is_in_use:
            with tf.init_scope(), tf.device("/cpu:0"):
                self._writer.create_handle()
                if self._active_step is not None:
                    self._start_recording(self._active_step)
        return self._is_recording


def _calls_summary_api(graph: Graph) -> bool:
    """Even without a writer, a call leaves a constant under this name."""
    graph_def = graph.as_graph_def()
    node_lists = [graph_def.node, *(function.node_def for function in graph_def.library.function)]
    return any(
        "write_summary" in node.name or node.op == "WriteSummary" for nodes in node_lists for node in nodes
    )


class LayerSummaries(StepSummaries):
    def __init__(self, recorder: SummaryRecorder, loop: Loop | None, warner: Warner) -> None:
        self._recorder = recorder
        self._events: list[Any] = []
        self._recorded_step = self._own_step = 0
        self._is_closed = False
        recorder.subscribe(self, loop, warner)

    def request(self, first_step: int) -> None:
        if not self._recorder.is_silent:
            self._recorder.requests[self] = first_step
        elif not self._is_closed:
            self.close()

    def receive(self, events: list[Any], recorded_step: int, own_step: int) -> None:
        self._events, self._recorded_step, self._own_step = events, recorded_step, own_step

    def take(self, steps: int) -> list[tuple[int, int, Any]]:
        events, self._events = self._events, []
        if not events:
            return []
        # The batches of one execution share a step, but each tag's events come in their order.
        tags = [event.summary.value[0].tag for event in events]
        totals, seen = collections.Counter(tags), collections.Counter[str]()
        taken = []
        for tag, event in zip(tags, events, strict=True):
            batch_step = self._own_step + min(seen[tag] // max(1, totals[tag] // steps), steps - 1)
            seen[tag] += 1
            has_own_step = event.step != self._recorded_step
            taken.append((batch_step, event.step if has_own_step else batch_step, event.summary))
        return taken

    def close(self) -> None:
        self._recorder.unsubscribe(self)
        self._is_closed = True
