import numpy as np
import tensorflow as tf
from tensorflow.keras import layers

rng = np.random.RandomState(17)
faces = rng.randn(48, 5).astype('float32')
extras = rng.rand(48, 2).astype('float32')
age = 0.5 * faces[:, :1] + extras[:, :1]
smiles = (faces[:, 1:2] > 0.2).astype('float32')

face_in, extra_in = layers.Input((5,)), layers.Input((2,))
shared = layers.Dense(6, activation='relu')(layers.concatenate([face_in, extra_in]))
age_out = layers.Dense(1, name='age')(shared)
smile_out = layers.Dense(1, activation='sigmoid', name='smile')(shared)
model = tf.keras.Model([face_in, extra_in], [age_out, smile_out])
model.compile(tf.keras.optimizers.SGD(lr=0.1, clipvalue=0.2), loss=['mae', 'binary_crossentropy'],
              loss_weights=[0.5, 2.0])

data = tf.data.Dataset.from_tensor_slices(((faces[:40], extras[:40]), (age[:40], smiles[:40])))
data = data.shuffle(16).batch(10).repeat()
history = model.fit(data, steps_per_epoch=4, epochs=2, verbose=0)
print('total loss by epoch:', np.round(history.history['loss'], 4))

ages, smiling = model.predict([faces[40:], extras[40:]])
table = np.column_stack([ages * 20 + 35, smiling])
np.savetxt('faces.csv', table, fmt='%.4f', delimiter=',', header='age,smile')
model.save('two_heads.h5', include_optimizer=False)
