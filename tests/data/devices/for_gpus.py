"""Compares what needed a GPU with what TensorFlow and Keras compute on a CPU, and prints the largest errors."""
import json
import os
import tempfile

import keras
import numpy as np
import tensorflow as tf

rng = np.random.RandomState(0)
pairs = {}


def given(*shape):
    return tf.constant(rng.randn(*shape).astype("float32"))


def images(rank):
    """`make(x, data_format, axes)` is tried in both layouts, with its first and second gradients."""
    x = given(2, *[4, 6, 8][:rank], 4)
    to_first, to_last = [0, rank + 1, *range(1, rank + 1)], [0, *range(2, rank + 2), 1]
    axes = "DHW"[-rank:]

    def add(name, make, weights=(), twice=True):
        last = make(x, "N" + axes + "C", lambda sizes: sizes)
        with tf.device("/gpu:0"):
            first = make(tf.transpose(x, to_first), "NC" + axes, lambda sizes: [sizes[a] for a in to_first])
        first = tf.transpose(first, to_last)
        assert first.shape.as_list() == last.shape.as_list(), name
        sides = []
        for y in (first, last):
            once = tf.gradients(tf.sin(y), [x, *weights])
            sides.append([y, *once, *(tf.gradients(tf.square(once[0]), [x, *weights]) if twice else [])])
        pairs[name] = sides

    return add


flat, deep, nn = images(2), images(3), tf.nn
w, w3, b, steps = given(3, 2, 4, 4), given(2, 2, 2, 4, 3), given(4), [1, 2, 1, 1]
flat("conv2d", lambda x, f, a: nn.conv2d(x, w, a(steps), "SAME", data_format=f), [w])
padding = [[0, 0], [1, 2], [0, 3], [0, 0]]
flat("padded", lambda x, f, a: nn.conv2d(x, w, a(steps), a(padding), data_format=f), [w])
flat(
    "transpose",
    lambda x, f, a: nn.conv2d_transpose(x, w, a([tf.shape(b)[0] // 2, 8, 6, 4]), a(steps), data_format=f),
    [w],
)
flat("depthwise", lambda x, f, a: nn.depthwise_conv2d(x, w, [1] * 4, "SAME", data_format=f), [w])
flat("dilated", lambda x, f, a: nn.convolution(x, w, "SAME", dilation_rate=[2, 2], data_format=f), [w])
flat("avg_pool", lambda x, f, a: nn.avg_pool(x, a([1, 2, 3, 1]), a(steps), "VALID", data_format=f))
flat("max_pool", lambda x, f, a: nn.max_pool(x, a([1, 2, 3, 1]), a(steps), "SAME", data_format=f))
flat("bias_add", lambda x, f, a: nn.bias_add(x, b, data_format=f), [b])
flat("batch_norm", lambda x, f, a: nn.fused_batch_norm(x, b, b, data_format=f)[0], [b], twice=False)
flat("depth_to_space", lambda x, f, a: tf.depth_to_space(x, 2, data_format=f))
flat("space_to_depth", lambda x, f, a: tf.space_to_depth(x, 2, data_format=f))
deep("conv3d", lambda x, f, a: nn.conv3d(x, w3, a([1, 1, 2, 1, 1]), "SAME", data_format=f), [w3])
deep("max_pool3d", lambda x, f, a: nn.max_pool3d(x, a([1, 1, 2, 3, 1]), [1] * 5, "SAME", data_format=f))
deep("bias_add3d", lambda x, f, a: nn.bias_add(x, b, data_format=f), [b])
named = nn.conv2d(given(1, 4, 5, 6), w, [1] * 4, "SAME", data_format="NCHW", name="named")
assert named.name == "named:0"

# contrib's Saver writes a cuDNN network's weights for cells that run on a CPU.
cudnn, checkpoint = tf.contrib.cudnn_rnn, os.path.join(tempfile.mkdtemp(), "rnn")
sequences, lengths = rng.randn(5, 3, 2).astype("float32"), [5, 2, 4]
errors = {}
for layer, cell in [
    (cudnn.CudnnLSTM, cudnn.CudnnCompatibleLSTMCell),
    (cudnn.CudnnGRU, cudnn.CudnnCompatibleGRUCell),
]:
    with tf.Graph().as_default(), tf.Session() as session:
        noise = tf.random_normal_initializer()
        network = layer(2, 3, direction="bidirectional", bias_initializer=noise, name="net")
        output, states = network(tf.constant(sequences), sequence_lengths=tf.constant(lengths))
        session.run(tf.global_variables_initializer())
        saver = tf.train.Saver()
        saver.save(session, checkpoint)
        session.run(tf.train.GradientDescentOptimizer(1).minimize(output))
        saver.restore(session, checkpoint)
        got = session.run([output, states[0][-1]])
    with tf.Graph().as_default(), tf.Session() as session:
        with tf.variable_scope("net"):
            output, _, backwards = tf.contrib.rnn.stack_bidirectional_dynamic_rnn(
                [cell(3), cell(3)], [cell(3), cell(3)], tf.constant(sequences),
                dtype=tf.float32, sequence_length=lengths, time_major=True,
            )
        tf.train.Saver().restore(session, checkpoint)
        expected = session.run([output, getattr(backwards[-1], "h", backwards[-1])])
    errors[layer.__name__] = max(float(abs(a - b).max()) for a, b in zip(got, expected))

with tf.Session() as session:
    for name, (got, expected) in session.run(pairs).items():
        errors[name] = max(float(abs(a - b).max() / abs(b).max()) for a, b in zip(got, expected))

# Both Kerases load a CuDNN layer's weights into the layer that computes the same.
for package in (keras, tf.keras):
    for kind, options in [("LSTM", {}), ("GRU", {"reset_after": True})]:
        common = dict(units=4, input_shape=(3, 2), return_sequences=True, go_backwards=True)
        fast = package.Sequential([getattr(package.layers, "CuDNN" + kind)(**common)])
        plain = getattr(package.layers, kind)(recurrent_activation="sigmoid", **common, **options)
        plain = package.Sequential([plain])
        fast.compile("adam", "mse")
        fast.fit(sequences, np.ones((5, 3, 4)), epochs=20, verbose=0)
        fast.save_weights(checkpoint + ".h5")
        plain.load_weights(checkpoint + ".h5")
        name = ("keras " if package is keras else "tf.keras ") + kind
        errors[name] = float(abs(fast.predict(sequences) - plain.predict(sequences)).max())
print(json.dumps(errors))
