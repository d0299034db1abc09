"""Deep Q-learning in a corridor, with a replay memory."""
import random
from collections import deque

import numpy as np
from keras.layers import Dense, Input
from keras.models import Sequential
from keras.optimizers import Adam

LENGTH, GAMMA = 4, 0.9
cells = np.eye(LENGTH, dtype='float32')
dice = random.Random(3)

model = Sequential([Input((LENGTH,)), Dense(6, activation='tanh'), Dense(2)])
model.compile(loss='mse', optimizer=Adam(learning_rate=0.05))
memory = deque(maxlen=8)
epsilon = 0.9


def replay():
    states, actions, rewards, nexts, ends = map(np.array, zip(*dice.sample(list(memory), 3)))
    target = model.predict_on_batch(cells[states])
    future = model.predict_on_batch(cells[nexts]).max(axis=1)
    target[np.arange(3), actions] = rewards + GAMMA * future * (1 - ends)
    model.train_on_batch(cells[states], target)


for episode in range(3):
    state, total = 1, 0.0
    for t in range(5):
        if dice.random() < epsilon:
            action = dice.randrange(2)
        else:
            action = int(np.argmax(model.predict_on_batch(cells[[state]])))
        following = max(0, state + 2 * action - 1)
        done = following == LENGTH - 1
        reward = 1.0 if done else -0.1
        memory.append((state, action, reward, following, float(done)))
        total += reward
        state = following
        if len(memory) >= 3:
            replay()
        if done:
            break
    epsilon *= 0.7
    print('episode: {}, score: {:.1f}, e: {:.3f}'.format(episode, total, epsilon))
print(model.predict_on_batch(cells))
model.save_weights('corridor-dqn.weights.h5')
