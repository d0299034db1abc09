"""Changes that no name or signature shows. `run` has the old behaviour, and does not mention it."""

from .idiom import Idiom

CROSSENTROPY = Idiom(
    "crossentropy-on-probabilities",
    silent=True,
    summary="Crossentropy looks behind the last activation for its logits",
    explanation="""
        Standalone Keras clipped the probabilities, which caps a confident mistake's loss at 16 and stops its
        gradient. Today's uses the logits, even those of the wrong activation: `binary_crossentropy` after a
        softmax is another loss altogether. tf.keras 1.15 used only those of the matching activation, so its
        scripts change only where the two do not match.
    """,
    example="""
-model.compile('sgd', 'binary_crossentropy')
+model.compile('sgd', kept.binary_crossentropy)
""",
)

MASKED_STEPS = Idiom(
    "masked-steps",
    silent=True,
    summary="Layers and losses treat masked steps differently",
    explanation="""
        Standalone Keras's `Bidirectional` repeated its last output at a masked step, and now gives zeros.
        `Softmax` ignored masks. tf.keras 1.15 and Keras 2.3 counted masked steps as 0 in the loss's mean, and
        today's leaves them out, as Keras 2.2.4 did: there `migrate` writes `kept.MeanOfAllSteps(loss)`.

        In Keras 3.16 a mask ends at a recurrent layer or a wrapper, and merging layers combine masks in
        another way. In a program with masks, these become their namesakes in `kept`, and `kept.Merge`.
    """,
    example="""
 masked = keras.layers.Masking()(x)
-both = keras.layers.Bidirectional(keras.layers.SimpleRNN(8, return_sequences=True))(masked)
+both = kept.Bidirectional(keras.layers.SimpleRNN(8, return_sequences=True))(masked)
""",
)

BILINEAR_RESIZING = Idiom(
    "bilinear-resizing",
    silent=True,
    restored=False,
    summary="Bilinear upsampling samples half a pixel further on",
    example="""
-keras.layers.UpSampling2D(interpolation='bilinear')
+kept.UpSampling2D(interpolation='bilinear')
""",
)

SHARED_INITIALIZER = Idiom(
    "shared-initializer",
    silent=True,
    restored=False,
    summary="One initializer gives every weight the same numbers",
    explanation="""
        An initializer without a seed drew new numbers at each use. Now it draws a seed once, so layers of one
        shape start as copies. Each layer makes its own initializer from a description.
    """,
    example="""
-normal = keras.initializers.RandomNormal(stddev=0.02)
+normal = keras.initializers.serialize(keras.initializers.RandomNormal(stddev=0.02))
 pair = Dense(8, kernel_initializer=normal), Dense(8, kernel_initializer=normal)
""",
)

EDITED_LAYERS = Idiom(
    "edited-layers",
    silent=True,
    restored=False,
    summary="A model's `layers` is a copy",
    explanation="""
        `model.layers.pop()` shortened standalone Keras's own list, and now changes nothing. Where the model
        is only indexed afterwards, `migrate` corrects the indices. Other edits of the list, and assignments
        to a built model's `outputs` or to a layer's `name` or `activation`, are reported: make a new `Model`.
        So is `optimizer.lr = rate`, which standalone Keras ignored after its first step: delete it to train
        as before.

        A model's `trainable = True` now reaches its frozen layers, which Keras 2.2.4's did not. In Keras 3 a
        trainable layer also trains inside a frozen model. Both are reported: set each layer's flag. So is
        `K.set_learning_phase`, as it no longer fixes what a layer does.
    """,
    example="""
-base.layers.pop()
-features = base.layers[-1].output
+features = base.layers[-2].output
""",
)

OWN_LAYERS = Idiom(
    "own-layers",
    silent=True,
    restored=False,
    automatic=False,
    summary="Layers keep track of their weights differently",
    explanation="""
        `trainable_weights` can no longer be assigned. A layer that holds another now trains and saves that
        one's weights too, which Keras 2.2.4 did not. Keras 3 ignores any variable that `add_weight` did not
        make. `+=` on a name that holds a weight is rewritten.

        `add_update` ignores a pair of a weight and its new value. In eager mode an update runs as soon as it
        is computed, and so outside training too. Both are reported.
    """,
    example="""
 class Gate(keras.layers.Layer):
     def build(self, shape):
-        self.logits = K.variable(np.zeros(3))
-        self.trainable_weights = [self.logits]
+        self.logits = self.add_weight(name='logits', shape=(3,), initializer='zeros')
""",
)

