import numpy as np
import tensorflow as tf
from PIL import Image

rng = np.random.RandomState(38)
K = 4
photo = np.clip(rng.randint(40, 215, (5, 3))[rng.randint(0, 5, (8, 8))] + rng.randn(8, 8, 3) * 35, 0, 255)
pixels = (photo.reshape(-1, 3) / 255.0).astype(np.float32)
centroids = tf.Variable(pixels[rng.choice(len(pixels), K, replace=False)], name='centroids')

points = tf.placeholder(tf.float32, [None, 3])
distances = tf.reduce_sum(tf.squared_difference(tf.expand_dims(points, 1), tf.expand_dims(centroids, 0)), 2)
assignments = tf.argmin(distances, 1)
inertia = tf.reduce_sum(tf.reduce_min(distances, 1))
sums = tf.unsorted_segment_sum(points, assignments, K)
counts = tf.unsorted_segment_sum(tf.ones_like(points), assignments, K)
with tf.control_dependencies([inertia]):
    update = tf.assign(centroids, sums / tf.maximum(counts, 1.0))

with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    for i in range(4):
        print('iteration %d inertia %.4f' % (i, sess.run([inertia, update], {points: pixels})[0]))
    palette, members = sess.run([centroids, assignments], {points: pixels})

print('cluster sizes:', np.bincount(members, minlength=K).tolist())
np.savetxt('palette.csv', palette, fmt='%.5f', delimiter=',', header='r,g,b')
Image.fromarray(np.uint8(np.round(palette[members] * 255)).reshape(8, 8, 3)).save('quantized.png')
