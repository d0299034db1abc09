"""Idioms of callbacks and their logs."""

from .idiom import Idiom

TENSORBOARD_CALLBACK = Idiom(
    "tensorboard-callback",
    silent=True,
    summary="The TensorBoard callback has other arguments, tags and steps",
    explanation="""
        The stock callback ignores `write_grads`, writes no activations, counts `update_freq` in batches and
        reads its third argument as `write_graph`. Ours keeps the [v1 arguments](tensorboard.md).
    """,
    example="""
-board = keras.callbacks.TensorBoard('logs', 1, 32, write_grads=True)
+board = compat_callbacks.TensorBoard('logs', 1, 32, write_grads=True, profile_batch=0)
""",
)

NUMPY_LOG_VALUES = Idiom(
    "numpy-log-values",
    summary="Log values are Python floats, without `.item()`",
    example="""
 class Report(keras.callbacks.Callback):
     def on_epoch_end(self, epoch, logs):
-        send(logs['loss'].item())
+        send(float(logs['loss']))
""",
)

CALLBACK_VALIDATION_DATA = Idiom(
    "callback-validation-data",
    summary="Callbacks no longer get `self.validation_data`",
    explanation="""
        `fit` no longer hands callbacks the validation arrays. Where the same file gives `fit` both the
        callback and the arrays, `migrate` hands them over. Otherwise, pass them to the constructor.
    """,
    example="""
 class Score(keras.callbacks.Callback):
     def on_epoch_end(self, epoch, logs):
         print(score(self.model, self.validation_data[0]))
-model.fit(x, y, epochs=2, validation_data=(a, b), callbacks=[Score()])
+model.fit(x, y, epochs=2, validation_data=(a, b), callbacks=kept.with_validation_data([Score()], (a, b)))
""",
)

BATCH_LOGS = Idiom(
    "batch-logs",
    "eager",
    silent=True,
    summary="Batch logs have no `size`, and their loss is a running mean",
    explanation="""
        A batch's logs have no `size` or `batch`, and each metric is the mean of the epoch so far. The
        batch's own values follow from two means, which `kept.batch_values` works out. Subclasses of
        `compat_callbacks.TensorBoard` still get the old logs in `on_batch_end`.

        An epoch that a batch hook or `TerminateOnNaN` stops is now validated too, so the history, the
        checkpoints and the logs get one more set of `val_` values. Epoch hooks can tell it by
        `self.model.stop_training`.

        In eager tf-keras, `evaluate` and `predict` empty `model.history`. What `fit` returned stays whole.
    """,
    example="""
 class Losses(keras.callbacks.Callback):
+    @kept.batch_values()
     def on_batch_end(self, batch, logs):
         self.losses.append(logs['loss'])
""",
)

TENSORBOARD_V2 = Idiom(
    "tensorboard-v2",
    "keras3",
    silent=True,
    restored=False,
    summary="v2 logging counts batches and leaves activations out",
    explanation="""
        `update_freq` is divided by the batch size, and activations are asked for by name. If the batch size
        is not evident, or a [subclass](subclasses.md) uses the v1 class's own members, the v1 class stays and
        is reported. It runs on Keras 3 too.
    """,
    example="""
-board = compat_callbacks.TensorBoard('logs', histogram_freq=1, update_freq=1000)
+board = compat_callbacks.TensorBoardV2('logs', histogram_freq=1, update_freq=20, write_activations=True)
 model.fit(x, y, batch_size=50, callbacks=[board])
""",
)
