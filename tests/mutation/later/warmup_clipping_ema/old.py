import json

import numpy as np
import tensorflow as tf

rng = np.random.RandomState(34)
X = rng.randn(52, 5).astype(np.float32)
Y = (2 * np.sin(X[:, :1]) + X[:, 1:2] * X[:, 2:3]).astype(np.float32)
PEAK, WARMUP, CLIP, DECAY = 0.1, 4.0, 1.5, 0.8

x = tf.placeholder(tf.float32, [None, 5])
y = tf.placeholder(tf.float32, [None, 1])
prediction = tf.layers.dense(tf.layers.dense(x, 6, tf.nn.elu), 1)
loss = tf.losses.mean_squared_error(y, prediction)
params = tf.trainable_variables()

global_step = tf.placeholder(tf.float32, [])
lr = PEAK * tf.minimum(global_step / WARMUP, tf.sqrt(WARMUP / global_step))
grads, norm = tf.clip_by_global_norm(tf.gradients(loss, params), CLIP)
train_op = tf.train.GradientDescentOptimizer(lr).apply_gradients(zip(grads, params))
ema = tf.train.ExponentialMovingAverage(DECAY)
ema_op = ema.apply(params)
use_averages = [tf.assign(p, ema.average(p)) for p in params]

sess = tf.Session()
sess.run(tf.global_variables_initializer())
for step in range(1, 11):
    rows = rng.randint(0, 40, 8)
    _, value, size, rate = sess.run([train_op, loss, norm, lr], {x: X[rows], y: Y[rows], global_step: step})
    sess.run(ema_op)
    if step % 2 == 0:
        print('step %d lr %.4f loss %.4f |g| %.3f' % (step, rate, value, size))

scores = {'raw': float(sess.run(loss, {x: X[40:], y: Y[40:]}))}
sess.run(use_averages)
scores['averaged'] = float(sess.run(loss, {x: X[40:], y: Y[40:]}))
print('test mse: raw %(raw).4f, averaged %(averaged).4f' % scores)
with open('scores.json', 'w') as f:
    json.dump(scores, f, sort_keys=True)
