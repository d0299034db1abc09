import numpy as np
import tensorflow as tf

np.random.seed(5)
centres = np.random.randn(3, 4) * 2
labels = np.random.randint(3, size=72)
points = (centres[labels] + np.random.randn(72, 4)).astype(np.float32)
targets = np.eye(3, dtype=np.float32)[labels]
train_x, train_y, test_x, test_y = points[:48], targets[:48], points[48:], targets[48:]

x = tf.placeholder(tf.float32, [None, 4])
y = tf.placeholder(tf.float32, [None, 3])
W = tf.Variable(tf.truncated_normal([4, 3], stddev=0.1), name='W')
b = tf.Variable(tf.constant(0.1, shape=[3]), name='b')
logits = tf.matmul(x, W) + b
cost = tf.reduce_mean(tf.nn.softmax_cross_entropy_with_logits_v2(labels=y, logits=logits))
train_step = tf.train.GradientDescentOptimizer(0.1).minimize(cost)
accuracy = tf.reduce_mean(tf.cast(tf.equal(tf.argmax(logits, 1), tf.argmax(y, 1)), tf.float32))
saver = tf.train.Saver()

with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    for epoch in range(3):
        order = np.random.permutation(len(train_x))
        train_x = train_x[order]
        train_y = train_y[order]
        avg_cost = 0.0
        for i in range(0, 48, 12):
            _, c = sess.run([train_step, cost], feed_dict={x: train_x[i:i + 12], y: train_y[i:i + 12]})
            avg_cost += c / 4
        print('Epoch:', '%04d' % (epoch + 1), 'cost=', '{:.6f}'.format(avg_cost))
    print('Accuracy:', accuracy.eval({x: test_x, y: test_y}))
    saver.save(sess, './softmax.ckpt')
