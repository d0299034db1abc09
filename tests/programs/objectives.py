"""Every loss, metric and optimizer."""

from .source import REGRESSION, body

_DENSE, _LABELS, _BITS = "np.eye(3)[[0, 2, 1, 1, 0]]", "np.array([0, 2, 1, 1, 0])", "1.0 * (wave(5, 3) > 0)"
_FUNCTIONS = (
    *("mean_squared_error", "mean_absolute_error", "mean_absolute_percentage_error"),
    *("mean_squared_logarithmic_error", "squared_hinge", "hinge", "categorical_hinge", "logcosh"),
    *("kullback_leibler_divergence", "poisson", "cosine_proximity"),
)
_LOSS_CLASSES = (
    "BinaryCrossentropy(label_smoothing=0.2)",
    "CategoricalCrossentropy(from_logits=True, label_smoothing=0.1)",
    "CosineSimilarity()",
    "Huber(0.3)",
    "MeanSquaredError(reduction='sum')",
)
# What ends the model. Whether a crossentropy finds the logits shows when the outputs saturate.
_HEADS = {
    "softmax": "layers.Dense(3, activation='softmax')",
    "sigmoid": "layers.Dense(3, activation='sigmoid')",
    "softmax_layer": "layers.Dense(3), layers.Softmax()",
    "reshaped_sigmoid": "layers.Dense(3), layers.Activation('sigmoid'), layers.Reshape((3,))",
    "softmax_and_dropout": "layers.Dense(3, activation='softmax'), layers.Dropout(0.0)",
    "tf_sigmoid": "layers.Dense(3, activation=tf.nn.sigmoid)",
    "softplus": "layers.Dense(3, activation='softplus')",
}
_CROSSENTROPIES = {"binary": _BITS, "categorical": _DENSE, "sparse_categorical": _LABELS}

# Subject: the loss, the targets and the metrics.
_METRICS = {
    **{
        f"accuracy-{loss}": (f"{loss}_crossentropy", targets, "'accuracy', 'crossentropy'")
        for loss, targets in _CROSSENTROPIES.items()
    },
    "accuracy-mse": ("mse", _DENSE, "'acc'"),
    "short_names": ("mse", _DENSE, "'mae', 'mape', 'mse', 'msle'"),
    "functions": ("mse", _DENSE, "'hinge', 'squared_hinge', 'poisson', 'logcosh', 'binary_crossentropy'"),
    "accuracies": ("mse", _DENSE, "'binary_accuracy', 'categorical_accuracy', 'top_k_categorical_accuracy'"),
    "sparse": (
        "sparse_categorical_crossentropy",
        _LABELS,
        "'sparse_categorical_accuracy', 'sparse_top_k_categorical_accuracy'",
    ),
}
_METRIC_CLASSES = {
    "counts": "TruePositives() TrueNegatives() FalsePositives() FalseNegatives()",
    "rates": "Precision(0.3) Recall(top_k=1) AUC(20) AUC(20,'PR')",
    "thresholds": "SensitivityAtSpecificity(0.5,20) SpecificityAtSensitivity(0.5,20)",
    "errors": "MeanAbsoluteError() MeanAbsolutePercentageError() MeanSquaredError() RootMeanSquaredError()"
    " MeanSquaredLogarithmicError() LogCoshError()",
    "classes": "Accuracy() BinaryAccuracy() CategoricalAccuracy() TopKCategoricalAccuracy(2) MeanIoU(2)",
    "likelihoods": "BinaryCrossentropy() CategoricalCrossentropy() KLDivergence() Poisson()",
    "margins": "Hinge() SquaredHinge() CategoricalHinge() CosineSimilarity()",
}
_NAMED_OPTIMIZERS = ("sgd", "rmsprop", "adagrad", "adadelta", "adam", "adamax", "nadam", "ftrl")
_OPTIMIZERS = {
    **{name: repr(name) for name in _NAMED_OPTIMIZERS},
    "SGD-nesterov": "keras.optimizers.SGD(lr=0.1, momentum=0.9, decay=0.5, nesterov=True)",
    "SGD-clipnorm": "keras.optimizers.SGD(0.1, clipnorm=0.1)",
    "SGD-clipvalue": "keras.optimizers.SGD(0.1, clipvalue=0.05)",
    "SGD-schedule": "keras.optimizers.SGD(keras.optimizers.schedules.ExponentialDecay(0.1, 2, 0.5))",
    "RMSprop-decay": "keras.optimizers.RMSprop(lr=0.01, rho=0.8, epsilon=0.01, decay=0.5)",
    "RMSprop-centered": "keras.optimizers.RMSprop(0.01, momentum=0.5, centered=True, epsilon=0.01)",
    "Adagrad-epsilon": "keras.optimizers.Adagrad(lr=0.1, epsilon=0.1)",
    "Adam-amsgrad": "keras.optimizers.Adam(0.01, 0.5, 0.6, epsilon=0.01, decay=0.1, amsgrad=True)",
    "Nadam-schedule_decay": "keras.optimizers.Nadam(lr=0.01, schedule_decay=0.1)",
    "tf_train": "tf.train.MomentumOptimizer(0.1, 0.9)",
}


