"""Puts the layer into this process, and into the Python processes that it starts."""

import os
import sys

from ...internals import companions, frames
from ...originals import cache
from .. import settings
from ..hooks import fetching, migrated, python2
from ..libraries import neighbours
from . import activation, imports

_STARTUP_FOLDER = os.path.join(os.path.dirname(os.path.abspath(__file__)), "startup")


def install(wanted: settings.Settings) -> None:
    if activation.is_active() and wanted.mode != settings.current.mode:
        raise RuntimeError(
            f"This process already runs old code in {settings.current.mode} mode, and TensorFlow cannot "
            f"change that. Start a new process for {wanted.mode} mode."
        )
    if activation.is_active() and wanted.tensorflow != settings.current.tensorflow:
        raise RuntimeError(
            f"This process stands in for TensorFlow {settings.current.tensorflow} already. Start a new one "
            f"for {wanted.tensorflow}."
        )
    if imports.has_served_keras() and wanted.keras != settings.current.keras:
        raise RuntimeError(
            f"This process has Keras {settings.current.keras} already. Start a new one for {wanted.keras}."
        )
    settings.use(wanted)
    fetching.note_process()
    frames.count_as_users(wanted.include)
    frames.count_as_originals(lambda file: cache.holds(file) or companions.holds(file))
    neighbours.watch()
    os.environ["TF_USE_LEGACY_KERAS"] = "1"
    imports.install()
    if python2.is_wanted():
        python2.install()
    if wanted.migrated:
        migrated.install()

    # A fresh interpreter, whether multiprocessing, joblib or subprocess starts it, runs `sitecustomize`.
    os.environ[f"{settings.ENVIRONMENT_VARIABLE}_PREFIX"] = sys.prefix
    folders = [folder for folder in os.environ.get("PYTHONPATH", "").split(os.pathsep) if folder]
    if _STARTUP_FOLDER not in folders:
        os.environ["PYTHONPATH"] = os.pathsep.join([_STARTUP_FOLDER, *folders])
