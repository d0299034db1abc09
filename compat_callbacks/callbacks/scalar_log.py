"""Scalars for TensorBoard, from callbacks that write nothing else."""

from collections.abc import Mapping

from ..summaries.dialects import V2
from ..summaries.encodings import TensorEncoding
from ..summaries.writer import STORAGE_ERRORS, EventWriter, SilentWriter, Summary


class ScalarLog:
    """`argument` names the folder in an error. Only the chief writes."""

    def __init__(self, folder: str, argument: str, is_chief: bool) -> None:
        try:
            self.writer = EventWriter(folder) if is_chief else SilentWriter(folder)
        except STORAGE_ERRORS as error:
            raise ValueError(f"Cannot write to {folder!r}, which {argument} names: {error}") from error

    def write(self, scalars: Mapping[str, float], step: int) -> None:
        summary = Summary()
        for tag, number in scalars.items():
            TensorEncoding(V2).scalar(summary, tag, number)
        self.writer.add_summary(summary, step)