VARIABLES_IN_CALL = Idiom(
    "variables-in-call",
    "eager",
    restored=False,
    summary="`call`, `Lambda` and losses cannot make variables",
    explanation="""
        They ran once in graph mode, and `K.zeros` or `K.variable` made a variable that nothing trained. These
        become tensors. Random variables and layers with weights are reported: make them in `build`.
    """,
    example="""
-shifted = keras.layers.Lambda(lambda x: x + K.ones((2,)))
+shifted = keras.layers.Lambda(lambda x: x + tf.ones((2,)))
""",
)

LATE_BINDING = Idiom(
    "late-binding",
    "eager",
    silent=True,
    restored=False,
    summary="A `Lambda` sees the last value of a loop's variable",
    explanation="""
        Graph mode ran the function once, when the layer was called. Eager mode runs it again later, when the
        loop is over, so that every layer takes the same slice. The same holds for a loss or a metric. A
        default keeps the value. A function that is defined elsewhere is reported, and so is a number that it
        draws from NumPy.
    """,
    example="""
-columns = [keras.layers.Lambda(lambda x: x[:, i])(table) for i in range(4)]
+columns = [keras.layers.Lambda(lambda x, i=i: x[:, i])(table) for i in range(4)]
""",
)

BACKEND_SWITCH = Idiom(
    "backend-switch",
    silent=True,
    restored=False,
    summary="`K.switch` picks columns where it picked rows",
    example="""
-errors = K.switch(is_known, errors, zeros)
+errors = kept.switch(is_known, errors, zeros)
""",
)

GENERATOR_STEPS = Idiom(
    "generator-steps",
    silent=True,
    restored=False,
    summary="A flow no longer goes on across epochs",
    explanation="""
        `fit_generator` drew `steps_per_epoch` batches from an endless stream. Eager tf-keras starts a
        `Sequence` anew in each epoch, and stops training if it is too short. Keras 3 spends every other epoch
        on the rest, so that `samples // batch_size` steps train 10, 1, 10, 1 batches. At `eager` the data
        becomes `kept.endless(flow)`. Standalone Keras's validation went on in the same way. At `keras3`
        `class_weight=` moves into `kept.endless`, since `fit` refuses it with a generator.

        Keras 3 also calls a `Sequence`'s `on_epoch_end` before the first epoch, and with `workers=0` the old
        Keras never did. One that counts epochs or moves on to other data is reported.
    """,
    example="""
-model.fit_generator(train, validation_data=flow, validation_steps=5)
+kept.weigh_batches(model).fit_generator(train, validation_data=kept.in_turns(flow, 5), validation_steps=5)
""",
)

SAMPLE_WEIGHTS = Idiom(
    "sample-weights",
    silent=True,
    restored=False,
    summary="Weights of 0 count in the mean, and `class_weight` must be a dictionary",
    explanation="""
        A `class_weight` that was an array or `'auto'` had no effect, so `migrate` removes it. To have it take
        effect, pass `dict(enumerate(weights))`.

        Keras 2.2.4 divided the loss by the share of samples or steps whose weight is not 0. That is reported,
        unless `--prove` sees no 0: divide the weights by that share.
    """,
    example="""
-model.fit_generator(batches, class_weight='auto')
+model.fit_generator(batches)
""",
)

METRIC_MEANS = Idiom(
    "metric-means",
    silent=True,
    restored=False,
    summary="Metrics are averaged differently",
    explanation="""
        Keras 2.2.4 weighted a metric's one number for a batch by the batch's size. Its `weighted_metrics`
        were divided by the number of samples, and not by the sum of their weights, which is reported.

        It weighted the loss over a generator's validation batches in the same way, and only tf-keras's graph
        mode does not. So `compat` calls `kept.weigh_batches(model)`, and `eager` takes it out.
        tf.keras 1.15 counted a short batch of a generator or a dataset as a full one. That is reported at
        `eager`: the training is the same, and the new figure is the better one.

        Training and evaluation now share their running means, so an `evaluate` in a batch hook changes what
        the epoch logs. That is reported.
    """,
    example="""
 def worst(truth, guess):
     return K.max(truth - guess)
-model.compile('sgd', 'mse', metrics=[worst])
+model.compile('sgd', 'mse', metrics=[kept.weighted_by_batch(worst)])
""",
)

