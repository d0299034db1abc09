"""A dueling DQN agent. It drives Keras's callbacks by hand, and its optimizer also moves the target network."""
import keras.backend as K
import numpy as np
import tensorflow as tf
from keras import callbacks as keras_callbacks, optimizers
from keras.layers import Dense, Input, Lambda
from keras.models import Model, model_from_config


def copy_of(model):
    copy = model_from_config({'class_name': type(model).__name__, 'config': model.get_config()})
    copy.set_weights(model.get_weights())
    return copy


class WithUpdates(optimizers.Optimizer):
    def __init__(self, inner, more):
        super(WithUpdates, self).__init__()
        self.inner, self.more = inner, more

    def get_updates(self, params, loss):
        own = self.inner.get_updates(params=params, loss=loss)
        with tf.control_dependencies(own):
            self.updates = own + [K.update(target, 0.9 * target + 0.1 * source.read_value()) for target, source in self.more]
        return self.updates


class Hooks(keras_callbacks.CallbackList):
    def tell(self, hook, fallback, *arguments, **logs):
        for callback in self.callbacks:
            getattr(callback, hook, getattr(callback, fallback))(*arguments, logs=logs)


def masked_huber(tensors):
    wanted, guess, mask = tensors
    error = K.abs(wanted - guess)
    return K.sum(mask * tf.where(error < 1, 0.5 * K.square(error), error - 0.5), axis=-1)


def mean_q(wanted, guess):
    return K.mean(K.max(guess, axis=-1))


class Agent(object):
    def __init__(self, body, actions):
        assert body.output._keras_shape == (None, actions)
        both = Dense(actions + 1)(body.layers[-2].output)
        values = Lambda(lambda a: K.expand_dims(a[:, 0], -1) + a[:, 1:] - K.mean(a[:, 1:], axis=1, keepdims=True),
                        output_shape=(actions,))(both)
        self.model, self.actions, self.memory = Model(inputs=body.input, outputs=values), actions, []
        self.target = copy_of(self.model)

    def compile(self, optimizer):
        wanted, mask = Input((self.actions,)), Input((self.actions,))
        loss = Lambda(masked_huber, output_shape=(1,), name='loss')([wanted, self.model.output, mask])
        self.trainer = Model(inputs=[self.model.input, wanted, mask], outputs=[loss, self.model.output])
        pairs = list(zip(self.target.trainable_weights, self.model.trainable_weights))
        self.trainer.compile(
            WithUpdates(optimizer, pairs), [lambda _, value: value, lambda _, value: K.zeros_like(value)],
            metrics={self.trainer.output_names[1]: [mean_q]})

    def learn(self):
        picks = [self.memory[index] for index in np.random.randint(len(self.memory), size=4)]
        states, actions, rewards, after = map(np.array, zip(*picks))
        mask = np.eye(self.actions)[actions]
        wanted = mask * (rewards + 0.9 * self.target.predict_on_batch(after).max(axis=1))[:, None]
        return self.trainer.train_on_batch([states, wanted, mask], [rewards, wanted])

    def fit(self, world, episodes, callbacks):
        history = keras_callbacks.History()
        hooks = Hooks(callbacks + [history])
        hooks.set_model(self)
        hooks.set_params({'episodes': episodes})
        hooks.on_train_begin()
        for episode in range(episodes):
            hooks.tell('on_episode_begin', 'on_epoch_begin', episode)
            state, total = world.reset(), 0
            for step in range(4):
                hooks.tell('on_step_begin', 'on_batch_begin', step)
                explores = np.random.rand() < 0.5
                action = np.random.random_integers(0, 1) if explores else self.model.predict_on_batch(state[None]).argmax()
                after, reward = world.step(action)
                self.memory.append((state, action, reward, after))
                metrics = self.learn()
                hooks.tell('on_step_end', 'on_batch_end', step, observation=after, metrics=metrics)
                state, total = after, total + reward
            hooks.tell('on_episode_end', 'on_epoch_end', episode, reward=np.float64(total), loss=metrics[0], q=metrics[-1])
        hooks.on_train_end()
        return history
