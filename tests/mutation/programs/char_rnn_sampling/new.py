import numpy as np
from keras.layers import GRU, Dense, Input
from keras.models import Sequential
from keras.optimizers import SGD
from compat_callbacks import kept

text = 'the cat sat on the mat and the rat ran at the cat'
chars = sorted(set(text))
maxlen, stride = 3, 2
rng = np.random.RandomState(27)


def encode(piece):
    return np.eye(len(chars), dtype='float32')[[chars.index(c) for c in piece]]


def sample(preds, temperature=1.0):
    preds = np.exp(np.log(preds.astype('float64')) / temperature)
    return rng.choice(len(chars), p=preds / preds.sum())


starts = range(0, len(text) - maxlen, stride)
x = np.array([encode(text[i:i + maxlen]) for i in starts])
y = encode([text[i + maxlen] for i in starts])
print('sequences:', len(x), 'characters:', len(chars))

model = Sequential([
    Input((maxlen, len(chars))),
    GRU(5, recurrent_activation=kept.hard_sigmoid, reset_after=False, unroll=True),
    Dense(len(chars), activation='softmax'),
])
model.compile(SGD(learning_rate=1.0), 'categorical_crossentropy')
for iteration in range(4):
    model.reset_metrics()
    print('iteration %d, loss %.4f' % (iteration, model.train_on_batch(x, y)))

generated = text[:maxlen]
for _ in range(12):
    preds = model.predict_on_batch(encode(generated[-maxlen:])[None])[0]
    generated += chars[sample(preds, temperature=0.5)]
with open('generated.txt', 'w') as f:
    f.write(generated + '\n')
