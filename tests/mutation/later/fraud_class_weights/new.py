import numpy as np
from keras import ops
from keras.layers import Dense, Input
from keras.models import Sequential
from compat_callbacks import kept

rng = np.random.RandomState(35)
labels = (np.arange(64) % 4 == 0).astype('int64')
payments = (rng.randn(64, 5) * [1, 20, 3, 1, 5] + labels[:, None] * [2, 25, 0, -1, 0]).astype('float32')
payments = (payments - payments[:48].mean(axis=0)) / payments[:48].std(axis=0)
targets = labels.reshape(-1, 1).astype('float32')
class_weight = {c: 48 / (2.0 * n) for c, n in enumerate(np.bincount(labels[:48]).tolist())}


def f1(y_true, y_pred):
    flagged = ops.round(ops.clip(y_pred, 0, 1))
    return 2 * ops.sum(y_true * flagged) / (ops.sum(y_true) + ops.sum(flagged) + 1e-7)


model = Sequential()
model.add(Input((5,)))
model.add(Dense(6, activation='relu'))
model.add(Dense(1, activation='sigmoid'))
model.compile(optimizer=kept.Adam(learning_rate=0.04, beta_1=0.8), loss=kept.binary_crossentropy, metrics=[f1])
log = model.fit(payments[:48], targets[:48], batch_size=16, epochs=3, class_weight=class_weight,
                validation_data=(payments[48:], targets[48:]), shuffle=False, verbose=0).history
for epoch in range(3):
    print('%d: loss %.4f f1 %.3f val_loss %.4f val_f1 %.3f'
          % (epoch + 1, log['loss'][epoch], log['f1'][epoch], log['val_loss'][epoch], log['val_f1'][epoch]))

risk = model.predict(payments[48:], verbose=0)[:, 0]
confusion = np.zeros((2, 2), dtype=int)
np.add.at(confusion, (labels[48:], (risk > 0.4).astype(int)), 1)
print(confusion)
np.savetxt('confusion.csv', confusion, fmt='%d', delimiter=',')
np.save('risk.npy', risk)
