import keras
import numpy as np
import tensorflow as tf

rng = np.random.RandomState(4)
features = rng.uniform(-1, 1, (64, 4)).astype(np.float32)
classes = (features[:, 0] + features[:, 1] > 0).astype(np.int32) + (features[:, 2] > 0.5)

classifier = keras.Sequential([keras.Input((4,)), keras.layers.Dense(6, activation='relu'), keras.layers.Dense(3)])
classifier.compile(keras.optimizers.Adagrad(0.2, epsilon=0.0),
                   keras.losses.SparseCategoricalCrossentropy(from_logits=True), metrics=['accuracy'])
train_input = tf.data.Dataset.from_tensor_slices((features[:48], classes[:48])).batch(12)
test_input = tf.data.Dataset.from_tensor_slices((features[48:], classes[48:])).batch(8)

classifier.fit(train_input, epochs=3, verbose=0)
result = classifier.evaluate(test_input, return_dict=True, verbose=0)
print('Test loss {loss:0.4f}, accuracy {accuracy:0.3f}'.format(**result))
probabilities = tf.nn.softmax(classifier.predict(test_input, verbose=0)).numpy()
with open('predictions.txt', 'w') as out:
    for each, expected in zip(probabilities, classes[48:]):
        out.write('%d (%.2f%%), expected %d\n' % (each.argmax(), 100 * each.max(), expected))
