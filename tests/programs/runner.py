"""Runs programs one after another, also on Python 3.7: runner.py PROGRAMS.json RESULTS.json [--pin-order]"""

import contextlib
import gc
import io
import json
import os
import runpy
import sys
import tempfile
import traceback

FIXED_ORDER = os.path.join(os.path.dirname(__file__), "..", "data", "legacy_behaviour", "fixed_order.py")


def plain(value):
    import numpy as np

    if isinstance(value, dict):
        return {str(key): plain(each) for key, each in value.items()}
    if isinstance(value, (list, tuple)):
        return [plain(each) for each in value]
    if hasattr(value, "__array__"):
        array = np.asarray(value)
        if array.ndim == 0:
            return plain(array.item())
        flat = array.ravel().astype(float)
        sums = [flat.dot(np.cos(np.arange(flat.size))), abs(flat).sum()]
        return {"shape": list(array.shape), "sums": plain(sums)}
    if isinstance(value, float):
        return float(f"{value:.6g}") if np.isfinite(value) else str(value)
    return value


def result_of(name, source):
    names = {"__name__": "__main__"}
    with open("main.py", "w") as file:  # AutoGraph reads it
        file.write(source)
    try:
        with contextlib.redirect_stdout(io.StringIO()):
            exec(compile(source, os.path.abspath("main.py"), "exec"), names)
        return plain(names["result"])
    except Exception as error:
        return {"raised": type(error).__name__, "traceback": traceback.format_exc()}
    finally:
        if "keras" in names:
            names["keras"].backend.clear_session()


def main(given, found, *flags):
    with open(given) as file:
        sources = json.load(file)
    if "--pin-order" in flags:
        runpy.run_path(FIXED_ORDER)["apply"]()
    results, home = {}, os.getcwd()
    for name, source in sources.items():
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            results[name] = result_of(name, source)
            os.chdir(home)
        gc.collect()
        gc.freeze()  # or each collection would walk through all of TensorFlow
    with open(found, "w") as file:
        json.dump(results, file)


if __name__ == "__main__":
    main(*sys.argv[1:])
