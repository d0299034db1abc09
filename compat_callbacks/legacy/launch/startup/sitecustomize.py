"""Gives a child process the layer that its parent has."""

import os
import sys
from importlib import import_module, util


def _start() -> None:
    here = os.path.dirname(os.path.abspath(__file__))
    sys.path[:] = [folder for folder in sys.path if os.path.abspath(folder) != here]

    # This file hides the installation's own sitecustomize, if it has one.
    this = sys.modules.pop("sitecustomize")
    if util.find_spec("sitecustomize"):
        import_module("sitecustomize")
    sys.modules.setdefault("sitecustomize", this)

    # Another environment's Python has its own TensorFlow, or none.
    if os.environ.get("COMPAT_CALLBACKS_RUN_PREFIX") == sys.prefix:
        sys.path.append(os.path.abspath(os.path.join(here, *[os.pardir] * 4)))
        import_module("compat_callbacks")
        sys.path.pop()
        import_module("compat_callbacks.legacy.launch.children").install_as_in_parent()


if __name__ == "sitecustomize":
    _start()
