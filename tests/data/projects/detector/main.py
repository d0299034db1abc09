import glob

import keras
import numpy as np
import tensorflow as tf

from network import CELLS, CLASSES, Detector


def squares(seed):
    random = np.random.RandomState(seed)
    while True:
        cell, label = random.randint(CELLS ** 2), random.randint(CLASSES)
        image, matches = random.rand(1, 8, 8, 1) / 4, -np.ones((1, CELLS ** 2), np.int)
        row, column = 2 * np.array(divmod(cell, CELLS))
        image[0, row:row + 2, column:column + 2], matches[0, cell] = 1 + label, 1
        yield [image, matches, np.array([[label]])], []


np.random.seed(2)
detector = Detector(is_training=True)
for epoch, (pattern, processes) in enumerate([('head_.*', False), ('.*', True)]):
    detector.set_trainable(pattern)
    detector.compile(0.05)
    history = detector.model.fit_generator(
        squares(epoch), steps_per_epoch=4, initial_epoch=epoch, epochs=epoch + 1, verbose=0,
        validation_data=squares(9), validation_steps=2, workers=1, use_multiprocessing=processes,
        callbacks=[
            keras.callbacks.TensorBoard('logs', histogram_freq=0, write_graph=True),
            keras.callbacks.ModelCheckpoint('logs/weights_{epoch:04d}.h5', save_weights_only=True),
        ])
    for name, values in sorted(history.history.items()):
        print(name, '%.4f' % values[0])

events = [event for path in glob.glob('logs/events*') for event in tf.train.summary_iterator(path)]
print(sorted({(event.step, value.tag) for event in events for value in event.summary.value if 'class' in value.tag}))

reloaded = Detector(is_training=False)
reloaded.load_weights(sorted(glob.glob('logs/*.h5'))[-1])
for output in reloaded.model.predict(next(squares(5))[0][0]):
    print(' '.join('%.4f' % value for value in output.ravel()))
