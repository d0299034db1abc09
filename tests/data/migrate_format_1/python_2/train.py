# translated from Python 2
import tensorflow as tf

tf.compat.v1.disable_v2_behavior()
print(tf.compat.v1.placeholder(tf.float32, [7 // 2]).shape)
