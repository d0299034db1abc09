import glob

import numpy as np
import tensorflow as tf
from keras.callbacks import TensorBoard
from keras.layers import Activation, Dense, Flatten
from keras.models import Sequential, load_model
from keras.optimizers import Adam

from agent import Agent


class Corridor(object):
    def reset(self):
        self.place = 2
        return np.eye(5)[None, self.place]

    def step(self, action):
        self.place = int(np.clip(self.place + 2 * action - 1, 0, 4))
        return np.eye(5)[None, self.place], self.place / 4.


def new_agent():
    return Agent(Sequential([Flatten(input_shape=(1, 5)), Dense(6), Activation('tanh'), Dense(2)]), 2)


np.random.seed(3)
agent = new_agent()
agent.compile(Adam(lr=0.02))
for name, values in sorted(agent.fit(Corridor(), 3, [TensorBoard('logs')]).history.items()):
    print(name, ' '.join('%.4f' % value for value in values))
events = tf.train.summary_iterator(glob.glob('logs/events*')[0])
print([(event.step, value.simple_value) for event in events for value in event.summary.value if value.tag == 'reward'])

agent.model.save_weights('weights.h5f', overwrite=True)
agent.target.save('target.h5')
fresh = new_agent()
fresh.model.load_weights('weights.h5f')
for model in (fresh.model, load_model('target.h5', compile=False)):
    print(' '.join('%.4f' % value for value in model.predict(np.eye(5)[:, None]).ravel()))
