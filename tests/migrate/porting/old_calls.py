"""Old expressions, and what the real TensorFlow 1.15 makes of them: `python old_calls.py RESULTS.json`."""

import json
import sys
import zlib

import numpy as np

_RANDOM = np.random.RandomState(0)
INPUTS = {
    "x": _RANDOM.randn(3, 3).astype("float32"),
    "y": _RANDOM.rand(3, 3).astype("float32"),
    "rows": _RANDOM.randn(3, 5, 4).astype("float32"),
    "images": _RANDOM.randn(2, 5, 5, 3).astype("float32"),
    "doubles": _RANDOM.randn(3, 3),
    "ids": np.array([2, 0, 1], "int32"),
    "yes": np.array(True),
    "no": np.array(False),
}
CALLS = """
tf.log(y) + tf.squared_difference(x, y) + tf.rsqrt(y) + tf.nn.relu6(x)
tf.reduce_sum(x, reduction_indices=[1], keep_dims=True) + tf.reduce_max(x, 0, True, "name")
tf.to_float(tf.argmax(x, dimension=1) + tf.arg_min(x, 0) + tf.argmax(x, 1, "name"))
tf.nn.softmax(x, dim=0) + tf.nn.l2_normalize(x, dim=0) + tf.transpose(x, [1, 0], "name")
tf.squeeze(tf.expand_dims(x, dim=1), squeeze_dims=[1]) + tf.zeros_like(tensor=x, optimize=False)
tf.div(x, y) + tf.div(x, 2.0) + tf.to_float(tf.div(-ids, 2))
tf.where(ids > 0, x, y) + tf.where(x > 0, x, y) + tf.where(yes, x, y)
tf.nn.in_top_k(x, ids, 2)
tf.count_nonzero(ids) + tf.cast(tf.confusion_matrix(ids, ids, 3, tf.int32), tf.int64)
tf.nn.softmax_cross_entropy_with_logits(logits=x, labels=tf.nn.softmax(y))
tf.nn.softmax_cross_entropy_with_logits_v2(tf.nn.softmax(y), x, dim=0)
tf.nn.sparse_softmax_cross_entropy_with_logits(logits=x, labels=ids)
tf.nn.sigmoid_cross_entropy_with_logits(logits=x, labels=y)
tf.nn.weighted_cross_entropy_with_logits(targets=y, logits=x, pos_weight=2.0)
tf.nn.conv2d(images, filter=tf.reshape(x, [1, 1, 3, 3]), strides=[1, 2, 2, 1], padding="SAME")
tf.nn.conv2d(images, tf.reshape(x, [1, 1, 3, 3]), [1, 1, 1, 1], "VALID", True)
tf.nn.conv2d_transpose(images, tf.reshape(x, [1, 1, 3, 3]), [2, 10, 10, 3], [1, 2, 2, 1])
tf.nn.conv1d(rows, tf.ones([2, 4, 2]), 2, "SAME")
tf.nn.max_pool(value=images, ksize=[1, 2, 2, 1], strides=[1, 2, 2, 1], padding="SAME")
tf.nn.avg_pool(images, [1, 2, 2, 1], [1, 2, 2, 1], "SAME")
tf.nn.batch_normalization(x, *tf.nn.moments(x, [0], keep_dims=True), None, None, 1e-3)
tf.nn.embedding_lookup(x, ids, "mod", max_norm=1.0) + tf.nn.xw_plus_b(x, y, x[0])
tf.nn.relu_layer(x, y, y[0])
tf.nn.nce_loss(x, y[0], tf.to_int64(ids[:, None]), y, 2, 3, 1, ([0, 1], y[:, :1], y[0, :2]))
tf.nn.ctc_loss(tf.SparseTensor([[0, 0], [1, 0], [2, 0]], ids, [3, 1]), rows, [5, 4, 5], time_major=False)
tf.nn.ctc_beam_search_decoder(rows, [3] * 5, 4, merge_repeated=False)[0][0].values
tf.batch_gather(x, ids[:, None])
tf.sparse_to_dense([1], [3], 2.0) + tf.sparse_to_dense([[1]], [3], [4.0], 1.0)
tf.cond(no, fn1=lambda: x + y, fn2=lambda: x * y)
tf.while_loop(lambda a: tf.reduce_sum(a) < 20, lambda a: 2 * a, [y])
tf.image.resize_images(images, [7, 8]) + tf.image.resize_bilinear(images, [7, 8], True)
tf.image.resize_images(images[0], [7, 8], tf.image.ResizeMethod.NEAREST_NEIGHBOR)
tf.nn.dropout(x, 0.6, seed=1) + tf.nn.dropout(y, keep_prob=0.5 + 0.2, seed=2)
tf.layers.dropout(x, 0.3, seed=1, training=yes) + tf.layers.dropout(x, training=no) + tf.layers.dropout(y)
slim.dropout(x, 0.7, seed=1) + slim.dropout(y, is_training=False)
tf.random_normal([3], 1.0, seed=1) + tf.truncated_normal([3], seed=2) + tf.random_uniform([3], seed=3)
tf.multinomial(x, 4, seed=1, output_dtype=tf.int32)
tf.assign_add(tf.Variable([1.0, 2.0], False, None, True), [1.0, 3.0])
tf.scatter_sub(tf.Variable([1.0, 2.0], trainable=False), [1], [3.0])
tf.get_variable("w", initializer=[1.0, 2.0], trainable=False) + tf.get_variable("v", 2)
tf.get_variable("w", [2], tf.int32, trainable=False)
tf.get_variable("w", [3], regularizer=slim.l1_l2_regularizer(0.3, 0.2)) * x
tf.layers.dense(rows, 2, tf.tanh, kernel_regularizer=slim.l2_regularizer(0.3), name="a b"[0])
tf.layers.dense(doubles, 2, use_bias=False)
tf.layers.Dense(2, activation=tf.nn.softmax)(x)
tf.layers.conv1d(rows, 2, 2, dilation_rate=2)
tf.layers.conv2d(inputs=images, filters=2, kernel_size=[2, 3], strides=2, padding="SAME")
tf.layers.conv2d_transpose(images, 2, 3, 2) + tf.layers.conv2d(images, 1, 5, name="b", trainable=False)
tf.layers.conv2d_transpose(images, 2, 4, 3, "same")
tf.layers.conv2d_transpose(images, 2, 2, 3)
tf.layers.separable_conv2d(images, 2, 3, depth_multiplier=2)
tf.layers.max_pooling2d(images, 2, 2, "same") + tf.layers.average_pooling2d(images, [2, 2], 2, "SAME".lower())
tf.layers.max_pooling1d(rows, 2, 1) + tf.layers.average_pooling1d(rows, 2, 1)
tf.layers.flatten(slim.max_pool2d(images, [2, 2])) + slim.flatten(slim.avg_pool2d(images, 3))
tf.layers.batch_normalization(x, momentum=0.6, training=yes)
tf.layers.batch_normalization(x, training=no)
tf.layers.batch_normalization(x, scale=False)
tf.layers.batch_normalization(rows, 1, 0.6, training=True)
tf.layers.batch_normalization(images, momentum=0.6, epsilon=1e-8, training=yes)
tf.layers.batch_normalization(images, momentum=0.6, training=True, fused=False)
tf.layers.batch_normalization(x, momentum=0.6, training=True, trainable=False)
slim.batch_norm(x, 0.6, activation_fn=tf.nn.relu)
slim.batch_norm(x, 0.6, trainable=False)
slim.batch_norm(rows, 0.6, scale=True, is_training=yes)
slim.batch_norm(images, 0.6, trainable=False)
tf.contrib.layers.batch_norm(images, 0.6, updates_collections=None, is_training=yes)
tf.contrib.layers.layer_norm(rows, activation_fn=tf.tanh)
slim.fully_connected(x, 2, weights_regularizer=slim.l1_regularizer(0.1), scope="a")
slim.fully_connected(x, 2, None, biases_initializer=None)
slim.conv2d(images, 2, [3, 3], 2)
slim.conv2d(images, 2, 2, rate=2, padding="VALID", activation_fn=tf.tanh)
slim.conv2d(images, 2, 3, normalizer_fn=slim.batch_norm, normalizer_params={"decay": 0.6, "is_training": yes})
slim.conv2d_transpose(images, 2, 3, 2)
slim.one_hot_encoding(ids, 4)
tf.contrib.rnn.NASCell(3)(x, (y, y - x))[1]
next(tf.contrib.learn.preprocessing.VocabularyProcessor(7).fit_transform(["HTMLPage it's a-b aB, a a"]))
next(tf.contrib.learn.preprocessing.VocabularyProcessor(7, 1).fit_transform(["c b b a a", "d d d"]))
tf.layers.dense(x, 2, bias_regularizer=tf.keras.regularizers.l2())
tf.losses.mean_squared_error(doubles, x) + tf.losses.absolute_difference(y, x, [[1.0], [0.0], [3.0]])
tf.losses.huber_loss(y, x, y, 0.5, reduction=tf.losses.Reduction.MEAN)
tf.losses.log_loss(x, y, reduction=tf.losses.Reduction.NONE)
tf.losses.hinge_loss(tf.round(y), x, 2.0, reduction=tf.losses.Reduction.SUM)
tf.losses.sigmoid_cross_entropy(y, x, 0.0) + tf.losses.sigmoid_cross_entropy(y, x, label_smoothing=0.2)
tf.losses.softmax_cross_entropy(tf.nn.softmax(y), x, ids, 0.1)
tf.losses.softmax_cross_entropy(y, doubles, reduction=tf.losses.Reduction.SUM_OVER_BATCH_SIZE)
tf.losses.sparse_softmax_cross_entropy(ids[:, None], x, y[:, :1])
tf.losses.sparse_softmax_cross_entropy(ids, x)
tf.contrib.seq2seq.sequence_loss(rows[:, :3], tf.stack([ids] * 3), y)
tf.contrib.seq2seq.sequence_loss(rows[:, :3], tf.stack([ids] * 3), y, average_across_batch=False)
[tf.distributions.Normal(x, y[0]).log_prob(y), tf.distributions.Normal(x, y).cdf(y)]
[tf.distributions.Normal(x, 2.0).entropy(), tf.contrib.distributions.Normal(x, y).prob(1.0)]
tf.distributions.Normal(loc=x, scale=y).sample(2, seed=1)
tf.distributions.kl_divergence(tf.distributions.Normal(x, y), tf.distributions.Normal(y, 2.0))
[tf.distributions.Categorical(x).log_prob(ids), tf.distributions.Categorical(probs=y).entropy()]
tf.distributions.Categorical(x).sample([2, 4], seed=1)
tf.distributions.kl_divergence(tf.distributions.Categorical(x), tf.distributions.Categorical(y))
""".strip().splitlines()
INITIALIZERS = """
tf.constant_initializer([1, 2, 3, 4, 5, 6] * 4)
tf.zeros_initializer
tf.random_normal_initializer(seed=1)
tf.random_uniform_initializer(seed=1)
tf.truncated_normal_initializer(1.0, seed=1)
tf.glorot_normal_initializer(1)
tf.orthogonal_initializer(2.0, 1)
tf.initializers.he_normal(1)
tf.keras.initializers.lecun_uniform(seed=1)
tf.variance_scaling_initializer(2.0, "fan_out", "untruncated_normal", 1)
tf.contrib.layers.xavier_initializer(seed=1)
tf.contrib.layers.xavier_initializer(False, 1)
slim.variance_scaling_initializer(seed=1)
""".strip().splitlines()
CALLS += [f"tf.get_variable('w', [2, 3, 4], initializer={each}, trainable=False)" for each in INITIALIZERS]


