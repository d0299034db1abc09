"""Labels a folder's worth of pictures with weights that were trained elsewhere."""
import json
from datetime import datetime

import keras
import numpy as np

NAMES = ['cat', 'dog', 'fox', 'owl']
rng = np.random.RandomState(30)
pictures = rng.randint(0, 256, (5, 6, 6, 3)).astype('float32')


def preprocess(batch):
    batch = batch[..., ::-1]
    batch = batch - [104.0, 117.0, 124.0]
    return batch / 64


model = keras.Sequential([
    keras.Input((6, 6, 3)),
    keras.layers.Conv2D(4, 3, strides=2, activation='relu'),
    keras.layers.GlobalAveragePooling2D(),
    keras.layers.Dropout(0.5),
    keras.layers.Dense(len(NAMES), activation='softmax'),
])
model.set_weights([rng.normal(scale=0.4, size=weight.shape) for weight in model.get_weights()])

print('Started at', datetime.now().strftime('%Y-%m-%d %H:%M:%S'))
scores = model.predict(preprocess(pictures), batch_size=2)
report = {}
for number, row in enumerate(scores):
    best = np.argsort(-row)[:2]
    report['img_%d.jpg' % number] = [{'label': NAMES[i], 'score': float(row[i])} for i in best]
    print(number, NAMES[best[0]], 'sure' if row.max() > 0.6 else 'unsure')
with open('labels.json', 'w') as f:
    json.dump(report, f, indent=2)
