"""Keras 1 spellings, a string optimizer whose default rate changed, and an image generator."""
from __future__ import print_function
import sys

import numpy as np
np.random.seed(1337)

from keras import backend as K
from keras.callbacks import TensorBoard
from keras.layers import Activation, Convolution2D, Dense, Dropout, Flatten, MaxPooling2D
from keras.models import Sequential
from keras.preprocessing.image import ImageDataGenerator
from keras.regularizers import l1_l2
from keras.utils import np_utils

x = np.random.rand(48, 8, 8, 1).astype('float32')
y = np_utils.to_categorical(np.random.randint(3, size=48), 3)
shape = (1, 8, 8) if K.image_dim_ordering() == 'th' else (8, 8, 1)

model = Sequential()
model.add(Convolution2D(2, 3, 3, border_mode='same', input_shape=shape))
model.add(Activation('relu'))
model.add(MaxPooling2D(pool_size=(2, 2)))
model.add(Dropout(p=0.25))
model.add(Flatten())
model.add(Dense(output_dim=3, activation='softmax', W_regularizer=l1_l2(l1=0.001)))
model.compile(loss='categorical_crossentropy', optimizer='adadelta', metrics=['accuracy'])

images = ImageDataGenerator(rescale=0.5).flow(x, y, batch_size=8, shuffle=False)
run = model.fit_generator(images, samples_per_epoch=48, nb_epoch=2, verbose=0, validation_data=(x, y),
                          callbacks=[TensorBoard(sys.argv[1])])
print(run.history['val_acc'], model.predict_classes(x[:2]), model.predict_proba(x[:2]))
