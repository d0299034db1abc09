"""REINFORCE on a bandit whose best arm depends on what it shows."""
import pickle

import keras
import numpy as np
import tensorflow as tf

rng = np.random.RandomState(8)


def discount(rewards, gamma=0.8):
    returns, running = np.zeros(len(rewards), np.float32), 0.0
    for t in reversed(range(len(rewards))):
        running = running * gamma + rewards[t]
        returns[t] = running
    returns -= returns.mean()
    returns /= returns.std() + 1e-6
    return returns


network = keras.Sequential([keras.Input((3,)), keras.layers.Dense(5, 'tanh'), keras.layers.Dense(2)])
optimizer = keras.optimizers.SGD(0.2, momentum=0.5)


def update(observations, actions, advantages):
    with tf.GradientTape() as tape:
        logits = network(observations)
        policy = tf.nn.softmax(logits)
        surprise = tf.nn.sparse_softmax_cross_entropy_with_logits(labels=actions, logits=logits)
        entropy = -tf.reduce_sum(policy * tf.math.log(policy), axis=1)
        loss = tf.reduce_mean(surprise * advantages - 0.05 * entropy)
    optimizer.apply_gradients(zip(tape.gradient(loss, network.trainable_weights), network.trainable_weights))


scores = []
for episode in range(4):
    seen, taken, rewards = [], [], []
    for _ in range(6):
        state = rng.randn(3).astype(np.float32)
        chance = tf.nn.softmax(network(state[None])).numpy()[0]
        action = int(rng.rand() < chance[1])
        seen.append(state)
        taken.append(action)
        rewards.append(float(state[action] - 0.5 * state[2]))
    update(np.array(seen), taken, discount(rewards))
    scores.append(sum(rewards))
    print('Episode %d\treward %.3f\trunning mean %.3f' % (episode, scores[-1], np.mean(scores[-2:])))
with open('policy.p', 'wb') as f:
    pickle.dump({'scores': scores, 'weights': network.get_weights()}, f)
