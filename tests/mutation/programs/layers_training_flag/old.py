import numpy as np
import tensorflow as tf

rng = np.random.RandomState(2)
data = rng.randn(80, 5).astype('float32') * 3 + 1
target = np.sin(data[:, :1]) + 0.3 * data[:, 1:2]

x = tf.placeholder(tf.float32, [None, 5])
y = tf.placeholder(tf.float32, [None, 1])
is_training = tf.placeholder_with_default(False, [])
net = tf.layers.dense(x, 8, use_bias=False)
net = tf.layers.batch_normalization(net, momentum=0.7, training=is_training)
net = tf.nn.elu(net)
net = tf.layers.dropout(net, rate=0.25, training=is_training)
output = tf.layers.dense(net, 1)
loss = tf.losses.mean_squared_error(y, output)
with tf.control_dependencies(tf.get_collection(tf.GraphKeys.UPDATE_OPS)):
    train_op = tf.train.AdamOptimizer(0.02).minimize(loss)

sess = tf.Session()
sess.run(tf.global_variables_initializer())
curve = []
for step in range(9):
    rows = rng.choice(64, 16, replace=False)
    sess.run(train_op, {x: data[rows], y: target[rows], is_training: True})
    if step % 3 == 2:
        held_out = sess.run(loss, {x: data[64:], y: target[64:]})
        curve.append(held_out)
        print('step %d, validation loss %g' % (step, held_out))
np.savez('results.npz', curve=curve, predictions=sess.run(output, {x: data[64:]}))
