"""Dropout of gates, given weights, the back end's arithmetic, downloads and private modules."""

import pytest

from tests.migrate.support import assert_migrates, dedent, migrated

COMPAT = {
    "a mask for each gate": """
        -keras.layers.LSTM(2, dropout=rate), keras.layers.LSTMCell(2, dropout=0.1, recurrent_dropout=0)
        -keras.layers.LSTM(2, dropout=0.1, recurrent_dropout=0.1), keras.layers.LSTM(2, dropout=0.0)
        -keras.layers.LSTM(2, recurrent_dropout=0.1, implementation=2)  # left: rnn-defaults
        +keras.layers.LSTM(2, dropout=rate, HARD, implementation=1), keras.layers.LSTMCell(2, dropout=0.1, recurrent_dropout=0, HARD, implementation=1)
        +keras.layers.LSTM(2, dropout=0.1, recurrent_dropout=0.1, HARD), keras.layers.LSTM(2, dropout=0.0, HARD)
        +keras.layers.LSTM(2, recurrent_dropout=0.1, implementation=2, HARD)  # left: rnn-defaults
    """.replace("HARD", "recurrent_activation='hard_sigmoid'"),  # noqa: E501
    "a class that is only printed": """
         Memory = keras.layers.LSTM
         print('{}'.format(Memory), f'{Memory}', Memory is other)
    """,
    "warps": """
        -tf.contrib.image.rotate(x, angle, name='turn')
        +kept.rotate(x, angle)
    """,
    "products": """
        -K.batch_dot(a, b, [2, 3])
        +kept.batch_dot(a, b, [2, 3])
         K.batch_dot(keras.Input((2, 2, 2)), b)  # left: batch-dot
    """,
}
KERAS_3 = {
    "a mask for each gate": """
        -keras.layers.LSTM(2, dropout=0.1), keras.layers.LSTM(2, implementation=1)
        +kept.LSTM(2, dropout=0.1, HARD, implementation=1), keras.layers.LSTM(2, HARD)
    """.replace("HARD", "recurrent_activation=kept.hard_sigmoid"),
    "a loop for each step": """
        -keras.layers.TimeDistributed(keras.layers.SimpleRNN(2)), keras.layers.TimeDistributed(Dense(2))
        +kept.TimeDistributed(keras.layers.SimpleRNN(2)), keras.layers.TimeDistributed(Dense(2))
    """,
    "a length that says nothing": """
        -keras.layers.Embedding(9, 2, input_length=5, trainable=False)(words)
        +keras.layers.Embedding(9, 2, trainable=False)(words)
    """,
    "given weights": """
        -net.add(Dense(2, weights=[w, b], name='head'))
        +net.add(Dense(2, name='head'))
        +net.layers[-1].set_weights([w, b])
        -y = Dense(3, weights=second)(Dense(2, weights=first)(x))
        +layer = Dense(3)
        +layer_2 = Dense(2)
        +y = layer(layer_2(x))
        +layer.set_weights(second)
        +layer_2.set_weights(first)
        -Dense(2, weights=None), keras.layers.Embedding(9, 2, weights=[table], trainable=False)
        +Dense(2), keras.layers.Embedding(9, 2, weights=[table], trainable=False)
         unbuilt = Dense(2, weights=first)  # left: keras3-arguments
         many = [Dense(2, weights=each)(x) for each in stored]  # left: keras3-arguments
    """,
    "roots": """
        -K.sqrt(K.sum(K.square(x), 1) + K.epsilon()), K.sqrt(K.maximum(x, 1e-7)), K.sqrt(1 - x ** 2)
        +keras.ops.sqrt(keras.ops.sum(keras.ops.square(x), 1) + K.epsilon()), keras.ops.sqrt(keras.ops.maximum(x, 1e-7)), keras.ops.sqrt(keras.ops.maximum(1 - x ** 2, 0.0))
    """,  # noqa: E501
    "shapes": """
        -K.int_shape(x)[-1], K.int_shape(x + y), K.ndim(x), K.shape(x)[0], K.shape(x)[1:]
        +x.shape[-1], tuple((x + y).shape), len(x.shape), keras.ops.shape(x)[0], tf.keras.backend.shape(x)[1:]
    """,
    "other arithmetic": """
        -K.relu(x), K.relu(x, 0.1), K.cumsum(x), K.l2_normalize(x, axis=1)
        +keras.ops.relu(x), tf.keras.backend.relu(x, 0.1), keras.ops.cumsum(x, axis=0), tf.math.l2_normalize(x, axis=1)
        -K.local_conv1d(x, kernel, [1], [1])
        +kept.local_conv1d(x, kernel, [1], [1])
    """,  # noqa: E501
    "ops of TensorFlow 1": """
        -x = tf.image.resize_images(tf.to_float(tf.where(a > 1, a, b)), size)
        -y = tf.nn.dropout(a + b, keep), tf.get_variable('w', [1]), tf.nn.dropout(*both)
        +x = kept.resize_images(tf.cast(kept.where(a > 1, a, b), tf.float32), size)
        +y = tf.nn.dropout(a + b, rate=1 - keep), tf.compat.v1.get_variable('w', [1]), tf.compat.v1.nn.dropout(*both)
    """,  # noqa: E501
    "a model on an iterator's tensors": """
         data = tf.data.TFRecordDataset(names)
         data = data.repeat()
         data = data.batch(8)
        -iterator = data.make_one_shot_iterator()
        -images, labels = iterator.get_next()
        -entry = keras.Input(tensor=images)
        +entry = keras.Input(shape=data.element_spec[0].shape[1:], dtype=data.element_spec[0].dtype.name)
         net = keras.Model(entry, Dense(2)(entry))
        -net.compile('sgd', 'mse', target_tensors=[labels])
        -net.fit(steps_per_epoch=3)
        +net.compile('sgd', 'mse', jit_compile=False)
        +net.fit(data, steps_per_epoch=3)
    """,
    "downloads": """
        -keras.utils.get_file('a', address, True), keras.utils.get_file('b.txt', address, extract=False)
        +kept.get_file('a', address, untar=True), keras.utils.get_file('b.txt', address, extract=False)
    """,
}


