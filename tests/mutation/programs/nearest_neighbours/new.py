"""Nearest neighbours in a graph. Nothing is trained."""
import h5py
import numpy as np
import tensorflow as tf

K = 3
rng = np.random.RandomState(14)
kinds = rng.randint(0, 3, 36)
points = (rng.randn(36, 4) + kinds[:, None] * 0.8).astype(np.float32)
points /= np.abs(points).max(axis=0)


@tf.function
def votes(query):
    distance = tf.reduce_sum(tf.abs(points[:30] - query), axis=1)
    closeness, nearest = tf.nn.top_k(-distance, k=K)
    return tf.reduce_sum(tf.one_hot(tf.gather(kinds[:30], nearest), 3) * tf.exp(closeness)[:, None], axis=0)


right, tallies = 0, []
for i in range(30, 36):
    tally = votes(points[i]).numpy()
    tallies.append(tally / tally.sum())
    print('Test', i, 'Prediction:', tally.argmax(), 'True Class:', kinds[i])
    right += int(tally.argmax() == kinds[i])
print('Accuracy:', right / len(tallies))
with h5py.File('votes.hdf5', 'w') as f:
    f.create_dataset('votes', data=np.array(tallies))
    f.create_dataset('truth', data=kinds[30:])
    f.attrs['neighbours'] = K
