"""Runs programs one after another, also on Python 3.7: runner.py PROGRAMS.json RESULTS.json [--pin-order]"""

import contextlib
import gc
import io
import json
import os
import sys
import tempfile
import traceback
import types


def plain(value):
    import numpy as np

    if isinstance(value, dict):
        return {str(key): plain(each) for key, each in value.items()}
    if isinstance(value, (list, tuple)):  # noqa: UP038, RUF100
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


def pin_order():
    """Keras 2.2.4's updates race with its gradients and its count of steps. Make each wait its turn."""
    import keras
    import tensorflow as tf

    if type(keras) is not types.ModuleType:  # the imitation
        return
    backend, get_gradients = keras.backend, keras.optimizers.Optimizer.get_gradients

    def all_gradients_first(optimizer, loss, params):
        gradients = [tf.convert_to_tensor(each) for each in get_gradients(optimizer, loss, params)]
        return tf.tuple(gradients, control_inputs=[loss])

    def counting_last(get_updates):
        def ordered(optimizer, loss, params):
            update_add, backend.update_add = backend.update_add, lambda *count: tf.no_op()
            try:
                updates = get_updates(optimizer, loss=loss, params=params)
            finally:
                backend.update_add = update_add
            with tf.control_dependencies([each for each in updates if not isinstance(each, tuple)]):
                return [*updates, tf.assign_add(optimizer.iterations, 1)]

        return ordered

    keras.optimizers.Optimizer.get_gradients = all_gradients_first
    for name in ("SGD", "RMSprop", "Adagrad", "Adadelta", "Adam", "Adamax", "Nadam"):
        cls = getattr(keras.optimizers, name)
        cls.get_updates = counting_last(cls.get_updates)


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
        pin_order()
    results, home = {}, os.getcwd()
    for name, source in sources.items():
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            results[name] = result_of(name, source)
            os.chdir(home)
        if len(results) == 1:
            gc.freeze()  # `clear_session` collects, and would walk through all of TensorFlow each time
    with open(found, "w") as file:
        json.dump(results, file)


if __name__ == "__main__":
    main(*sys.argv[1:])