def _classifier(head, targets, scale=1):
    return f"""
        x, y = {scale} * wave(5, 4), {targets}
        model = keras.Sequential([layers.InputLayer((4,)), {_HEADS[head]}])
        before = fix(model)
    """


def _trained(loss):
    return f"""
        model.compile(keras.optimizers.SGD(0.1), {loss})
        result = [model.train_on_batch(x, y), moved(model, before)]
    """


def _measured(loss, metrics, keyword="metrics", more=""):
    return f"""
        model.compile('sgd', {loss!r}, {keyword}=[{metrics}])
        values = model.evaluate(x, y, batch_size=3, verbose=0{more})
        result = [values, model.metrics_names]
    """


def bodies():
    for name in _FUNCTIONS:
        yield f"loss.{name}", body(_classifier("softmax", _DENSE), _trained(repr(name)))
    for call in _LOSS_CLASSES:
        subject = call.partition("(")[0]
        yield f"loss.{subject}", body(_classifier("sigmoid", _DENSE), _trained(f"keras.losses.{call}"))
    for kind, targets in _CROSSENTROPIES.items():
        for head in _HEADS:
            if kind != "sparse_categorical" or head in ("softmax", "sigmoid", "softplus"):
                start = _classifier(head, targets, 1 if head == "softplus" else 40)
                yield f"loss.{kind}_crossentropy-{head}", body(start, _trained(f"'{kind}_crossentropy'"))
    sequences = """
        x, y = 60 * wave(2, 3, 4), np.eye(3)[np.array([[0, 2, 1], [1, 0, 0]])]
        model = keras.Sequential([layers.Dense(3, activation='softmax', input_shape=(3, 4))])
        before = fix(model)
    """
    yield "loss.categorical_crossentropy-sequences", body(sequences, _trained("'categorical_crossentropy'"))
    scalar = "lambda truth, guess: K.sum(K.square(truth - guess))"
    yield "loss.own-scalar", body(REGRESSION, _trained(scalar))

    for subject, (loss, targets, metrics) in _METRICS.items():
        yield f"metric.{subject}", body(_classifier("softmax", targets), _measured(loss, metrics))
    for subject, calls in _METRIC_CLASSES.items():
        metrics = ", ".join(f"keras.metrics.{call}" for call in calls.split())
        yield f"metric.{subject}", body(_classifier("softmax", _DENSE, 3), _measured("mse", metrics))
    own = "def ratio(truth, guess):\n    return K.max(guess) / K.sum(truth)"
    yield "metric.own", body(own, _classifier("softmax", _DENSE), _measured("mse", "ratio"))
    weighted = _measured("mse", "'accuracy', 'mae'", "weighted_metrics", ", sample_weight=np.arange(5.0)")
    yield "metric.weighted", body(_classifier("softmax", _DENSE), weighted)
    masked = """
        x, y = np.array([[1, 2, 0], [3, 0, 0], [1, 1, 2], [2, 0, 0]]), 1.0 * (wave(4, 3, 2) > 0)
        model = keras.Sequential([layers.Embedding(4, 2, mask_zero=True, input_length=3)])
        fix(model)
    """
    yield "metric.masked", body(masked, _measured("mse", "'mae', 'binary_accuracy'"))

    steps = "losses = [model.train_on_batch(x[n:n + 3], y[n:n + 3]) for n in range(4)]\n"
    steps += "result = [losses, moved(model, before)]"
    for subject, optimizer in _OPTIMIZERS.items():
        yield f"optimizer.{subject}", body(REGRESSION, f"model.compile({optimizer}, 'mse')", steps)
    embedded = """
        x, y = np.array([[0], [1], [1], [2], [3], [4]]), wave(6, 1, 2)
        model = keras.Sequential([layers.Embedding(5, 2, input_length=1)])
        before = fix(model)
    """
    for subject in ("adam", "rmsprop", "adadelta", "SGD-nesterov"):
        compiled = f"model.compile({_OPTIMIZERS[subject]}, 'mse')"
        yield f"optimizer.{subject}-embedding", body(embedded, compiled, steps)
