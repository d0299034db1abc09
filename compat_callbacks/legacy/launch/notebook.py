"""`enable()`: the layer for code that `run` does not start."""

import atexit
import gc
import os
import sys
from collections.abc import Iterable
from pathlib import Path
from types import ModuleType
from typing import Any

from ...dating.options import Asked
from ...dating.programs import date_script
from ...dating.release import Release
from ...internals.frames import is_users, stack
from ...internals.locations import absolute
from ...old_apis import behaviours
from .. import settings
from ..hooks import notice
from ..release import had
from ..tensorflow_1 import modules as tensorflow_modules
from . import activation, imports, installation

_FRAMEWORKS = ("keras", "tf_keras", "tensorflow")
_START_AGAIN = "Make enable() the first line, and restart the process or the notebook's kernel."


def enable(
    mode: str = settings.DEFAULT_MODE,
    *,
    log_dir: str | os.PathLike[str] | None = None,
    include: str | Iterable[str] = (),
    quiet: bool = False,
    keras: str | None = None,
    tensorflow: str | None = None,
) -> None:
    """Give the code that follows TensorFlow 1.15's behaviour and the old Keras, as `run` does.

    It lasts as long as the process. Call it before importing Keras.

    Args:
        mode: The runtime to train on: `"graph"` or `"eager"`. For TensorFlow 2 it defaults to eager.
            Standalone Keras needs graph mode here: only `run --mode eager` can migrate a script.
        log_dir: Write the script's TensorBoard folders under this one.
        include: An installed package, or several, to give the old names too.
        quiet: Whether to leave out the list of restored behaviours at exit.
        keras: What `import keras` gave the code: `"1.2.2"`, or a release from `"2.0.8"` to `"2.15"`.
            Defaults to what the project's pins and code show, or else 2.2.4.
        tensorflow: The release that the code was written for, from `"1.0"` to `"2.15"`. Defaults to what the
            project's pins and code show, or else 1.15.

    Raises:
        ValueError: If the pins and the code do not fit one release. The message names the choices.
        RuntimeError: If it is too late: the calling file has imported something from Keras, or a layer or a
            variable exists.

    Example:

    ```python
    import compat_callbacks

    compat_callbacks.enable()

    from keras.layers.core import Dense
    ```
    """
    packages = (include,) if isinstance(include, str) else tuple(include)
    callers_names = sys._getframe(1).f_globals
    release = _date(Asked(tensorflow, keras, packages), callers_names.get("__file__") or os.getcwd())
    wanted = settings.Settings(
        mode, None if log_dir is None else absolute(os.fspath(log_dir)), packages, release
    )
    imported_early = "tensorflow" in sys.modules and not activation.is_active()
    if imported_early:
        _refuse_if_late(callers_names)
    installation.install(wanted)
    if imported_early:
        activation.activate()
        for name, value in list(callers_names.items()):
            is_v1 = value is sys.modules["tensorflow.compat.v1"] and had(behaviours.TENSORFLOW_1)
            if value is sys.modules["tensorflow"] or is_v1:
                callers_names[name] = tensorflow_modules.import_module("tensorflow")
    _accept_colabs_magic()
    atexit.unregister(notice.show)
    if not quiet:
        atexit.register(notice.show, os.getpid())


def _date(asked: Asked, script: str) -> Release:
    """A second call keeps what it does not name."""
    if imports.is_installed():
        current = settings.current.release
        if not (asked.tensorflow or asked.keras):
            return current
        tensorflow = asked.tensorflow or current.tensorflow
        asked = Asked(tensorflow, asked.keras or (current.keras if tensorflow.startswith("1.") else None))
    files = (frame.f_code.co_filename for frame in stack() if is_users(frame.f_globals))
    return date_script(script, asked, [Path(file) for file in files if file.endswith(".py")]).settled()


def _accept_colabs_magic() -> None:
    def tensorflow_version(line: str) -> None:
        if line.strip()[:1] not in ("", settings.current.tensorflow[0]):
            raise RuntimeError(
                f"enable() chose TensorFlow {settings.current.tensorflow}. Restart the kernel, and call "
                f"enable(tensorflow={line.strip()!r})."
            )

    if shell := "IPython" in sys.modules and sys.modules["IPython"].get_ipython():
        shell.register_magic_function(tensorflow_version)


def _refuse_if_late(callers_names: dict[str, Any]) -> None:
    tf = sys.modules["tensorflow"]
    for name, value in callers_names.items():
        home = value.__name__ if issubclass(type(value), ModuleType) else getattr(value, "__module__", None)
        is_replaceable = value is tf or value is tf.compat.v1 or name.startswith("_")
        if isinstance(home, str) and home.partition(".")[0] in _FRAMEWORKS and not is_replaceable:
            raise RuntimeError(
                f"compat_callbacks.enable() came too late: `{name}` already holds an object from today's "
                f"{home.partition('.')[0]}, which would not get the old behaviour. {_START_AGAIN}"
            )
    gc.collect()
    layers = [module.layers.Layer for name in ("keras", "tf_keras") if (module := sys.modules.get(name))]
    built = next(
        (kind for kind in map(type, gc.get_objects()) if issubclass(kind, (tf.Variable, *layers))), None
    )
    if built:
        raise RuntimeError(
            f"compat_callbacks.enable() came too late: a {built.__name__} has already been built with "
            f"TensorFlow 2's behaviour, and cannot be mixed with TensorFlow 1's. {_START_AGAIN}"
        )
