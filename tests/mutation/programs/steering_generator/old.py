import numpy as np
from keras.layers import Cropping2D, Dense, Flatten
from keras.models import Sequential
from sklearn.utils import shuffle

rng = np.random.RandomState(6)
frames = rng.randint(0, 256, (24, 5, 4, 1))
angles = (frames[:, :, 0].mean(axis=(1, 2)) - frames[:, :, 3].mean(axis=(1, 2))) / 100


def batches(frames, angles, size=4):
    while True:
        frames, angles = shuffle(frames, angles)
        for offset in range(0, len(frames), size):
            images = frames[offset:offset + size] / 127.5 - 1.0
            steering = angles[offset:offset + size]
            images = np.concatenate([images, images[:, :, ::-1]])
            steering = np.concatenate([steering, -steering])
            yield images, steering


model = Sequential()
model.add(Cropping2D(cropping=((1, 0), (0, 0)), input_shape=(5, 4, 1)))
model.add(Flatten())
model.add(Dense(5, activation='elu'))
model.add(Dense(1))
model.compile(loss='mse', optimizer='adam')
history = model.fit_generator(batches(frames[:16], angles[:16]), steps_per_epoch=4, epochs=2, verbose=2)
print('losses:', ', '.join('%.4f' % loss for loss in history.history['loss']))
error = model.predict(frames[16:] / 127.5 - 1.0)[:, 0] - angles[16:]
print('mean error in degrees: %.3f' % (np.abs(error).mean() * 25))
model.save('model.h5')
print('Model saved')
