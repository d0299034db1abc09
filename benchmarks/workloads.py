"""The models, data and callbacks of the benchmarks."""

import importlib
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import tensorflow as tf
from measuring import Cost, timed

from compat_callbacks import TensorBoard, TensorBoardV2


@dataclass(frozen=True)
class Workload:
    """A stack of Dense layers, trained at batch 32."""

    runtime: str
    layers: int
    width: int
    options: dict[str, Any] = field(default_factory=dict)
    dialect: str = "v1"
    rows: int = 1024
    validation_rows: int = 1024
    projector_rows: int = 0
    epochs: int = 2


def load_keras(runtime: str) -> Any:
    if runtime == "graph":
        tf.compat.v1.disable_eager_execution()
    return importlib.import_module("keras" if runtime == "keras3" else "tf_keras")


def sgd(keras: Any) -> Any:
    return (keras.optimizers if hasattr(keras, "ops") else keras.optimizers.legacy).SGD(0.01)


def dense_model(keras: Any, workload: Workload) -> Any:
    inputs = hidden = keras.Input((workload.width,))
    for index in range(workload.layers):
        hidden = keras.layers.Dense(workload.width, activation="tanh", name=f"dense{index}")(hidden)
    model = keras.Model(inputs, hidden)
    model.compile(sgd(keras), "mse")
    return model


def random_rows(count: int, width: int) -> np.ndarray:
    return np.random.default_rng(0).normal(size=(count, width)).astype("float32")


def callbacks(keras: Any, workload: Workload, whose: str) -> list[Any]:
    """`whose` is "none", "ours" or "stock"."""
    options = {"profile_batch": 0, **workload.options}
    if workload.projector_rows:
        options["embeddings_data"] = random_rows(workload.projector_rows, workload.width)
    if whose == "none":
        return []
    if whose == "ours":
        ours = TensorBoard if workload.dialect == "v1" else TensorBoardV2
        return [ours("logs", **options)]
    if workload.dialect == "v2":
        return [keras.callbacks.TensorBoard("logs", **options)]
    stock = importlib.import_module("tf_keras.src.callbacks_v1").TensorBoard("logs", **options)
    return [stock, keras.callbacks.LambdaCallback(on_train_begin=_initialize_projector_variables)]


def _initialize_projector_variables(logs: object) -> None:
    """The stock v1 callback forgets to."""
    from tf_keras.src import backend

    variables = [v for v in tf.compat.v1.global_variables() if v.op.name.endswith("_embedding")]
    backend.get_session().run(tf.compat.v1.variables_initializer(variables))


def fit_cost(workload: Workload, whose: str) -> Cost:
    keras = load_keras(workload.runtime)
    model = dense_model(keras, workload)
    x, held_out = (random_rows(count, workload.width) for count in (workload.rows, workload.validation_rows))
    options = {
        "validation_data": (held_out, held_out),
        "batch_size": 32,
        "epochs": workload.epochs,
        "verbose": 0,
    }
    return timed(lambda: model.fit(x, x, callbacks=callbacks(keras, workload, whose), **options))
