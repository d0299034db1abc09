"""Records the steps of Keras 2.2.4's optimizers. Run it here with the original, to write steps.json."""

import json

import numpy as np

OPTIMIZERS = {
    "SGD": {"momentum": 0.9, "nesterov": True},
    "RMSprop": {},
    "Adagrad": {},
    "Adadelta": {},
    "Adam": {"amsgrad": True},
    "Adamax": {},
    "Nadam": {},
}
BATCHES = [[0, 0, 1], [2, 1, 1], [2, 2, 2], [0, 1, 2]]


def trained(keras, optimizer):
    """Small gradients show where epsilon goes, and repeated or absent words how sparse ones are treated."""
    words = keras.Input((1,), dtype="int32")
    model = keras.Model(words, keras.layers.Flatten()(keras.layers.Embedding(3, 2)(words)))
    model.set_weights([np.array([[1, 1e-4], [-2, 2e-4], [0.5, -1e-4]])])
    model.compile(optimizer, "mse")
    before = model.get_weights()[0]
    for batch in BATCHES:
        model.train_on_batch(np.array(batch)[:, None], np.zeros((3, 2)))
    return model, (model.get_weights()[0] - before).ravel().tolist()


if __name__ == "__main__":
    import keras
    import tensorflow as tf

    def count_last(get_updates):
        """The original counts a step and reads the count in no set order. Later ones read first."""

        def ordered(self, loss, params):
            updates = [tf.assign(*u) if isinstance(u, tuple) else u for u in get_updates(self, loss, params)[1:]]
            with tf.control_dependencies(updates):
                return [tf.assign_add(self.iterations, 1)]

        return ordered

    for name in OPTIMIZERS:
        optimizer = getattr(keras.optimizers, name)
        optimizer.get_updates = count_last(optimizer.get_updates)
    steps = {name: trained(keras, getattr(keras.optimizers, name)(**OPTIMIZERS[name]))[1] for name in OPTIMIZERS}
    steps["clipped"] = trained(keras, keras.optimizers.SGD(0.1, decay=0.5, clipnorm=0.8, clipvalue=0.5))[1]
    with open("steps.json", "w") as file:
        json.dump(steps, file, indent=1)
