"""Idioms of losses, metrics, data and a model's methods."""

from .idiom import Idiom

METRIC_NAMES = Idiom(
    "metric-names",
    silent=True,
    summary="`acc` became `accuracy`, and `mean_absolute_error` became `mae`",
    explanation="""
        `'accuracy'` was logged as `acc`, and `'mae'` as `mean_absolute_error`. Now a metric is logged as it
        is spelled, and a checkpoint that monitors `val_acc` is never saved. `migrate` changes the spelling,
        which keeps every monitor, file name and CSV column right, in other files too.

        With `binary_crossentropy` and several output units, `acc` was binary accuracy, and in eager mode it
        is categorical. Unless the output evidently has one unit, `migrate` writes
        `BinaryAccuracy(name='acc')`. Standalone Keras rounded a single output, and today's cuts it at 0.5.
        Where that output can leave the range from 0 to 1, `migrate` writes `kept.rounded_accuracy`.
    """,
    example="""
-model.compile('sgd', 'mse', metrics=['accuracy', 'mae'])
+model.compile('sgd', 'mse', metrics=['acc', 'mean_absolute_error'])
""",
)

LOSS_SCALING = Idiom(
    "loss-scaling",
    silent=True,
    summary="Activity penalties are scaled differently",
    explanation="""
        Standalone Keras summed an activity penalty over the batch, and today's averages it.
        Keras 3 leaves the penalties of frozen weights out of the logged loss.
    """,
    example="""
-keras.layers.Dense(8, activity_regularizer=keras.regularizers.l1(1e-5))
+keras.layers.Dense(8, activity_regularizer=kept.SummedOverBatch(keras.regularizers.l1(1e-5)))
""",
)

PREDICT_CLASSES = Idiom(
    "predict-classes",
    summary="`predict_classes` and `predict_proba` are gone",
    explanation="""
        `predict_proba` becomes `predict`. The rule for classes depends on the output's width, so it gets a
        function.
    """,
    example="""
+def predict_classes(model, x, batch_size=32, verbose=0):
+    scores = model.predict(x, batch_size=batch_size, verbose=verbose)
+    return scores.argmax(axis=-1) if scores.shape[-1] > 1 else (scores > 0.5).astype('int32')
+
-classes = model.predict_classes(x)
+classes = predict_classes(model, x)
""",
)

MULTI_GPU_MODEL = Idiom(
    "multi-gpu-model",
    automatic=False,
    summary="`multi_gpu_model` is gone",
    explanation="""
        `migrate` drops an import that is not used. Where it is, use a strategy, from the `eager` step on.
    """,
    example="""
-model = keras.utils.multi_gpu_model(build(), gpus=2)
-model.compile('sgd', 'mse')
+with tf.distribute.MirroredStrategy().scope():
+    model = build()
+    model.compile('sgd', 'mse')
""",
)

TRAINABLE_AFTER_COMPILE = Idiom(
    "trainable-after-compile",
    silent=True,
    restored=False,
    summary="`compile` no longer fixes which weights a model trains",
    explanation="""
        Keras 2 trained the weights that were trainable when `compile` was called. Keras 3 looks when it first
        trains, so the usual GAN's discriminator learns nothing. `kept.train_as_compiled` fixes them again.
        Standalone Keras did look at the first step to decide which moving averages to move, so those of such
        a discriminator never moved. A model with a `BatchNormalization` therefore gets the call at `compat`.
    """,
    example="""
-judge = keras.Sequential([keras.layers.BatchNormalization(input_shape=(2,))])
+judge = keras.Sequential([kept.BatchNormalization(input_shape=(2,))])
 judge.compile('adam', 'mse')
+kept.train_as_compiled(judge, averages_by_later_flags=True)  # whatever `trainable` is set to later
 judge.trainable = False
 judge.train_on_batch(points, labels)
""",
)

FIT_GENERATOR = Idiom(
    "fit-generator",
    "keras3",
    summary="`fit_generator` and its kin are gone",
    explanation="""
        `workers` and its kin are dropped: only a `keras.utils.PyDataset` loads in parallel, and takes them
        itself.
    """,
    example="""
-model.fit_generator(batches, len(batches), epochs=5, workers=4)
+model.fit(batches, steps_per_epoch=len(batches), epochs=5)
""",
)

IMAGE_SHIFT_AXES = Idiom(
    "image-shift-axes",
    silent=True,
    summary="`ImageDataGenerator` shifts along the other axis",
    explanation="""
        `width_shift_range` moved an image sideways, and now moves it up and down. Shear, zoom and rotation
        are mirrored too.
    """,
    example="""
-keras.preprocessing.image.ImageDataGenerator(width_shift_range=0.2)
+kept.ImageDataGenerator(width_shift_range=0.2)
""",
)

REPEATED_ORDER = Idiom(
    "repeated-order",
    "keras3",
    silent=True,
    restored=False,
    automatic=True,
    summary="Keras 3.16's `fit` takes the rows of arrays in the same order in every epoch",
    explanation="""
        It shuffles them, but in one way for every epoch, every `fit` and every seed. So the model sees the
        same batches again and again. `ab` gives both sides its own orders, and says so in its headline.
        The added line changes nothing on a release that reshuffles by itself.
    """,
    example="""
+kept.reshuffle_each_epoch()
 model.fit(x, y, epochs=5)
""",
)

AUTOMATIC_XLA = Idiom(
    "automatic-xla",
    "keras3",
    silent=False,
    restored=False,
    automatic=True,
    summary="On a GPU, Keras 3 compiles a model with XLA",
    explanation="""
        XLA cannot compile every op, such as `py_func`, and it draws other random numbers. So a script that
        was proved on a CPU could stop or change on a GPU. Take the keyword out once you have tried XLA there.
        A model that only predicts needs `model.jit_compile = False`, which you add by hand.
    """,
    example="""
-model.compile('sgd', 'mse')
+model.compile('sgd', 'mse', jit_compile=False)
""",
)
