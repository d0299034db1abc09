"""Input shapes, recurrent layers, and the members of a model."""

import pytest

from tests.migrate.support import assert_migrates

KERAS3 = {
    "a batch size on the first layer": """
         net = keras.Sequential()
        -net.add(keras.layers.SimpleRNN(2, input_shape=(3, 1), batch_size=n, stateful=True))
        -net.add(keras.layers.SimpleRNN(2, batch_input_shape=(n, 3, 2), stateful=True))
        +net.add(keras.Input(batch_shape=(n, 3, 1)))
        +net.add(keras.layers.SimpleRNN(2, stateful=True))
        +net.add(keras.layers.SimpleRNN(2, stateful=True))
    """,
    "a first layer in each branch": """
         net = keras.Sequential()
         if wide:
        -    net.add(Dense(9, input_dim=2, batch_size=4))
        +    net.add(keras.Input(batch_shape=(4, 2)))
        +    net.add(Dense(9))
         else:
        -    net.add(Dense(3, input_shape=shape, batch_size=4))
        +    net.add(keras.Input(batch_shape=(4, *shape)))
        +    net.add(Dense(3))
    """,
    "a first layer in a loop": """
         net = keras.Sequential()
         for size in sizes:
        -    net.add(Dense(size, batch_input_shape=shape))
        +    if not net.layers:
        +        net.add(keras.Input(batch_shape=shape))
        +    net.add(Dense(size))
    """,
    "a list of layers": """
         keras.Sequential([
        -    keras.layers.Embedding(9, 2, input_length=5, batch_size=4, trainable=False),
        -    Dense(2, batch_input_shape=(4, 5, 2)),
        +    keras.Input(batch_shape=(4, 5)),
        +    keras.layers.Embedding(9, 2, trainable=False),
        +    Dense(2),
         ])
    """,
    "a batch shape that nothing heeded": """
        -Dense(2, batch_input_shape=(1, 2))(x)
        +Dense(2)(x)
    """,
    "steps and features": """
        -keras.layers.SimpleRNN(2, input_dim=3, input_length=5), keras.layers.SimpleRNN(2, input_dim=3)
        +keras.layers.SimpleRNN(2, input_shape=(5, 3)), keras.layers.SimpleRNN(2, input_shape=(None, 3))
    """,
    "states": """
        -net, mean = keras.Sequential(), tf.keras.metrics.Mean()
        +net, mean = keras.Sequential(), keras.metrics.Mean()
        -net.reset_states(), mean.reset_states(), net.layers[0].reset_states()
        +kept.reset_states(net), mean.reset_state(), net.layers[0].reset_states()
         later(net.reset_states)  # left: keras3-names
    """,
    "the names of the metrics": """
        -net.compile('sgd', 'mse')
        -print(net.metrics_names)  # left: metric-names
        +net.compile('sgd', 'mse', jit_compile=False)
        +print(kept.metrics_names(net))  # left: metric-names
         net.fit(x, y)
        -print(net.metrics_names[1])
        +print(kept.metrics_names(net)[1])
    """,
    "the metrics of several outputs": """
        -net.compile('sgd', ['mse', 'mse'], metrics=['acc'])
        +net.compile('sgd', ['mse', 'mse'], metrics=[['acc']] * 2, jit_compile=False)
        +kept.list_by_output(net)  # Keras 3 would sort the metrics by name
         net.evaluate(x, y)
    """,
    "a copy from a configuration": """
        -keras.Sequential.from_config(net.get_config())
        +kept.built(keras.Sequential.from_config(net.get_config()))
    """,
}


@pytest.mark.parametrize("name", KERAS3)
def test_keras3(name):
    assert_migrates(KERAS3[name], to="keras3")
