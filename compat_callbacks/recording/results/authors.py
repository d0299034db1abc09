"""Tells what a script does, if through a library, from what a library does by itself."""

from __future__ import annotations

from types import FrameType

from ..chance.streams import beyond_run, is_scripts

_SCRIPT, _LIBRARY, _CARRIER, _TABLE = range(4)
# These pass on what their caller gave them.
_CARRIERS = (
    *("logging", "pprint", "json", "csv", "codecs", "encodings", "shutil", "tempfile", "_pyio"),
    *("absl.logging", "loguru", "click", "colorama", "termcolor", "rich", "six", "yaml", "IPython"),
    *("numpy", "pandas", "tensorflow.python.platform.tf_logging", "tensorflow.python.autograph"),
    __name__.rpartition(".results.")[0],
)
# These make a table of their own, even if a function of the script prints it.
_TABLES = (".layer_utils", ".summary_utils", "pandas.io.formats.info")
_roles: dict[tuple[str, str], int] = {}


def author(frame: FrameType | None) -> FrameType | None:
    """The script's frame on whose behalf this one acts, or None."""
    while frame is not None:
        role = _role(frame)
        if role == _SCRIPT:
            return None if frame.f_back and _role(frame.f_back) == _TABLE else frame
        if role != _CARRIER:
            return None
        frame = frame.f_back
    return None


def is_scripts_call(frame: FrameType | None) -> bool:
    """Whether the script itself made the call, which AutoGraph may have passed on."""
    while frame is not None and frame.f_code.co_name in ("_call_unconverted", "converted_call"):
        frame = frame.f_back
    return frame is not None and _role(beyond_run(frame)) == _SCRIPT


def _role(frame: FrameType) -> int:
    function = frame.f_code.co_filename, frame.f_code.co_name
    role = _roles.get(function)
    if role is None:
        role = _roles[function] = _find_role(frame)
    return role


def _find_role(frame: FrameType) -> int:
    module, function = str(frame.f_globals.get("__name__")), frame.f_code.co_name
    # Whoever calls a stream's `write` is the author, also if the script made that stream, as a tee.
    if function == "write" and (is_scripts(frame) or module.startswith("tqdm")):
        return _CARRIER
    if is_scripts(frame):
        return _SCRIPT
    if module.endswith(_TABLES):
        return _TABLE
    return _CARRIER if any(f"{module}.".startswith(f"{name}.") for name in _CARRIERS) else _LIBRARY
