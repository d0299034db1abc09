"""Puts the updates of the original Keras into one order, for recording.

Its updates race with its gradients and with its count of steps, so its runs differ from each other. Here the
updates wait for all gradients, and the count is read before it is raised.
"""

import keras
import tensorflow as tf
from keras import backend as K


def apply():
    get_gradients, update_add, cast = keras.optimizers.Optimizer.get_gradients, K.update_add, K.cast
    counted = {}

    def all_gradients_first(optimizer, loss, params):
        gradients = [tf.convert_to_tensor(each) for each in get_gradients(optimizer, loss, params)]
        return tf.tuple(gradients, control_inputs=[loss])

    def remembered_update_add(variable, amount):
        counted[variable] = update_add(variable, amount)
        return counted[variable]

    def cast_in_order(value, dtype):
        return cast(counted[value] - 1 if isinstance(value, tf.Variable) and value in counted else value, dtype)

    def states_last(inputs, outputs, updates=None, **options):
        """A stateful RNN's new state comes as a pair, and would overwrite one that the gradients still read."""
        others = [each for each in updates or () if not isinstance(each, tuple)]
        with tf.control_dependencies(others):
            states = [(each[0], tf.identity(each[1])) for each in updates or () if isinstance(each, tuple)]
        return function(inputs, outputs, updates=others + states, **options)

    function, K.function = K.function, states_last
    keras.optimizers.Optimizer.get_gradients = all_gradients_first
    K.update_add, K.cast = remembered_update_add, cast_in_order
