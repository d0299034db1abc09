import numpy as np
import tensorflow as tf

rng = np.random.RandomState(4)
features = rng.uniform(-1, 1, (64, 4)).astype(np.float32)
classes = (features[:, 0] + features[:, 1] > 0).astype(np.int32) + (features[:, 2] > 0.5)


def model_fn(features, labels, mode):
    hidden = tf.layers.dense(features, 6, activation=tf.nn.relu)
    logits = tf.layers.dense(hidden, 3)
    predicted = tf.argmax(logits, axis=1)
    if mode == tf.estimator.ModeKeys.PREDICT:
        return tf.estimator.EstimatorSpec(mode, {'class': predicted, 'probabilities': tf.nn.softmax(logits)})
    loss = tf.losses.sparse_softmax_cross_entropy(labels, logits)
    if mode == tf.estimator.ModeKeys.EVAL:
        metrics = {'accuracy': tf.metrics.accuracy(labels, predicted)}
        return tf.estimator.EstimatorSpec(mode, loss=loss, eval_metric_ops=metrics)
    train_op = tf.train.AdagradOptimizer(0.2).minimize(loss, tf.train.get_global_step())
    return tf.estimator.EstimatorSpec(mode, loss=loss, train_op=train_op)


def train_input():
    return tf.data.Dataset.from_tensor_slices((features[:48], classes[:48])).batch(12).repeat(3)


def test_input():
    return tf.data.Dataset.from_tensor_slices((features[48:], classes[48:])).batch(8)


classifier = tf.estimator.Estimator(model_fn)
classifier.train(train_input)
result = classifier.evaluate(test_input)
print('Test loss {loss:0.4f}, accuracy {accuracy:0.3f}'.format(**result))
with open('predictions.txt', 'w') as out:
    for each, expected in zip(classifier.predict(test_input), classes[48:]):
        out.write('%d (%.2f%%), expected %d\n' % (each['class'], 100 * each['probabilities'].max(), expected))
