"""Idioms of optimizers."""

from .idiom import Idiom

OPTIMIZER_DEFAULTS = Idiom(
    "optimizer-defaults",
    silent=True,
    summary="Default learning rates and other optimizer defaults changed",
    explanation="""
        Standalone Keras had these default rates, which are all 0.001 now: Adadelta 1.0, Adagrad 0.01, Adamax
        and Nadam 0.002. Adagrad's sums began at 0. tf.keras 1.15 already had today's values.
    """,
    example="""
-model.compile('adadelta', 'mse')
+model.compile(keras.optimizers.legacy.Adadelta(learning_rate=1.0), 'mse')
""",
)

OPTIMIZER_ARGUMENT_ORDER = Idiom(
    "optimizer-argument-order",
    silent=True,
    summary="Optimizers take their positional arguments in another order",
    explanation="""
        SGD's third argument is now `nesterov`, and RMSprop's is `momentum`.
    """,
    example="""
-optimizer = keras.optimizers.SGD(0.1, 0.9, 1e-4)
+optimizer = keras.optimizers.legacy.SGD(0.1, momentum=0.9, decay=1e-4)
""",
)

GRADIENT_CLIPPING = Idiom(
    "gradient-clipping",
    silent=True,
    summary="`clipnorm` clips each gradient, not their joint norm",
    explanation="""
        In standalone Keras, `clipnorm` limited the norm of all gradients together. Now it limits each by
        itself. A limit of 0 meant none, and the norm was limited before the values.
    """,
    example="""
-optimizer = keras.optimizers.Adam(clipnorm=1.0)
+optimizer = keras.optimizers.legacy.Adam(global_clipnorm=1.0)
""",
)

EMBEDDING_GRADIENTS = Idiom(
    "embedding-gradients",
    silent=True,
    summary="Optimizers treat an `Embedding`'s gradient as sparse",
    explanation="""
        Standalone Keras updated every row of an embedding at each step. tf-keras's momentum SGD, Adadelta,
        Adamax and Nadam update only the rows in the batch. Keras 3's adaptive optimizers square the gradients
        of a repeated index before they add them, so `migrate` makes this change at `keras3` for those. A
        regularizer of weight 0 makes the gradient dense, on which all versions agree. It costs time with a
        large vocabulary: drop it if you do not need the old curve.
    """,
    example="""
-words = keras.layers.Embedding(1000, 8)
+words = keras.layers.Embedding(1000, 8, embeddings_regularizer=keras.regularizers.l2(0.0))
""",
)

LEGACY_OPTIMIZERS = Idiom(
    "legacy-optimizers",
    summary="The old optimizers are in `optimizers.legacy`",
    explanation="""
        tf-keras has new optimizers under the old names. They do not train in graph mode, and refuse `decay=`.
        The script keeps the old ones until `keras3`.
    """,
    example="""
-optimizer = keras.optimizers.Adam()
+optimizer = keras.optimizers.legacy.Adam()
""",
)

OPTIMIZER_NAMES = Idiom(
    "optimizer-names",
    summary="Lower-case optimizers such as `optimizers.adam` are gone",
    example="""
-optimizer = keras.optimizers.sgd()
+optimizer = keras.optimizers.legacy.SGD()
""",
)

OPTIMIZER_LR = Idiom(
    "optimizer-lr",
    "eager",
    silent=True,
    summary="Optimizers ignore `lr=` and refuse `decay=`",
    explanation="""
        The legacy optimizers still take `lr=`. tf-keras's new ones ignore it and train at their default rate,
        and those of Keras 3 refuse it.
    """,
    example="""
-optimizer = keras.optimizers.legacy.SGD(lr=0.5)
+optimizer = keras.optimizers.legacy.SGD(learning_rate=0.5)
""",
)

OPTIMIZER_FORMULAS = Idiom(
    "optimizer-formulas",
    "eager",
    silent=True,
    restored=False,
    summary="RMSprop, Adagrad and Nadam take other steps",
    explanation="""
        The newer RMSprop and Adagrad add epsilon under the square root, which all but freezes weights whose
        gradients are below 1e-4. In eager mode a string gives the newer class, so it is spelled out.

        Keras 3 has no legacy classes, and its Nadam warms its momentum up 250 times faster. There `migrate`
        writes `kept.RMSprop`, `kept.Adagrad` and `kept.Nadam`.
    """,
    example="""
-model.compile('rmsprop', 'mse')
+model.compile(keras.optimizers.legacy.RMSprop(), 'mse')
""",
)

TF_TRAIN_OPTIMIZER = Idiom(
    "tf-train-optimizer",
    "eager",
    summary="`compile` no longer takes a `tf.train` optimizer",
    explanation="""
        Gradient descent, momentum, Adam, Adagrad and Adadelta have Keras equals. The others, and rates that
        are tensors, are reported.
    """,
    example="""
-model.compile(tf.compat.v1.train.AdamOptimizer(0.01), 'mse')
+model.compile(keras.optimizers.legacy.Adam(0.01, epsilon=1e-08), 'mse')
""",
)

OPTIMIZER_DECAY = Idiom(
    "optimizer-decay",
    "keras3",
    silent=True,
    restored=False,
    summary="Keras 3 ignores `decay=`",
    explanation="""
        Keras 3 warns of `decay=` and ignores it. A schedule gives the same rates, but then nothing can set
        the rate. A script that does, as with `ReduceLROnPlateau`, gets the optimizer from `kept`.
    """,
    example="""
-keras.optimizers.legacy.SGD(0.1, decay=1e-4)
+keras.optimizers.SGD(keras.optimizers.schedules.InverseTimeDecay(0.1, 1, 1e-4))
""",
)

SHARED_OPTIMIZER = Idiom(
    "shared-optimizer",
    silent=True,
    restored=False,
    summary="An optimizer serves one `compile` only",
    explanation="""
        Standalone Keras started an optimizer's moments at 0 for each `compile`, and now they last. A Keras 3
        optimizer also knows one set of weights only, so it refuses a second model, and layers that were
        frozen at its first step. `kept.twin_of` gives a `compile` an optimizer of its own, which still shares
        the rate and the count of steps.
    """,
    example="""
-adam = keras.optimizers.Adam(2e-4)
+adam = keras.optimizers.legacy.Adam(2e-4)
 model.compile(adam, 'mse')
 model.fit(x, y)
-model.compile(adam, 'mae')
+model.compile(kept.twin_of(adam), 'mae')
""",
)
