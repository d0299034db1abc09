"""tf-keras in graph mode."""

from typing import Any

from ...errors import Warner
from ..batches import BatchMeter, GraphBatchMeter
from ..observation import ObservationRequest, Observer
from ..step_summaries import StepSummaries
from .model import GraphModel
from .observer import GraphObserver, GraphSummaryOps, all_user_summaries


class GraphRuntime(GraphModel):
    def observer_identity(self, request: ObservationRequest) -> tuple[Any, ...]:
        return *super().observer_identity(request), [
            summary.name for summary in all_user_summaries(self.graph)
        ]

    def batch_meter(self) -> BatchMeter:
        return GraphBatchMeter()

    def observer(self, request: ObservationRequest, warner: Warner) -> Observer:
        return GraphObserver(self, request, warner)

    def summary_ops(self) -> StepSummaries:
        return StepSummaries() if self.is_distributed else GraphSummaryOps(self)
