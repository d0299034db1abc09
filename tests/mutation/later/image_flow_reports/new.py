import json
import os

import numpy as np
from keras.layers import Dense, GlobalAveragePooling2D, Input, LeakyReLU, MaxPooling2D, SeparableConv2D
from keras.models import Sequential
from compat_callbacks import kept
from compat_callbacks.kept import ImageDataGenerator

rng = np.random.RandomState(40)
np.random.seed(40)
classes = ['rust', 'healthy', 'blight']
kinds = np.arange(30) % 3
leaves = (rng.randint(0, 160, (30, 8, 8, 3)) + 90 * np.eye(3)[kinds][:, None, None, :]).astype('float32')
onehot = np.eye(3, dtype='float32')[kinds]

augment = ImageDataGenerator(rescale=1. / 255, horizontal_flip=True, vertical_flip=True)
flow = augment.flow(leaves[:24], onehot[:24], batch_size=8, seed=7)

model = Sequential([
    Input((8, 8, 3)),
    SeparableConv2D(4, (3, 3), depth_multiplier=2),
    LeakyReLU(negative_slope=0.1),
    MaxPooling2D((2, 2)),
    GlobalAveragePooling2D(),
    Dense(3, activation='softmax'),
])
model.compile(kept.Adadelta(learning_rate=1.0, rho=0.95), kept.categorical_crossentropy)
losses = []
for epoch in range(3):
    total = 0.0
    for _ in range(len(flow)):
        x_batch, y_batch = next(flow)
        model.reset_metrics()
        total += float(model.train_on_batch(x_batch, y_batch))
    losses.append(total / len(flow))
    print('Epoch %d loss %.4f' % (epoch + 1, losses[-1]))

test = leaves[24:] / 255.
probabilities = (model.predict(test, verbose=0) + model.predict(test[:, :, ::-1], verbose=0)) / 2
print('accuracy with mirrored copies: %.3f' % np.mean(probabilities.argmax(axis=1) == kinds[24:]))
os.makedirs('results', exist_ok=True)
np.save('results/probabilities.npy', probabilities)
with open('results/history.json', 'w') as f:
    json.dump({'loss': losses}, f)
with open('results/labels.csv', 'w') as f:
    f.write('file,label,confidence\n')
    for i, row in enumerate(probabilities):
        f.write('leaf_%02d.jpg,%s,%.4f\n' % (i, classes[row.argmax()], row.max()))
