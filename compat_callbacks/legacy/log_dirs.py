"""`--log-dir`: moves the folders that a script logs to."""

import os
from pathlib import Path
from typing import Any

from ..internals.locations import absolute
from . import settings


def redirect(folder: Any) -> Any:
    """The place for `folder` under the chosen one: `logs/a` becomes `DIR/logs/a`."""
    if settings.current.log_dir is None or folder is None:
        return folder
    root, given = settings.current.log_dir.rstrip("/"), absolute(os.fsdecode(folder))
    if f"{given}/".startswith(f"{root}/"):
        return folder
    path = Path(os.path.abspath(given.replace("://", os.sep)))
    inside = path.relative_to(Path.cwd() if path.is_relative_to(Path.cwd()) else path.anchor)
    # Not by `Path`, which would take one slash from a root such as `gs://bucket`.
    return "/".join([root, *inside.parts])
