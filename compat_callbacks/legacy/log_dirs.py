"""`--log-dir`: moves the folders that a script logs to."""

import os
from pathlib import Path
from typing import Any

from . import settings


def redirect(folder: Any) -> Any:
    """The place for `folder` under the chosen one: `logs/a` becomes `DIR/logs/a`."""
    if settings.current.log_dir is None or folder is None:
        return folder
    root = Path(settings.current.log_dir)
    path = Path(os.path.abspath(os.fsdecode(folder).replace("://", os.sep)))
    if path.is_relative_to(root):
        return folder
    return str(root / path.relative_to(Path.cwd() if path.is_relative_to(Path.cwd()) else path.anchor))
