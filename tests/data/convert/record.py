"""Writes saved/ but for its four NAME.h5 with NAME.npz. Run it here, with TensorFlow 1.15.5 and Keras 2.2.4."""

import pickle

import keras
import numpy as np
import tensorflow as tf
from keras import backend as K
from keras import layers
from old_layers import Attention, dice, swish

SPREAD = 0.5
random = np.random.RandomState(0)
x = random.normal(size=(6, 5, 3)).astype("float32")

own = keras.Sequential([layers.Dense(3, activation=swish, input_shape=(3,)), Attention(name="attention")])
own.add(layers.Lambda(lambda x: sum(x * n for n in range(3)), name="looped"))
own.add(layers.Lambda(lambda x: x + SPREAD * K.random_normal(K.shape(x)), name="sampled"))
own.compile("sgd", "mse", [dice])
own.save("saved/own_objects.h5")

small = keras.Sequential([layers.GRU(2, input_shape=(5, 3))])
small.save_weights("saved/small.weights")
np.savez("saved/small.npz", input=x, predictions=small.predict(x))
with open("saved/small.json", "w") as as_json, open("saved/small.yaml", "w") as as_yaml:
    as_json.write(small.to_json())
    as_yaml.write(small.to_yaml())
with open("saved/small.pkl", "wb") as file:
    pickle.dump(small, file)

for name, frequency in (("by_epoch", "epoch"), ("by_sample", 4)):
    K.clear_session()
    model = keras.Sequential([layers.Dense(1, input_shape=(3,), name="head")])
    model.compile("sgd", "mse", ["acc"])
    board = keras.callbacks.TensorBoard("saved/" + name, 1, write_graph=False, update_freq=frequency)
    data = x[:, 0], x[:, 1, :1]
    model.fit(*data, batch_size=2, epochs=3, validation_data=data, callbacks=[board], verbose=0)


def save_session(name, network):
    with tf.Graph().as_default() as graph, tf.Session() as session:
        output = tf.identity(network(tf.placeholder(tf.float32, (None, 5, 3), name="x")), "y")
        if name == "dense":
            tf.train.AdamOptimizer().minimize(tf.reduce_sum(output), tf.train.create_global_step())
        session.run(tf.global_variables_initializer())
        for variable in tf.trainable_variables():
            variable.load(random.uniform(-1, 1, variable.shape.as_list()))
        feeds = {"x:0": x, **({"training:0": False} if name == "dense" else {})}
        np.savez("saved/%s.npz" % name, x=x, predictions=session.run(output, feeds))
        tf.train.Saver().save(session, "saved/%s.ckpt" % name, write_state=False)
        if name == "cells":
            frozen = tf.graph_util.convert_variables_to_constants(session, graph.as_graph_def(), ["y"])
            tf.train.write_graph(frozen, "saved", "cells.pb", as_text=False)


def dense(x):
    training = tf.placeholder(tf.bool, (), name="training")
    hidden = tf.layers.dense(tf.layers.flatten(x), 4, tf.nn.relu, name="first")
    hidden = tf.contrib.layers.batch_norm(hidden, is_training=training, updates_collections=None, scale=True)
    with tf.variable_scope("", use_resource=True):
        hidden = tf.layers.dense(tf.layers.dropout(hidden, training=training), 4, tf.nn.relu, name="fc2")
    return tf.layers.dense(hidden, 4, name="fc3")


def cells(x):
    cell = tf.nn.rnn_cell
    both, _ = tf.nn.bidirectional_dynamic_rnn(cell.GRUCell(3), cell.GRUCell(3), x, dtype=tf.float32)
    stack = cell.MultiRNNCell([cell.LSTMCell(2, forget_bias=0.5), cell.BasicLSTMCell(2), cell.BasicLSTMCell(2, 2.0)])
    outputs, _ = tf.nn.dynamic_rnn(stack, tf.concat(both, 2), dtype=tf.float32)
    return tf.matmul(outputs[:, -1], tf.Variable(tf.zeros((2, 5)))) + tf.Variable(tf.zeros(5))


save_session("dense", dense)
save_session("cells", cells)
