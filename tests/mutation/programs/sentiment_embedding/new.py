import json
import random

import numpy as np
from keras.layers import Dense, Embedding, GlobalAveragePooling1D, Input
from keras.models import Sequential
from keras.utils import pad_sequences
from compat_callbacks import kept

random.seed(2)
GOOD, BAD, OTHER = ['fine', 'great', 'fun'], ['dull', 'poor', 'slow'], ['the', 'film', 'was', 'plot']
reviews = []
for number in range(32):
    words = [random.choice(OTHER) for _ in range(random.randint(1, 5))]
    words.append(random.choice(GOOD if number % 2 else BAD))
    reviews.append((words, number % 2))
random.shuffle(reviews)

index = {word: i + 1 for i, word in enumerate(sorted(GOOD + BAD + OTHER))}
x = pad_sequences([[index[word] for word in words] for words, _ in reviews], maxlen=5, padding='post')
y = np.array([label for _, label in reviews])

model = Sequential([Input((5,))])
model.add(Embedding(len(index) + 1, 4))
model.add(GlobalAveragePooling1D())
model.add(Dense(1, activation='sigmoid'))
model.compile(kept.Adam(learning_rate=0.05), 'binary_crossentropy', metrics=['acc'])
model.fit(x[:24], y[:24], batch_size=8, epochs=3, shuffle=False, verbose=0)
loss, accuracy = model.evaluate(x[24:], y[24:], verbose=0)
print('loss %.4f, accuracy %.2f%%' % (loss, accuracy * 100))

vectors = model.layers[0].get_weights()[0]
with open('vectors.tsv', 'w') as f:
    for word in sorted(index):
        f.write(word + '\t' + '\t'.join('%.5f' % value for value in vectors[index[word]]) + '\n')
with open('vocabulary.json', 'w') as f:
    json.dump(index, f)
