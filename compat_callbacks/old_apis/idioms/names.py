"""Idioms of Keras's names and arguments."""

from .idiom import Idiom

ARGUMENT_ORDER = Idiom(
    "argument-order",
    silent=True,
    summary="Positional arguments now reach other parameters",
    explanation="""
        Keras 2.2.4 read three integers as Keras 1 did: filters, rows, columns. Today the third is the stride.
        Other signatures gained or lost a parameter in the middle, some only in Keras 3, such as those of
        `compile` and `add_weight`. Their later arguments get keywords.
    """,
    example="""
-keras.layers.Conv2D(32, 3, 3)
-keras.utils.plot_model(model, 'model.png', True, False)
+keras.layers.Conv2D(32, (3, 3))
+keras.utils.plot_model(model, 'model.png', True, show_layer_names=False)
""",
)

STANDALONE_KERAS = Idiom(
    "standalone-keras",
    summary="`import keras` is Keras 3 today",
    explanation="""
        `keras` and `tf.keras` are Keras 3 today, which cannot train in graph mode. Keras 2 lives on as
        `tf_keras`.
    """,
    example="""
-import keras
+import tf_keras as keras
 import tensorflow as tf
+
+tf.compat.v1.disable_v2_behavior()
-model = keras.Model(input=a, output=b)
+model = keras.Model(inputs=a, outputs=b)
""",
)

KERAS_MODULE_PATHS = Idiom(
    "keras-module-paths",
    summary="Modules such as `keras.layers.core` and `keras.engine.topology` are gone",
    explanation="""
        The inner modules are gone. Their public names are one level up. The scikit-learn wrappers are in
        `compat_callbacks.kept.scikit_learn`.
    """,
    example="""
-class Gate(keras.engine.topology.Layer): ...
-labels = keras.utils.np_utils.to_categorical(y)
+class Gate(keras.layers.Layer): ...
+labels = keras.utils.to_categorical(y)
""",
)

PRIVATE_KERAS = Idiom(
    "private-keras",
    summary="`tensorflow.python.keras` is a separate, stale copy of Keras",
    explanation="""
        `tensorflow.python.keras` is a stale copy whose classes do not mix with the real ones.
    """,
    example="""
-stop = tf.python.keras.callbacks.EarlyStopping()
+stop = keras.callbacks.EarlyStopping()
""",
)

STAR_IMPORTS = Idiom(
    "star-imports",
    summary="Names that come through another module's imports",
    explanation="""
        A star import from standalone Keras also brought what that module had imported, such as `K` and `np`.
        A file that takes `tf` or a name of Keras from another of your files gets an import of its own, since
        each file's imports change with its own code.
    """,
    example="""
-from keras.layers import *
+from tf_keras.layers import *
+from tf_keras import backend as K
+import tensorflow as tf
+
+tf.compat.v1.disable_v2_behavior()
 print(K.mean(x))
""",
)

KERAS1_KEYWORDS = Idiom(
    "keras1-keywords",
    summary="Keras 1 spellings such as `nb_epoch=` and `init=` are refused",
    explanation="""
        Keras 2.2.4 still took Keras 1's keywords. It divided `samples_per_epoch` by the generator's
        `batch_size` only if the generator had one, so that keyword is left to you unless the generator is in
        sight.
    """,
    example="""
-model.add(keras.layers.Dense(output_dim=8, init='he_normal'))
-model.fit(x, y, nb_epoch=5)
+model.add(keras.layers.Dense(units=8, kernel_initializer='he_normal'))
+model.fit(x, y, epochs=5)
""",
)

RENAMED_KEYWORDS = Idiom(
    "renamed-keywords",
    summary="Keywords such as `keep_dims=` have new names",
    example="""
-total = tf.reduce_sum(x, reduction_indices=1, keep_dims=True)
-slow = keras.callbacks.ReduceLROnPlateau(epsilon=1e-3)
+total = tf.reduce_sum(x, axis=1, keepdims=True)
+slow = keras.callbacks.ReduceLROnPlateau(min_delta=1e-3)
""",
)