FLAT_TARGETS = Idiom(
    "flat-targets",
    "eager",
    silent=True,
    restored=False,
    summary="Your own losses and metrics get their targets as they are",
    explanation="""
        Graph mode made floats of all targets, and took a plain list of samples. Keras 2 also made a column of
        targets of shape (n,). In Keras 3, `truth - guess` then has the shape (n, n).
    """,
    example="""
-model.compile('sgd', lambda truth, guess: abs(truth - guess))
+model.compile('sgd', kept.column_targets(lambda truth, guess: abs(truth - guess)))
""",
)

RESULT_ORDER = Idiom(
    "result-order",
    "keras3",
    silent=True,
    restored=False,
    summary="`evaluate` lists the metrics of several outputs in another order",
    explanation="""
        So do `train_on_batch` and `test_on_batch`. `return_dict=True` gives them by name.
        Outputs that come from one layer or model share a name, and so a logged loss: end each with a
        named `Identity` layer.
    """,
    example="""
 model.compile('sgd', ['mse', 'mse'], metrics=[['mae'], ['mae']], jit_compile=False)
+kept.list_by_output(model)  # Keras 3 would sort the metrics by name
 price_error = model.evaluate(x, y)[3]
""",
)

SMALL_CALLS = Idiom(
    "small-calls",
    "eager",
    silent=True,
    restored=False,
    summary="`predict` and `fit` are slow on single rows",
    explanation="""
        Each call now builds an input pipeline, so a loop that predicts and fits one row at a time, as DQN
        scripts do, takes [many times as long](../docs/migrate.md#speed). Such calls in loops go to parts that
        skip the pipeline, and so does a long `fit` of arrays that `--prove` has seen. Others are reported.
        Outside loops, `predict` gets `verbose=0`, which was its default.
    """,
    example="""
 model = keras.Sequential()
 for state in states:
-    model.fit(state, model.predict(state) + reward, verbose=0)
+    kept.fit(model, state, kept.predict(model, state) + reward, verbose=0)
""",
)

EARLY_STOPPING = Idiom(
    "early-stopping",
    silent=True,
    restored=False,
    summary="`EarlyStopping` restores the best weights even if it does not stop",
    explanation="""
        It also counts patience from a `baseline` differently, and now maximizes a name that ends in `auc`.
    """,
    example="""
-keras.callbacks.EarlyStopping(patience=5, restore_best_weights=True)
+kept.EarlyStopping(patience=5, restore_best_weights=True)
""",
)

SAVE_FREQUENCY = Idiom(
    "save-frequency",
    silent=True,
    summary="`ModelCheckpoint`'s `save_freq` counts batches, not samples",
    explanation="""
        It is divided by the batch size, if that is evident or `--prove` sees it. A short last batch now
        counts as a full one, which can move a checkpoint by a batch in each epoch.
    """,
    example="""
-saver = tf.keras.callbacks.ModelCheckpoint('last.h5', save_freq=640)
+saver = keras.callbacks.ModelCheckpoint('last.h5', save_freq=10)
 model.fit(x, y, batch_size=64, callbacks=[saver])
""",
)

HOOK_PARAMETERS = Idiom(
    "hook-parameters",
    restored=False,
    summary="A batch hook's second parameter must be called `logs`",
    example="""
-keras.callbacks.LambdaCallback(on_batch_end=lambda batch, values: print(values))
+keras.callbacks.LambdaCallback(on_batch_end=lambda batch, logs: print(logs))
""",
)

THREADS = Idiom(
    "threads",
    restored=False,
    automatic=False,
    summary="Each thread has a session of its own",
    explanation="""
        Keras 2.2.4 had one session for all threads. In tf-keras's graph mode another thread finds no weights,
        unless it calls `set_session`. Eager mode needs none of this, so at `eager` `migrate` removes
        `_make_predict_function()` and the default graph that a script hands to its threads.
    """,
    example="""
-model._make_predict_function()
 threading.Thread(target=serve).start()
""",
)

KERAS_INTERNALS = Idiom(
    "keras-internals",
    restored=False,
    automatic=False,
    summary="The script reaches into Keras's insides",
    explanation="""
        An optimizer built on `get_updates`, a private module or a member such as `metrics_tensors` exists in
        the old Keras only. At `compat`, `migrate` therefore leaves such a program as it is, and starts it
        with [`compat_callbacks.enable()`](../docs/migrate.md#programs-that-stay-behind). The later steps
        rewrite all else, and leave these lines to you.
    """,
    example="""
-model.metrics_names.append('level')
-model.metrics_tensors.append(level)
+model.add_metric(level, name='level')
""",
)
