"""Keep TensorFlow 1 training scripts running, migrate them, and prove that nothing changed.

Names are imported on first use, so importing the package loads no TensorFlow.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .callbacks.tensorboard_v1 import TensorBoard as TensorBoard
    from .callbacks.tensorboard_v2 import TensorBoardV2 as TensorBoardV2
    from .compare import compare_logs as compare_logs
    from .errors import LoggingWarning as LoggingWarning
    from .legacy import enable as enable
    from .summaries.writer import FileWriter as FileWriter

_HOMES = {
    "FileWriter": "summaries.writer",
    "LoggingWarning": "errors",
    "TensorBoard": "callbacks.tensorboard_v1",
    "TensorBoardV2": "callbacks.tensorboard_v2",
    "compare_logs": "compare",
    "enable": "legacy",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *_HOMES})
