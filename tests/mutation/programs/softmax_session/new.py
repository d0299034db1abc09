import numpy as np
import tensorflow as tf

np.random.seed(5)
centres = np.random.randn(3, 4) * 2
labels = np.random.randint(3, size=72)
points = (centres[labels] + np.random.randn(72, 4)).astype(np.float32)
targets = np.eye(3, dtype=np.float32)[labels]
train_x, train_y, test_x, test_y = points[:48], targets[:48], points[48:], targets[48:]

W = tf.Variable(tf.random.truncated_normal([4, 3], stddev=0.1), name='W')
b = tf.Variable(tf.constant(0.1, shape=[3]), name='b')
optimizer = tf.keras.optimizers.SGD(0.1)


def logits(x):
    return tf.matmul(x, W) + b


def train_step(x, y):
    with tf.GradientTape() as tape:
        cost = tf.reduce_mean(tf.nn.softmax_cross_entropy_with_logits(labels=y, logits=logits(x)))
    optimizer.apply_gradients(zip(tape.gradient(cost, [W, b]), [W, b]))
    return cost.numpy()


for epoch in range(3):
    order = np.random.permutation(len(train_x))
    train_x = train_x[order]
    train_y = train_y[order]
    avg_cost = 0.0
    for i in range(0, 48, 12):
        c = train_step(train_x[i:i + 12], train_y[i:i + 12])
        avg_cost += c / 4
    print('Epoch:', '%04d' % (epoch + 1), 'cost=', '{:.6f}'.format(avg_cost))
accuracy = tf.reduce_mean(tf.cast(tf.equal(tf.argmax(logits(test_x), 1), tf.argmax(test_y, 1)), tf.float32))
print('Accuracy:', accuracy.numpy())
tf.train.Checkpoint(W=W, b=b).write('./softmax.ckpt')
