"""Imported once by the process from which all runs are forked."""

import gc
import importlib

_LIBRARIES = "tensorflow tf_keras keras h5py pandas PIL.Image sklearn.metrics sklearn.model_selection"

for _name in _LIBRARIES.split():
    importlib.import_module(_name)
# Otherwise each fork's first collection would copy all of these libraries' pages.
gc.freeze()
