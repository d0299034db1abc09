import keras
import numpy as np
import tensorflow as tf

rng = np.random.RandomState(32)
data = (1 / (1 + np.exp(-rng.randn(40, 2).dot(rng.randn(2, 8))))).astype(np.float32)
n_input, n_hidden, batch_size = 8, 3, 10
limit = 4 * np.sqrt(6.0 / (n_input + n_hidden))

W = tf.Variable(tf.random.uniform([n_input, n_hidden], -limit, limit), name='W')
b_hidden = tf.Variable(tf.zeros([n_hidden]), name='b_hidden')
b_visible = tf.Variable(tf.zeros([n_input]), name='b_visible')
variables = [W, b_hidden, b_visible]
optimizer = keras.optimizers.Adam(0.03, epsilon=1e-8)


def autoencode(corrupted):
    code = tf.nn.sigmoid(tf.matmul(corrupted, W) + b_hidden)
    return code, tf.matmul(code, W, transpose_b=True) + b_visible


@tf.function
def train_step(x, corrupted):
    with tf.GradientTape() as tape:
        logits = autoencode(corrupted)[1]
        cost = tf.reduce_mean(tf.reduce_sum(tf.nn.sigmoid_cross_entropy_with_logits(labels=x, logits=logits), 1))
        cost += 0.002 * tf.nn.l2_loss(W)
    optimizer.apply_gradients(zip(tape.gradient(cost, variables), variables))
    return cost


for epoch in range(3):
    total = 0.0
    for start in range(0, len(data), batch_size):
        batch = data[start:start + batch_size]
        noisy = (batch * (rng.rand(*batch.shape) > 0.25)).astype(np.float32)
        total += float(train_step(batch, noisy))
    print('Epoch: %04d cost= %.5f' % (epoch + 1, total / 4))
code, logits = autoencode(data)
codes, rebuilt = code.numpy(), tf.nn.sigmoid(logits).numpy()

errors = np.square(rebuilt - data).mean(axis=1)
print('most unusual rows:', np.argsort(-errors)[:3].tolist())
np.savez('encoded.npz', codes=codes, errors=errors)
