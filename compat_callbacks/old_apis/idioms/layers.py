"""Idioms of layers."""

from .idiom import Idiom

RNN_DEFAULTS = Idiom(
    "rnn-defaults",
    silent=True,
    summary="`LSTM` and `GRU` have other default gates",
    explanation="""
        The gates of `LSTM` and `GRU` were `hard_sigmoid`, and `GRU` reset before its product. With today's
        defaults, old LSTM weights load and predict something else. `tf_keras` has the new defaults in graph
        mode too. With `dropout=`, each gate had a mask of its own, which `implementation=1` keeps.
    """,
    example="""
-memory = keras.layers.GRU(8)
+memory = keras.layers.GRU(8, recurrent_activation='hard_sigmoid', reset_after=False)
""",
)

LAYER_DEFAULTS = Idiom(
    "layer-defaults",
    silent=True,
    summary="Defaults of layers and initializers changed",
    explanation="""
        A few other defaults changed.
    """,
    example="""
-loss = tf.keras.losses.LogCosh()
+loss = keras.losses.LogCosh(name='logcosh')
""",
)

NUMPY_SEEDING = Idiom(
    "numpy-seeding",
    silent=True,
    summary="Initializers and Dropout no longer draw their seeds from NumPy",
    explanation="""
        Initializers took their seeds from NumPy in standalone Keras, and from the graph's seed in tf.keras.
        Now they take them from Python's `random`. The added line makes runs repeatable again, but with other
        first weights than before. NumPy's later numbers shift too, as Keras no longer draws any. `ab` allows
        for both.
    """,
    example="""
 np.random.seed(7)
+random.seed(7)  # Keras seeds its initializers from this
""",
)

LAYER_NUMBERING = Idiom(
    "layer-numbering",
    silent=True,
    automatic=False,
    summary="The first layer is `dense`, not `dense_1`",
    explanation="""
        Standalone Keras began at `dense_1`. Now the first is `dense`, and `dense_1` is the second. Name the
        layer. A model loaded from a file keeps its names, and needs no change.
    """,
    example="""
-model.add(keras.layers.Dense(8))
-hidden = model.get_layer('dense_1')
+model.add(keras.layers.Dense(8, name='hidden'))
+hidden = model.get_layer('hidden')
""",
)

BATCH_NORM_AVERAGES = Idiom(
    "batch-norm-averages",
    silent=True,
    summary="`BatchNormalization` no longer corrects its moving averages for their start",
    explanation="""
        Keras 2.2.4 corrected the moving mean and variance for their start, so they were right after one
        batch. Now they creep from 0 and 1, and take about `5 / (1 - momentum)` batches to get there. Training
        is the same, unless it feeds on `predict`, as a GAN's does. Validation and predictions differ until
        then. No argument restores the correction.
    """,
    example="""
-keras.layers.BatchNormalization()
+kept.BatchNormalization()
""",
)

FUSED_EPSILON = Idiom(
    "fused-epsilon",
    silent=True,
    summary="Batch normalization of images no longer raises a small `epsilon`",
    explanation="""
        Before TensorFlow 2.12, the fused op that normalized images raised `epsilon` to at least 1.001e-5.
        Now it takes what it is given. That shows wherever a channel's variance is small too.
    """,
    example="""
-tf.nn.fused_batch_norm(x, scale, offset, epsilon=1e-8)
+tf.compat.v1.nn.fused_batch_norm(x, scale, offset, epsilon=1.001e-05)
""",
)

FROZEN_BATCH_NORM = Idiom(
    "frozen-batch-norm",
    silent=True,
    automatic=False,
    summary="A frozen `BatchNormalization` runs in inference mode",
    explanation="""
        A frozen `BatchNormalization` still used each batch's statistics in training. Now it uses its moving
        ones. The script's own layers become `kept.BatchNormalization`. Those of an application or a saved
        model are reported, so the loss of a fine-tuned ResNet and most like it changes. That is what freezing
        was meant to do, so accept it if you can. For the old training curve, leave those layers out of the
        freeze. They then learn their scale and offset too, so the curve is near the old one and not the same.
    """,
    example="""
 base = keras.applications.ResNet50()
 for layer in base.layers:
-    layer.trainable = False
+    layer.trainable = isinstance(layer, keras.layers.BatchNormalization)
""",
)

BATCH_DOT = Idiom(
    "batch-dot",
    silent=True,
    summary="`K.batch_dot` gives another shape above rank 2",
    explanation="""
        Above rank 2, the old `K.batch_dot` was a `matmul` over all leading axes. Now only the first axis
        is shared, so a result of shape (2, 10, 16) can become (2, 10, 10, 16). Two tensors of rank 3 are not
        affected.
    """,
    example="""
-votes = K.batch_dot(queries, keys, axes=[3, 3])
+votes = kept.batch_dot(queries, keys, axes=[3, 3])
""",
)

HARD_SIGMOID = Idiom(
    "hard-sigmoid",
    "keras3",
    silent=True,
    restored=False,
    summary="`hard_sigmoid` has another slope",
    example="""
-keras.layers.LSTM(8, recurrent_activation='hard_sigmoid')
+keras.layers.LSTM(8, recurrent_activation=kept.hard_sigmoid)
""",
)

AUTOMATIC_CUDNN = Idiom(
    "automatic-cudnn",
    "keras3",
    silent=False,
    restored=False,
    automatic=True,
    summary="On a GPU, Keras 3's `LSTM` and `GRU` use cuDNN even with a mask",
    explanation="""
        cuDNN takes only sequences that are padded at the end, and `pad_sequences` pads in front. Keras 2 fell
        back on its own loop, and Keras 3 stops. Our layers save `use_cudnn` with the model, which Keras's do
        not. If all your padding is at the end, you can take the keyword out for speed.
    """,
    example="""
 padded = keras.layers.Masking()
-memory = keras.layers.LSTM(8)
+memory = kept.LSTM(8, use_cudnn=False)
""",
)
