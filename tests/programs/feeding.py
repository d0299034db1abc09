"""Every way of giving a model its data."""

from .source import REGRESSION, body

_GENERATOR = """
def batches():
    while True:
        for n in (0, 4, 8):
            yield x[n:n + 4], y[n:n + 4]
"""
_SEQUENCE = """
class Batches(keras.utils.Sequence):
    def __len__(self):
        return 3

    def __getitem__(self, n):
        return x[4 * n:4 * n + 4], y[4 * n:4 * n + 4]
"""
_DATASET = "data = tf.data.Dataset.from_tensor_slices((x, y)).batch(4)"
_ARRAYS = "x, y, batch_size=4"

# Subject: what comes first, and the call of the model's that trains.
_FITS = {
    "arrays": ("", f"fit({_ARRAYS}, validation_data=(x[:5], y[5:])"),
    "lists": ("", "fit([x], [y], batch_size=4, validation_data=[x[:5], y[5:]]"),
    "integers": ("x, y = (3 * x).astype(int), y > 0", f"fit({_ARRAYS}"),
    "validation_split": ("", f"fit({_ARRAYS}, validation_split=0.25"),
    "validation_freq": ("", f"fit({_ARRAYS}, validation_split=0.3, validation_freq=2"),
    "initial_epoch": ("", f"fit({_ARRAYS}, initial_epoch=1"),
    "sample_weight": ("w = np.arange(10) % 3", f"fit({_ARRAYS}, sample_weight=w, validation_data=(x, y, w)"),
    "class_weight": ("y = np.eye(2)[np.arange(10) % 2]", f"fit({_ARRAYS}, class_weight={{0: 1.0, 1: 4.0}}"),
    "class_weight-validation_split": (
        "y = np.eye(2)[np.arange(10) % 2]",
        f"fit({_ARRAYS}, class_weight={{0: 1.0, 1: 4.0}}, validation_split=0.3",
    ),
    "class_weight-array": (
        "y = np.eye(2)[np.arange(10) % 2]",
        f"fit({_ARRAYS}, class_weight=np.array([1, 4])",
    ),
    "steps_over_arrays": ("", "fit(x, y, steps_per_epoch=2"),
    "data_frames": ("import pandas as pd", "fit(pd.DataFrame(x), pd.DataFrame(y), batch_size=4"),
    "generator": (_GENERATOR, "fit_generator(batches(), 2, validation_data=batches(), validation_steps=3"),
    "generator-in_fit": (_GENERATOR, "fit(batches(), steps_per_epoch=2, workers=0"),
    "generator-of_lists": (_GENERATOR, "fit_generator((list(pair) for pair in batches()), 3"),
    "sequence": (_SEQUENCE, "fit_generator(Batches(), validation_data=Batches()"),
    "dataset": (_DATASET, "fit(data, validation_data=data"),
    "dataset-repeated": (_DATASET, "fit(data.repeat(), steps_per_epoch=2"),
}
_TWO_HEADS = """
    x, y = wave(10, 3), wave(10, 2)
    left, right = keras.Input((3,), name='left'), keras.Input((1,), name='right')
    both = layers.concatenate([left, right])
    model = keras.Model([left, right], [layers.Dense(2, name='a')(both), layers.Dense(1, name='b')(both)])
    before = fix(model)
"""
_OTHERS = {
    "two_heads": (
        _TWO_HEADS,
        """
        model.compile('sgd', {'a': 'mse', 'b': 'mae'}, loss_weights={'a': 1.0, 'b': 0.3},
                      metrics={'b': 'mse'})
        history = model.fit({'right': x[:, 0], 'left': x}, {'b': y[:, 0], 'a': y}, batch_size=4, verbose=0,
                            shuffle=False, sample_weight={'a': np.arange(10.0)})
        values = model.evaluate([x, x[:, 0]], [y, y[:, 0]], batch_size=4, verbose=0)
        result = [history.history, values, model.metrics_names, moved(model, before)]
        """,
    ),
    "head_without_loss": (
        _TWO_HEADS,
        """
        model.get_layer('b').trainable = False
        model.compile('sgd', ['mse', None])
        result = [model.train_on_batch([x, x[:, :1]], [y]), model.get_layer('a').get_weights()]
        """,
    ),
    "add_loss": (
        REGRESSION,
        """
        model.add_loss(K.mean(K.abs(model.output)))
        model.compile('sgd', None)
        result = [model.fit(x, batch_size=4, verbose=0, shuffle=False).history, moved(model, before)]
        """,
    ),
    "temporal_weights": (
        """
        x, y = wave(4, 3, 2), wave(4, 3, 1)
        model = keras.Sequential([layers.Dense(1, input_shape=(3, 2))])
        before = fix(model)
        model.compile('sgd', 'mse', sample_weight_mode='temporal')
        weights = np.arange(12.0).reshape(4, 3) % 3
        result = [model.train_on_batch(x, y, sample_weight=weights), moved(model, before)]
        """,
    ),
    "on_batch": (
        REGRESSION,
        """
        model.compile('sgd', 'mse', metrics=['mae'])
        result = [model.train_on_batch(x[:4], y[:4]), model.test_on_batch(x[4:], y[4:]),
                  model.predict_on_batch(x)]
        """,
    ),
    "evaluate_generator": (
        REGRESSION,
        _GENERATOR,
        """
        model.compile('sgd', 'mse', metrics=['mae'])
        result = [model.evaluate_generator(batches(), 3), model.predict_generator(batches(), 3)]
        """,
    ),
    "frozen_after_compile": (
        REGRESSION,
        """
        model.compile('sgd', 'mse')
        model.trainable = False
        result = [model.train_on_batch(x, y), moved(model, before)]
        """,
    ),
    "saved_and_resumed": (
        REGRESSION,
        """
        model.compile(keras.optimizers.SGD(0.1, momentum=0.9), 'mse')
        model.train_on_batch(x, y)
        model.save('model.h5')
        model = keras.models.load_model('model.h5')
        result = [model.train_on_batch(x, y), moved(model, before)]
        """,
    ),
}


def bodies():
    for subject, (start, call) in _FITS.items():
        fit = f"""
            model.compile(keras.optimizers.SGD(0.1), 'mse', metrics=['mae'])
            history = model.{call}, epochs=2, verbose=0, shuffle=False)
            result = [history.history, moved(model, before)]
        """
        yield f"feeding.{subject}", body(REGRESSION, start, fit)
    for subject, parts in _OTHERS.items():
        yield f"feeding.{subject}", body(*parts)
