"""Idioms of TensorFlow's own names, and of graph mode."""

from .idiom import Idiom

TF1_MEANINGS = Idiom(
    "tf1-meanings",
    silent=True,
    summary="Names such as `tf.nn.dropout` now mean something else",
    explanation="""
        Some names exist in both TensorFlows for different things. The second argument of `tf.nn.dropout` was
        the share to keep, and is now the share to drop. Unless the call is known to mean the same, it goes to
        `tf.compat.v1`.
    """,
    example="""
-hidden = tf.nn.dropout(hidden, 0.9)
+hidden = tf.compat.v1.nn.dropout(hidden, 0.9)
""",
)

GRAPH_MODE = Idiom(
    "graph-mode",
    summary="TensorFlow starts in eager mode",
    explanation="""
        TensorFlow starts in eager mode. The `compat` step switches that off, and the `eager` step removes the
        line. A script that called `tf.enable_eager_execution()` takes both steps at once.
    """,
    example="""
 import tensorflow as tf
-x = tf.placeholder(tf.float32)
+
+tf.compat.v1.disable_v2_behavior()
+x = tf.compat.v1.placeholder(tf.float32)
""",
)

TF1_NAMES = Idiom(
    "tf1-names",
    summary="Names such as `tf.Session` and `tf.log` moved to `tf.compat.v1`",
    explanation="""
        A name goes to its successor if that is the same function, and otherwise to `tf.compat.v1`.
        `tf.layers`, `tf.nn.rnn_cell` and `set_session` also need `TF_USE_LEGACY_KERAS=1`, which `migrate`
        sets above the imports.
    """,
    example="""
-noise = tf.log(tf.random_uniform([3]))
-session = tf.Session()
+noise = tf.math.log(tf.random.uniform([3]))
+session = tf.compat.v1.Session()
""",
)

TF_CONTRIB = Idiom(
    "tf-contrib",
    summary="`tf.contrib` is gone",
    explanation="""
        `tf.contrib` is gone. `run` fetches its Python files from TensorFlow 1.15 and runs them. `migrate`
        moves the plain RNN cells, the projector, `xavier_initializer` and, in eager scripts, `summary`. It
        moves `slim`, and the `layers` and `framework` names that `tf_slim` has, to that package:
        `pip install tf-slim`. The rest is reported, and so are those that fail there, such as `batch_norm`.
    """,
    example="""
-cell = tf.contrib.rnn.GRUCell(8)
+cell = tf.compat.v1.nn.rnn_cell.GRUCell(8)
""",
)

MNIST_TUTORIAL = Idiom(
    "mnist-tutorial",
    summary="The tutorials' MNIST reader is gone",
    explanation="""
        Ours reads the four idx files from a folder, and downloads nothing.
    """,
    example="""
-from tensorflow.examples.tutorials.mnist import input_data
+from compat_callbacks.kept import mnist as input_data
 x = input_data.read_data_sets('data').train.images
""",
)

TF_ESTIMATOR = Idiom(
    "tf-estimator",
    automatic=False,
    summary="`tf.estimator` is gone after TensorFlow 2.15",
    explanation="""
        TensorFlow 2.15 was the last to have it. `run` fetches that release of Estimator and runs it on later
        TensorFlows, without boosted trees or TPUs. To do without it, rebuild the model in Keras.
    """,
    example="""
-model = tf.estimator.LinearRegressor(columns)
+model = keras.Sequential([keras.layers.Dense(1)])
""",
)

SESSION_CONFIG = Idiom(
    "session-config",
    "eager",
    silent=True,
    restored=False,
    summary="Eager mode ignores the session given to `set_session`",
    explanation="""
        Thread counts and device placement go to `tf.config`. That refuses memory growth and thread counts
        once an op has run. So growth, and counts that may come after an op, become environment variables
        that are set before TensorFlow loads. So does the choice of GPUs, and a share of their memory becomes
        growth. The same goes for a session that nothing uses. A session with any other option or use is
        reported as [graph-only](#graph-only).
    """,
    example="""
-config = tf.compat.v1.ConfigProto(intra_op_parallelism_threads=1)
-tf.compat.v1.keras.backend.set_session(tf.compat.v1.Session(config=config))
+tf.config.threading.set_intra_op_parallelism_threads(1)
""",
)

GRAPH_SUMMARIES = Idiom(
    "graph-summaries",
    "eager",
    silent=True,
    restored=False,
    automatic=False,
    summary="v1 summary ops write nothing in eager mode",
    explanation="""
        A v1 summary op was part of the graph, and the callback ran it. In eager mode it writes nothing. Log
        from a callback, or call `tf.summary` inside a layer.
    """,
    example="""
-tf.compat.v1.summary.scalar('widest', tf.reduce_max(gate.logits))
+def log_widest(epoch, logs):
+    with board.writer.as_default():
+        tf.summary.scalar('widest', tf.reduce_max(gate.logits), step=epoch)
+widest = keras.callbacks.LambdaCallback(on_epoch_end=log_widest)
""",
)

GRAPH_ONLY = Idiom(
    "graph-only",
    "eager",
    restored=False,
    automatic=False,
    summary="Sessions, placeholders and `K.gradients` need graph mode",
    explanation="""
        Sessions, placeholders, savers and `K.gradients` need a graph. See [Session code](sessions.md). At
        `keras3`, `K.function`, `K.gradients` and `K.placeholder` are [rewritten](../docs/graphs.md).
    """,
    example="""
-slopes = K.function([model.input], K.gradients(model.output, model.input))([x])
+x = tf.constant(x)
+with tf.GradientTape() as tape:
+    tape.watch(x)
+    y = model(x)
+slopes = tape.gradient(y, [x])
""",
)

FILE_WRITER = Idiom(
    "file-writer",
    "eager",
    restored=False,
    summary="`FileWriter` refuses eager mode",
    explanation="""
        `compat_callbacks.FileWriter` takes the same `Summary` protos, in any mode.
    """,
    example="""
-writer = tf.compat.v1.summary.FileWriter('logs')
+writer = compat_callbacks.FileWriter('logs')
""",
)

DIMENSION_VALUE = Idiom(
    "dimension-value",
    "eager",
    summary="Dimensions are integers, without `.value`",
    example="""
-width = x.shape[1].value
+width = x.shape[1]
""",
)

SYMBOLIC_TENSORS = Idiom(
    "symbolic-tensors",
    "eager",
    restored=False,
    automatic=False,
    summary="The functional API's tensors belong inside layers",
    explanation="""
        A loss cannot read a tensor of the model other than its two arguments, as the old VAE recipe did, nor
        a `Lambda` one that is not its input. In Keras 3, TensorFlow's functions do not take such tensors
        either: use `keras.ops`, or move the call into a layer. At `keras3`, such a loss is
        [rewritten](../docs/graphs.md), and so is the arithmetic that leads to a loss or a `K.function`.
    """,
    example="""
-code = keras.layers.Dense(2)(keras.Input((4,)))
+class Penalty(keras.layers.Layer):
+    def call(self, code):
+        self.add_loss(tf.reduce_mean(code ** 2))
+        return code
+code = Penalty()(keras.layers.Dense(2)(keras.Input((4,))))
 def loss(truth, guess):
-    return K.mean((truth - guess) ** 2) + K.mean(code ** 2)
+    return K.mean((truth - guess) ** 2)
 model.compile('sgd', loss)
""",
)
