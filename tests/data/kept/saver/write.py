"""Wrote the checkpoint beside it: `compat-callbacks run --original write.py`, in this folder."""

import numpy as np

SHRINKING = {"l1_regularization_strength": 0.05, "l2_regularization_strength": 0.1}
OPTIMIZERS = [
    ("GradientDescent", {}),
    ("Momentum", {"momentum": 0.9}),
    ("Momentum", {"momentum": 0.9, "use_nesterov": True}),
    ("Adam", {}),
    ("Adam", {"beta1": 0.5, "epsilon": 0.01}),
    ("RMSProp", {}),
    ("RMSProp", {"momentum": 0.5, "centered": True}),
    ("Adagrad", {}),
    ("Adadelta", {"epsilon": 0.01}),
    ("Ftrl", SHRINKING),
    ("Ftrl", {"learning_rate_power": -0.3, "l2_shrinkage_regularization_strength": 0.2}),
    ("ProximalGradientDescent", SHRINKING),
    ("ProximalAdagrad", SHRINKING),
    ("AdagradDA", SHRINKING),
]
TABLE, KERNEL = np.float32([[1, -2], [0.5, 3], [-1, 1]]), np.float32([[0.5], [-0.25]])
FEEDS = [([0, 0, 1], 0.1), ([2], 0.05), ([1, 2, 1], 0.2)]


def optimizer_of(module, kind, options, rate, count):
    more = {"global_step": count} if kind == "AdagradDA" else {}
    return getattr(module, kind + "Optimizer")(rate, **options, **more)


def loss_of(tf, table, kernel, rows):
    return tf.reduce_sum(tf.square(tf.matmul(tf.gather(table, rows), kernel) - 1))


if __name__ == "__main__":
    import os

    import tensorflow as tf

    rows, rate = tf.placeholder(tf.int32, [None]), tf.placeholder(tf.float32, [])
    updates = []
    for index, (kind, options) in enumerate(OPTIMIZERS):
        table, kernel = tf.Variable(TABLE, name="table%d" % index), tf.Variable(KERNEL, name="kernel%d" % index)
        count = tf.Variable(np.int64(0), trainable=False, name="count%d" % index)
        optimizer = optimizer_of(tf.train, kind, options, rate, count)
        updates.append(optimizer.minimize(loss_of(tf, table, kernel, rows), global_step=count))
    averaging = tf.train.ExponentialMovingAverage(0.9).apply([kernel])
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        for its_rows, its_rate in FEEDS:
            session.run(updates, {rows: its_rows, rate: its_rate})
            session.run(averaging)
        tf.train.Saver().save(session, os.path.join(".", "model"), global_step=3, write_meta_graph=False)
