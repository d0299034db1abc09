"""GANs, `K.function` and `K.gradients`, losses of a model's tensors, and optimizers with `get_updates`."""

import pytest

from tests.migrate.support import assert_migrates

CASES = {
    "a GAN": """
         shared = keras.optimizers.Adam()
        -judge.compile(shared, 'mse')
        +judge.compile(shared, 'mse', jit_compile=False)
        +kept.train_as_compiled(judge)  # whatever `trainable` is set to later
         judge.trainable = False
        -stack.compile(shared, 'mse')
        +stack.compile(kept.twin_of(shared), 'mse', jit_compile=False)
    """,
    "a judge that is thawed after the stack is compiled": """
         judge.trainable = False
        -stack.compile('sgd', 'mse')
        +stack.compile('sgd', 'mse', jit_compile=False)
        +kept.train_as_compiled(stack)  # whatever `trainable` is set to later
         judge.trainable = True
        -judge.compile('sgd', 'mse')
        +judge.compile('sgd', 'mse', jit_compile=False)
         judge.train_on_batch(x, y), stack.train_on_batch(z, y)
    """,
    "a judge with averages, made by a function": """
         def make_judge():
        -    net = keras.Sequential([keras.layers.BatchNormalization()])
        -    net.compile('sgd', 'mse')
        +    net = keras.Sequential([kept.BatchNormalization()])
        +    net.compile('sgd', 'mse', jit_compile=False)
        +    kept.train_as_compiled(net, averages_by_later_flags=True)  # whatever `trainable` is set to later
             return net
         def freeze(part):
             part.trainable = False
         judge = make_judge()
         freeze(judge)
         judge.train_on_batch(x, y)
    """,
    "a judge of two outputs": """
         valid, label = judge(made)
        -stack = keras.Model(noise, [valid, label])
        -stack.compile('sgd', ['mse', 'mse'])
        +stack = kept.with_distinct_outputs(keras.Model(noise, [valid, label]))
        +stack.compile('sgd', ['mse', 'mse'], jit_compile=False)
    """,
    "one optimizer for each fold": """
         outside = keras.optimizers.Adam()
         for fold in folds:
             inside = keras.optimizers.Adam()
             first, second = keras.Sequential(), keras.Sequential()
        -    first.compile(outside, 'mse')
        -    second.compile(inside, 'mse')
        +    first.compile(kept.twin_of(outside), 'mse', jit_compile=False)
        +    second.compile(inside, 'mse', jit_compile=False)
    """,
    "tf.keras's optimizer for more layers": """
        -adam = tf.keras.optimizers.Adam()
        -net = tf.keras.Sequential()
        -net.compile(adam, 'mse')
        +adam = keras.optimizers.Adam()
        +net = keras.Sequential()
        +net.compile(kept.twin_of(adam, shares_moments=True), 'mse', jit_compile=False)
         net.fit(x, y)
         base.trainable = True
        -net.compile(adam, 'mse')
        +net.compile(kept.twin_of(adam, shares_moments=True), 'mse', jit_compile=False)
    """,
    "saliency": """
        -K.set_learning_phase(0)
         def unit(x):
        -    return K.l2_normalize(x)
        +    return kept.deferred(tf.keras.backend.l2_normalize)(x)
         outputs = {layer.name: layer.output for layer in layers}
        -slopes = unit(K.gradients(K.mean(outputs['top']), start)[0])
        -K.function([start, K.learning_phase()], [slopes])
        +slopes = unit(kept.gradients(keras.ops.mean(outputs['top']), start)[0])
        +kept.function([start, kept.learning_phase()], [slopes])
    """,
    "a policy's step": """
        -gains = K.placeholder(ndim=1)
        -steps = adam.get_updates(weights, [], gains * top.output)
        -K.function([gains], [gains], updates=steps)
        +gains = keras.Input(batch_shape=(None,) * 1)
        +steps = kept.get_updates(adam, gains * top.output, weights)
        +kept.function([gains], [gains], updates=steps)
    """,
    "updates that eager mode would make at once": """
         K.function([a], [b], updates=[(w, w + 1)])  # left: graph-only keras3-names
    """,
    "a term of weights alone, which would keep its first value": """
        -net.add_loss(K.mean(top.output) + K.sum(top.kernel))  # left: symbolic-tensors
        +kept.add_loss(net, keras.ops.mean(top.output) + keras.ops.sum(top.kernel))  # left: symbolic-tensors
    """,
    "a loss that reads tensors": """
         code = Dense(2)(keras.Input((3,)))
         def size():
        -    return K.mean(code) / K.int_shape(code)[1]
        +    return keras.ops.mean(kept.value_of(code)) / code.shape[1]
        -net.compile('sgd', lambda _, guess: guess + size())
        +kept.note_tensors(net)  # for the `value_of` in its loss or metrics
        +net.compile('sgd', lambda _, guess: guess + size(), jit_compile=False)
    """,
    "a listed metric": """
        -net.metrics_names.append('level')
        -net.metrics_tensors.append(top.output)
        +kept.add_metric(net, top.output, name='level')
    """,
    "an optimizer of pairs": """
        -class Own(keras.optimizers.Optimizer):
        +class Own(kept.Optimizer):
             def get_updates(self, loss, params):
                 pairs = zip(params, self.get_gradients(loss, params))
        -        return [K.update_sub(p, g + p) for p, g in pairs]
        +        return [(p, p - (g + p)) for p, g in pairs]
    """,
    "an optimizer that needs the loss": """
         class Own(keras.optimizers.Optimizer):  # left: keras-internals
             def get_updates(self, loss, params):
                 return [(p, p - loss) for p in params]
    """,
    "a session that nothing uses": """
        -sess = tf.Session(config=tf.ConfigProto(device_count={'GPU': 0}))
        +os.environ['CUDA_VISIBLE_DEVICES'] = '-1'
         net = keras.Sequential()
    """,
}


@pytest.mark.parametrize("name", CASES)
def test_rewrite(name):
    assert_migrates(CASES[name], "keras3")


def test_what_has_a_rewrite_only_for_keras_3_is_reported_before():
    assert_migrates(" K.gradients(a, b), K.placeholder((2,))  # left: graph-only\n", "eager")
