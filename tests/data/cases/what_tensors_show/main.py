"""What a script can see of tensors and shapes, and old arguments of Python's own functions. run only"""
import codecs
import random

import numpy as np
import scipy
import tensorflow as tf
from numpy.lib.function_base import average
from sklearn.linear_model.base import LinearModel
from sklearn.manifold.t_sne import TSNE
from tensorflow import Tensor, newaxis
from tensorflow.python.framework import ops


class Own(tf.Tensor):
    def __init__(self):
        pass


x, y = tf.placeholder(tf.float32, [None, 4 / 2]), tf.placeholder(tf.float32, [None, np.float32(2)])
print(type(x) is Tensor, type(x) in [ops.Tensor], {tf.Tensor: 'found'}[type(x)], x.__class__.__name__)
print(isinstance(Own(), tf.Tensor), issubclass(Own, Tensor), isinstance(1, Tensor), isinstance(tf.Variable(1), Tensor))
print(x.shape == y.shape, x.shape != y.shape, x.shape == x.shape, x.shape[1:] == y.shape[1:], x.shape == [None, 2])
print(x.shape[1] * 2., x[newaxis].shape, tf.layers.dense(x, 6 / 2).shape, hasattr(x, '__len__'))
with tf.Session() as session:
    print(session.run(tf.py_function(lambda value: isinstance(value, Tensor), [1.], tf.bool)))
    print(session.run(x, {x: [[np.ones(1), 2]]}), np.array([np.ones(1), 2], 'float32'))
try:
    tf.TensorShape([2.5])
except (TypeError, ValueError):
    print('refused')

print(average([1, 2]), scipy.tanh(0), scipy.Inf, LinearModel.__name__, TSNE.__name__)
generator = random.Random(np.int64(-3))
items = list(range(5))
random.seed(np.uint8(2))
random.shuffle(items, lambda: 0.3)
print(generator.randint(0, 10 / 2), generator.random(), random.randrange(8.), items)
print(open(__file__, mode='U').read(3), codecs.open(__file__, 'rU', 'utf-8').read(3))
