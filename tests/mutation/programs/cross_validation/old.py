import argparse

import numpy as np
from keras.layers import Dense
from keras.models import Sequential
from keras.optimizers import SGD
from sklearn.metrics import log_loss
from sklearn.model_selection import StratifiedKFold
from sklearn.preprocessing import MinMaxScaler

parser = argparse.ArgumentParser()
parser.add_argument('--folds', type=int, default=2)
parser.add_argument('--lr', type=float, default=0.3)
args = parser.parse_args()

np.random.seed(7)
Y = np.tile([0, 0, 1, 0], 8)
X = np.random.gamma(2.0, size=(32, 3)) + Y[:, None]
X = MinMaxScaler(feature_range=(-1, 1)).fit_transform(X)

out_of_fold, scores = np.zeros(len(Y)), []
for fold, (train, test) in enumerate(StratifiedKFold(n_splits=args.folds).split(X, Y)):
    model = Sequential([Dense(1, activation='sigmoid', kernel_initializer='random_uniform', input_dim=3)])
    model.compile(SGD(lr=args.lr), 'binary_crossentropy')
    model.fit(X[train], Y[train], epochs=2, batch_size=8, class_weight={0: 1.0, 1: 3.0}, verbose=0)
    out_of_fold[test] = model.predict_on_batch(X[test])[:, 0]
    scores.append(log_loss(Y[test], out_of_fold[test]))
    print('fold %d: %.4f' % (fold, scores[-1]))
    model.save_weights('fold%d.h5' % fold)
print('%.4f (+/- %.4f)' % (np.mean(scores), np.std(scores)))
np.save('oof.npy', out_of_fold)
