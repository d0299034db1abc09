import numpy as np
import tensorflow as tf
from PIL import Image

rng = np.random.RandomState(38)
K = 4
photo = np.clip(rng.randint(40, 215, (5, 3))[rng.randint(0, 5, (8, 8))] + rng.randn(8, 8, 3) * 35, 0, 255)
pixels = (photo.reshape(-1, 3) / 255.0).astype(np.float32)
centroids = tf.Variable(pixels[rng.choice(len(pixels), K, replace=False)], name='centroids')


def nearest(points):
    distances = tf.reduce_sum(tf.math.squared_difference(points[:, None], centroids[None]), 2)
    return tf.argmin(distances, 1), tf.reduce_sum(tf.reduce_min(distances, 1))


@tf.function
def update(points):
    assignments, inertia = nearest(points)
    sums = tf.math.unsorted_segment_sum(points, assignments, K)
    counts = tf.math.unsorted_segment_sum(tf.ones_like(points), assignments, K)
    centroids.assign(sums / tf.maximum(counts, 1.0))
    return inertia


for i in range(4):
    print('iteration %d inertia %.4f' % (i, update(pixels)))
palette, members = centroids.numpy(), nearest(pixels)[0].numpy()

print('cluster sizes:', np.bincount(members, minlength=K).tolist())
np.savetxt('palette.csv', palette, fmt='%.5f', delimiter=',', header='r,g,b')
Image.fromarray(np.uint8(np.round(palette[members] * 255)).reshape(8, 8, 3)).save('quantized.png')
