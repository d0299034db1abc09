import pickle

import keras
import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler

rng = np.random.RandomState(11)
frame = pd.DataFrame({'age': rng.uniform(18, 70, 80), 'fare': rng.exponential(30, 80), 'deck': rng.randint(1, 4, 80)})
frame['survived'] = (frame['fare'] - frame['age'] + rng.normal(10, 8, 80) > 0).astype(int)
frame.loc[rng.rand(80) < 0.1, 'age'] = np.nan
frame['age'] = frame['age'].fillna(frame['age'].median())
frame['fare'] = np.log1p(frame['fare'])

features = frame[['age', 'fare', 'deck']].values
x_train, x_test, y_train, y_test = train_test_split(features, frame['survived'].values, test_size=0.2, random_state=42)
scaler = StandardScaler()
x_train = scaler.fit_transform(x_train)
x_test = scaler.transform(x_test)

model = keras.Sequential([
    keras.Input((3,)),
    keras.layers.Dense(6, activation='tanh', kernel_regularizer=keras.regularizers.L2(0.02)),
    keras.layers.Dense(1, activation='sigmoid'),
])
model.compile(optimizer=keras.optimizers.Adam(learning_rate=0.02), loss='binary_crossentropy')
model.fit(x_train, y_train, epochs=3, batch_size=16, verbose=0)

scores = model.predict(x_test).ravel()
print('AUC: {:.3f}'.format(roc_auc_score(y_test, scores)))
submission = pd.DataFrame({'id': np.arange(len(scores)) + 1, 'score': scores, 'survived': (scores > 0.5).astype(int)})
submission.to_csv('submission.csv', index=False)
with open('scaling.pkl', 'wb') as f:
    pickle.dump({'mean': scaler.mean_, 'scale': scaler.scale_}, f)
