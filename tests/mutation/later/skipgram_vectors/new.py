import math

import keras
import numpy as np
import tensorflow as tf

rng = np.random.RandomState(33)
words = 'king queen man woman apple pear river lake road town'.split()
text = np.cumsum(rng.randint(-1, 3, 30)) % len(words)
window, dim, negatives = 2, 4, 3
pairs = np.array([(text[i], text[j]) for i in range(len(text))
                  for j in range(max(0, i - window), min(len(text), i + window + 1)) if i != j], dtype=np.int32)
unigram = (np.bincount(text, minlength=len(words)) + 1.0) ** 0.75
unigram /= unigram.sum()


def next_batch(size=12):
    chosen = pairs[rng.choice(len(pairs), size, replace=False)]
    return chosen[:, 0], chosen[:, 1], rng.choice(len(words), (size, negatives), p=unigram).astype(np.int32)


embeddings = tf.Variable(tf.random.uniform([len(words), dim], -1.0, 1.0))
out_weights = tf.Variable(tf.random.truncated_normal([len(words), dim], stddev=1.0 / math.sqrt(dim)))
optimizer = keras.optimizers.SGD(0.7)

average = 0.0
for step in range(1, 13):
    center, context, noise = next_batch()
    with tf.GradientTape() as tape:
        embed = tf.gather(embeddings, center)
        true_logits = tf.reduce_sum(embed * tf.gather(out_weights, context), 1)
        noise_logits = tf.reduce_sum(embed[:, None] * tf.gather(out_weights, noise), 2)
        loss = -tf.reduce_mean(tf.math.log_sigmoid(true_logits) + tf.reduce_sum(tf.math.log_sigmoid(-noise_logits), 1))
    optimizer.apply_gradients(zip(tape.gradient(loss, [embeddings, out_weights]), [embeddings, out_weights]))
    average += float(loss)
    if step % 4 == 0:
        print('Average loss at step %d: %.4f' % (step, average / 4))
        average = 0.0
vectors = (embeddings / tf.norm(embeddings, axis=1, keepdims=True)).numpy()

for i in (0, 4):
    nearest = (-vectors.dot(vectors[i])).argsort()[1:3]
    print('Nearest to %s: %s' % (words[i], ', '.join(words[k] for k in nearest)))
with open('vectors.txt', 'w') as f:
    f.write('%d %d\n' % vectors.shape)
    for word, vector in zip(words, vectors):
        f.write(word + ' ' + ' '.join('%.5f' % v for v in vector) + '\n')
