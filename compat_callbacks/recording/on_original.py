"""The process of a side on the real TensorFlow 1.15: `python on_original.py PLAN_FILE SCRIPT`."""

import importlib
import os
import sys
import types

if __name__ == "__main__":
    # The rest of our package needs a newer Python, so only this folder is made importable.
    folder, name = os.path.dirname(os.path.abspath(__file__)), "compat_callbacks_recording"
    sys.modules[name] = types.ModuleType(name)
    sys.modules[name].__path__ = [folder]
    sys.path[0] = os.getcwd()
    side = importlib.import_module(f"{name}.side")
    plan = side.Plan.load(sys.argv[1])
    sys.exit(side.run_side(plan, sys.argv[2], lambda script: side.run_as_python(script, plan.args)))