@pytest.mark.parametrize("name", KERAS_3)
def test_keras3(name):
    assert_migrates(KERAS_3[name], to="keras3")


@pytest.mark.parametrize("name", COMPAT)
def test_compat(name):
    assert_migrates(COMPAT[name], to="compat")


def test_keras_2_3_shared_its_dropout_mask_already():
    source = """
        import keras
        keras.layers.LSTM(2, dropout=0.1)
    """
    assert "implementation" not in migrated(dedent(source), "keras3", keras="2.3.1")[0]


def test_names_from_private_modules_follow_their_moves():
    source = """
        import tensorflow as tf
        from tensorflow.python.ops import control_flow_ops
        from tensorflow.python.training.tracking import util
        control_flow_ops.while_loop(more, step, [0]), control_flow_ops.group(a), util.list_objects(net)
    """
    text, left = migrated(dedent(source), "compat", assume_old=True)
    assert "from tensorflow.python.checkpoint import checkpoint as util" in text
    assert "tf.compat.v1.while_loop(more, step, [0]), control_flow_ops.group(a)" in text
    assert not left


def test_an_iterator_that_two_fits_read_is_left():
    source = """
        from keras.layers.core import Dense
        import keras
        images, labels = data.make_one_shot_iterator().get_next()
        net = keras.Model(keras.Input(tensor=images), scores)
        net.compile('sgd', 'mse', target_tensors=[labels])
        for _ in range(2):
            net.fit(steps_per_epoch=3)
    """
    text, left = migrated(dedent(source), "keras3")
    assert "tensor=images" in text
    assert "keras3-arguments" in {idiom for _, idiom in left}


def test_a_generator_that_a_callback_prepares_is_reported():
    source = """
        from keras.layers.core import Dense
        import keras
        class Words(keras.callbacks.Callback):
            def on_train_begin(self, logs):
                self.rows = load()
            def batches(self):
                yield from self.rows
        words = Words()
        net.fit_generator(words.batches(), 2, callbacks=[words])
    """
    assert [idiom for _, idiom in migrated(dedent(source), "eager")[1]] == ["generator-steps"]


def test_the_import_for_graph_mode_goes_with_it():
    source = """
        from keras.layers.core import Dense
        assert Dense
        import tensorflow as tf
        tf.square(2)
    """
    assert migrated(dedent(source), "compat")[0].count("import tensorflow") == 2
    assert migrated(dedent(source), "eager")[0].endswith(
        "\nassert Dense\nimport tensorflow as tf\ntf.square(2)\n"
    )
    assert migrated(dedent(source), "eager")[0].count("import tensorflow") == 1
