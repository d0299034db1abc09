"""Record the public names of Keras 2.2.4 and TensorFlow 1.15. Run it with the Python that has them.

In the .tsv files, each line is a name, then a tab and its parameters if it is a function or a class.
A default is shown where it is a literal, and as `...` otherwise.
"""
import importlib
import inspect
import os
import pkgutil

import keras
import tensorflow as tf

HERE = os.path.dirname(os.path.abspath(__file__))
HOMES = ("keras.", "keras_preprocessing.", "keras_applications.")
# The last of these could not be imported in 2.2.4 itself.
LEFT_OUT = ("theano_backend", "cntk_backend", "legacy.models")


def is_literal(value):
    if isinstance(value, (tuple, list)):
        return all(map(is_literal, value))
    return value is None or type(value) in (bool, int, float, str)


def parameters(thing):
    function = thing.__init__ if inspect.isclass(thing) else thing
    if not inspect.isfunction(function):
        return ""
    shown = []
    for parameter in inspect.signature(function).parameters.values():
        if parameter.name == "self":
            continue
        text = {parameter.VAR_POSITIONAL: "*", parameter.VAR_KEYWORD: "**"}.get(parameter.kind, "") + parameter.name
        if parameter.default is not parameter.empty:
            text += "=" + (repr(parameter.default) if is_literal(parameter.default) else "...")
        shown.append(text)
    return "\t" + ", ".join(shown)


def methods(path, cls):
    for name, member in inspect.getmembers(cls):
        if not name.startswith("_") and (inspect.isfunction(member) or isinstance(member, property)):
            yield path + "." + name + parameters(member)


def standalone_modules():
    names = ["keras"] + [found.name for found in pkgutil.walk_packages(keras.__path__, "keras.")]
    return {name: importlib.import_module(name) for name in names if not name.endswith(LEFT_OUT)}


def standalone():
    """Every function and class of Keras's own, under each module that offers it."""
    for module_name, module in standalone_modules().items():
        for name, thing in vars(module).items():
            is_code = inspect.isclass(thing) or inspect.isfunction(thing)
            if is_code and not name.startswith("_") and thing.__module__.startswith(HOMES):
                yield module_name + "." + name + parameters(thing)
    for path in ("Model", "Sequential", "layers.Layer", "optimizers.Optimizer", "callbacks.Callback"):
        yield from methods("keras." + path, eval("keras." + path))


def tree(path, module, skip=()):
    for name in dir(module):
        if name.startswith("_") or name in skip:
            continue
        thing = getattr(module, name)
        if inspect.ismodule(thing):
            if ".api._v1." in thing.__name__ or "._api.v1." in thing.__name__:
                yield from tree(path + "." + name, thing)
        else:
            yield path + "." + name + parameters(thing)


def tf_keras():
    yield from tree("tf.keras", tf.keras)
    for path in ("Model", "Sequential", "layers.Layer"):
        yield from methods("tf.keras." + path, eval("tf.keras." + path))


def save(file_name, lines):
    with open(os.path.join(HERE, file_name), "w") as file:
        file.writelines(line + "\n" for line in sorted(set(lines)))


save("keras_2.2.4.tsv", standalone())
save("tf_keras_1.15.tsv", tf_keras())
skipped = ("keras", "compat", "contrib", "estimator", "raw_ops")
save("tensorflow_1.15.tsv", (line.split("\t")[0] for line in tree("tf", tf, skipped)))
