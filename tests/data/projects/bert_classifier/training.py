"""Adam with weight decay and a warm-up."""
import tensorflow as tf


class DecayingAdam(tf.train.Optimizer):
    def __init__(self, rate):
        super(DecayingAdam, self).__init__(False, 'DecayingAdam')
        self.rate = rate

    def apply_gradients(self, grads_and_vars, global_step=None, name=None):
        updates = []
        for gradient, weight in grads_and_vars:
            stem = weight.name.split(':')[0]
            mean, square = [
                tf.get_variable(stem + suffix, weight.shape.as_list(), tf.float32, tf.zeros_initializer(), trainable=False)
                for suffix in ('/adam_m', '/adam_v')]
            new_mean = tf.multiply(0.9, mean) + tf.multiply(0.1, gradient)
            new_square = tf.multiply(0.999, square) + tf.multiply(0.001, tf.square(gradient))
            step = new_mean / (tf.sqrt(new_square) + 1e-4)
            if 'LayerNorm' not in stem and 'bias' not in stem:
                step += 0.01 * weight
            updates += [weight.assign(weight - self.rate * step), mean.assign(new_mean), square.assign(new_square)]
        return tf.group(*updates, name=name)


def minimize(loss, rate, steps, use_tpu):
    step = tf.train.get_or_create_global_step()
    rate = tf.train.polynomial_decay(rate, step, steps, end_learning_rate=0.0) * tf.minimum(1.0, tf.to_float(step + 1) / 3)
    optimizer = DecayingAdam(rate)
    if use_tpu:
        optimizer = tf.contrib.tpu.CrossShardOptimizer(optimizer)
    weights = tf.trainable_variables()
    gradients, _ = tf.clip_by_global_norm(tf.gradients(loss, weights), clip_norm=1.0)
    with tf.control_dependencies([optimizer.apply_gradients(zip(gradients, weights))]):
        return tf.assign_add(step, 1).op
