import tensorflow as tf

tfe = tf.contrib.eager
tf.enable_eager_execution()
weight, mean = tfe.Variable([1.0, 2.0]), tfe.metrics.Mean()
optimizer = tf.train.GradientDescentOptimizer(0.1)
slopes = tfe.implicit_value_and_gradients(lambda x: tf.nn.l2_loss(weight - x))
for x in tfe.Iterator(tf.data.Dataset.from_tensor_slices([3.0, 4.0])):
    loss, pairs = slopes(x)
    optimizer.apply_gradients(pairs)
    mean(loss)
path = tfe.Saver([weight]).save('./weight')
weight.assign([0.0, 0.0])
tfe.Saver([weight]).restore(path)
print('%.4f %.4f' % (mean.result().numpy(), weight.numpy().sum()))

scores = tf.reshape(tf.sin(tf.range(12.0)), [1, 4, 3])
print(tf.contrib.crf.crf_decode(scores, scores[0, :3], tf.constant([4]))[0].numpy().tolist())
print(tf.contrib.seq2seq.gather_tree([[[1, 2]], [[3, 4]]], [[[0, 0]], [[1, 0]]], [2], 9).numpy().tolist())

baseline = tf.estimator.BaselineRegressor().train(lambda: ({'x': tf.ones([2])}, tf.ones([2])), steps=2)
print('%.4f' % baseline.get_variable_value('baseline/bias')[0])
