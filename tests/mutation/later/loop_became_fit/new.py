import keras
import numpy as np

rng = np.random.RandomState(37)
shops = rng.randn(50, 3).astype(np.float32)
visits = rng.poisson(np.exp(0.5 + shops.dot([[0.5], [-0.4], [0.1]]))).astype(np.float32)


def poisson_cost(y, log_rate):
    return keras.ops.exp(log_rate) - y * log_rate


model = keras.Sequential([
    keras.Input((3,)),
    keras.layers.Dense(4, 'tanh', kernel_initializer=keras.initializers.TruncatedNormal(stddev=0.4),
                       bias_initializer=keras.initializers.Constant(0.1)),
    keras.layers.Dense(1, kernel_initializer=keras.initializers.TruncatedNormal(stddev=0.2)),
])
model.compile(keras.optimizers.Adagrad(0.15, initial_accumulator_value=0.1, epsilon=0.0), poisson_cost)
report = keras.callbacks.LambdaCallback(on_epoch_end=lambda epoch, logs: print('epoch %d cost %.4f' % (epoch, logs['loss'])))
model.fit(shops[:40], visits[:40], batch_size=10, epochs=3, shuffle=False, callbacks=[report], verbose=0)
print('held-out cost %.4f' % model.evaluate(shops[40:], visits[40:], verbose=0))
expected = np.exp(model.predict(shops[40:], verbose=0))

with open('expected_visits.tsv', 'w') as f:
    f.write('shop\tseen\texpected\n')
    for i in range(10):
        f.write('%d\t%d\t%.4f\n' % (40 + i, visits[40 + i, 0], expected[i, 0]))
