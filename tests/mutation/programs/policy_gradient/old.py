"""REINFORCE on a bandit whose best arm depends on what it shows."""
import pickle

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


observations = tf.placeholder(tf.float32, [None, 3])
actions = tf.placeholder(tf.int32, [None])
advantages = tf.placeholder(tf.float32, [None])
logits = tf.layers.dense(tf.layers.dense(observations, 5, tf.nn.tanh), 2)
policy = tf.nn.softmax(logits)
surprise = tf.nn.sparse_softmax_cross_entropy_with_logits(labels=actions, logits=logits)
entropy = -tf.reduce_sum(policy * tf.log(policy), axis=1)
loss = tf.reduce_mean(surprise * advantages - 0.05 * entropy)
update = tf.train.MomentumOptimizer(0.2, momentum=0.5).minimize(loss)

scores = []
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    for episode in range(4):
        seen, taken, rewards = [], [], []
        for _ in range(6):
            state = rng.randn(3).astype(np.float32)
            chance = sess.run(policy, {observations: state[None]})[0]
            action = int(rng.rand() < chance[1])
            seen.append(state)
            taken.append(action)
            rewards.append(float(state[action] - 0.5 * state[2]))
        sess.run(update, {observations: seen, actions: taken, advantages: discount(rewards)})
        scores.append(sum(rewards))
        print('Episode %d\treward %.3f\trunning mean %.3f' % (episode, scores[-1], np.mean(scores[-2:])))
    with open('policy.p', 'wb') as f:
        pickle.dump({'scores': scores, 'weights': sess.run(tf.trainable_variables())}, f)