BACKEND_FUNCTIONS = Idiom(
    "backend-functions",
    summary="Back-end functions such as `K.set_session` and `K.image_dim_ordering` are gone",
    example="""
-if K.image_dim_ordering() == 'th':
-    session = K.get_session()
+if K.image_data_format() == 'channels_first':
+    session = tf.compat.v1.keras.backend.get_session()
""",
)

REMOVED_API = Idiom(
    "removed-api",
    automatic=False,
    summary="Some old names and keywords have no counterpart",
    explanation="""
        A name or keyword with no counterpart, such as `Highway`, `HDF5Matrix` or Keras's private helpers.
        `run` has them, so stay there until you have a replacement. `CuDNNLSTM` and `CuDNNGRU` are rewritten,
        to [kept layers](../docs/kept.md) with the same weights, which also run on a CPU.
    """,
    example="""
-keras.utils.print_summary(model)
+model.summary()
""",
)

KERAS3_DEFAULTS = Idiom(
    "keras3-defaults",
    "keras3",
    silent=True,
    restored=False,
    summary="Keras 3 changed some defaults",
    explanation="""
        Keras 2 took a monitored metric to be better when larger if its name had `acc` in it, and otherwise
        when smaller. `migrate` writes down what Keras 2 chose, even where that was not what the author meant.

        An activation that the script registers, such as its own `'swish'`, is no longer found by that name.
        `migrate` passes the function.

        A weight's `name` has lost its layer and its `:0`, so code that picks weights by name picks others.
        That is reported. `path` has the layer.

        Reported too are an optimizer's `momentum` or betas that the script changes while it trains, and named
        `loss_weights` beside a list of losses, which Keras 3 pairs in alphabetical order.
    """,
    example="""
-keras.callbacks.EarlyStopping('val_acc')
-keras.regularizers.l1_l2(l1=0.1)
+keras.callbacks.EarlyStopping('val_acc', mode='max')
+keras.regularizers.l1_l2(l1=0.1, l2=0.01)
""",
)

BACKEND_MATH = Idiom(
    "backend-math",
    "keras3",
    restored=False,
    summary="`K.mean` and its kin have left `keras.backend`",
    explanation="""
        A function goes to `keras.ops` where that computes the same. The others go to `tf.keras.backend`,
        where Keras 3 keeps the old code for TensorFlow. `K.sqrt` took 0 in place of a negative number, so it
        gets a `maximum` unless its argument evidently has no sign.
    """,
    example="""
-size, best = K.sqrt(K.mean(x)), K.argmax(x)
+size, best = keras.ops.sqrt(keras.ops.maximum(keras.ops.mean(x), 0.0)), keras.ops.argmax(x, axis=-1)
""",
)

KERAS3_NAMES = Idiom(
    "keras3-names",
    "keras3",
    restored=False,
    summary="Keras 3 moved or dropped many names",
    explanation="""
        `tf_keras` becomes `keras`. `ImageDataGenerator` and `Tokenizer` remain under `tf.keras`. Names that
        are gone, such as `LocallyConnected2D`, `K.function` or a layer's `output_shape`, are reported.
    """,
    example="""
-words = keras.preprocessing.text.Tokenizer()
+words = tf.keras.preprocessing.text.Tokenizer()
""",
)

KERAS3_ARGUMENTS = Idiom(
    "keras3-arguments",
    "keras3",
    restored=False,
    summary="Keras 3 renamed or dropped many arguments",
    explanation="""
        A slash in a name is reported, and `period=` needs `kept.ModelCheckpoint`. A first layer's
        `batch_input_shape=` or `batch_size=` becomes an `Input`, and `weights=` becomes `set_weights`.
    """,
    example="""
-keras.layers.LeakyReLU(alpha=0.2)
+keras.layers.LeakyReLU(negative_slope=0.2)
 model = keras.Model(x, [first, second])
-model.compile('sgd', 'mse', metrics=['acc'])
+model.compile('sgd', 'mse', metrics=[['acc']] * 2, jit_compile=False)
""",
)