def weight_for(name, shape):
    """The same numbers on both sides, where the first ones would be random."""
    kind = name.partition(":")[0].rpartition("/")[2]
    kind = {"weights": "kernel", "biases": "bias"}.get(kind, kind)
    return kind, np.random.RandomState(zlib.crc32(kind.encode())).uniform(0.5, 1.5, tuple(shape))


def is_set(variable):
    return variable.trainable or not variable.name.startswith(("w:", "Variable"))


def summed(tf, value):
    """A number to which each element of the value matters in its own way."""
    flat = tf.reshape(tf.cast(value, tf.float32), [-1])
    return tf.reduce_sum(flat * tf.sin(tf.cast(tf.range(tf.size(flat)), tf.float32) + 1))


def _in_original(tf, call):
    inputs = {name: tf.placeholder_with_default(value, value.shape) for name, value in INPUTS.items()}
    value = tf.convert_to_tensor(eval(call, {"tf": tf, "slim": tf.contrib.slim, **inputs}))
    loss = summed(tf, value) + tf.losses.get_regularization_loss()
    sources = {name: each for name, each in inputs.items() if each.dtype.is_floating}
    sources.update({weight_for(each.name, ())[0]: each for each in tf.trainable_variables()})
    gradients = zip(sources, tf.gradients(loss, list(sources.values())))  # noqa: B905
    found = {
        f"gradient of {name}": tf.convert_to_tensor(each) for name, each in gradients if each is not None
    }
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        for variable in filter(is_set, tf.global_variables()):
            variable.load(weight_for(variable.name, variable.shape.as_list())[1])
        results = session.run({"value": value, "loss": loss, **found})
        session.run(tf.get_collection(tf.GraphKeys.UPDATE_OPS))
        for variable in tf.global_variables():
            if "moving" in variable.name:
                results[weight_for(variable.name, ())[0]] = session.run(variable)
    return {"dtype": value.dtype.base_dtype.name, **{name: each.tolist() for name, each in results.items()}}


def main(path):
    import tensorflow as tf

    results = {}
    for call in CALLS:
        with tf.Graph().as_default():
            try:
                results[call] = _in_original(tf, call)
            except Exception as error:  # fails only that call's test
                results[call] = {"error": repr(error)}
    with open(path, "w") as file:
        json.dump(results, file)


if __name__ == "__main__":
    main(sys.argv[1])
