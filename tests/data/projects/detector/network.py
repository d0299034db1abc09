"""A two-stage detector. Its losses are Lambda layers, and the model is compiled without any of its own."""
import re
from distutils.version import LooseVersion

import h5py
import keras
import keras.backend as K
import keras.engine as KE
import keras.layers as KL
import keras.models as KM
import numpy as np
import tensorflow as tf
from keras.engine import saving

assert LooseVersion(keras.__version__) >= LooseVersion('2.0.8')
CELLS, PROPOSALS, CLASSES = 4, 3, 3
LOSSES = ['objectness_loss', 'offset_loss', 'class_loss']
ANCHORS = np.array([[row, column, row + 1, column + 1] for row in range(CELLS) for column in range(CELLS)], np.float) / CELLS


class FixedNorm(KL.BatchNormalization):
    def call(self, inputs, training=None):
        return super(self.__class__, self).call(inputs, training=False)


class Proposals(KE.Layer):
    def call(self, inputs):
        scores, offsets = inputs[0][0, :, 1], inputs[1][0]
        boxes = tf.clip_by_value(ANCHORS.astype('float32') + 0.1 * offsets, 0, 1)
        kept = tf.gather(boxes, tf.image.non_max_suppression(boxes, scores, PROPOSALS, 0.5))
        return tf.stop_gradient(tf.pad(kept, [(0, PROPOSALS - tf.shape(kept)[0]), (0, 0)]))[None]

    def compute_output_shape(self, input_shape):
        return (None, PROPOSALS, 4)


class Align(KE.Layer):
    def call(self, inputs):
        boxes, features = inputs
        return tf.image.crop_and_resize(features, boxes[0], tf.zeros([PROPOSALS], tf.int32), (2, 2))[None]

    def compute_output_shape(self, input_shape):
        return input_shape[0][:2] + (2, 2, input_shape[1][-1])


def objectness_loss(matches, logits):
    counted = tf.where(K.not_equal(matches, 0))
    labels = K.cast(K.equal(tf.gather_nd(matches, counted), 1), tf.int32)
    loss = K.sparse_categorical_crossentropy(target=labels, output=tf.gather_nd(logits, counted), from_logits=True)
    return K.switch(tf.size(loss) > 0, K.mean(loss), tf.constant(0.0))


def offset_loss(matches, offsets):
    size = K.abs(tf.gather_nd(offsets, tf.where(K.equal(matches, 1))) - 0.5)
    is_small = K.cast(K.less(size, 1.0), 'float32')
    return K.mean(is_small * 0.5 * size ** 2 + (1 - is_small) * (size - 0.5))


def class_loss(label, logits):
    labels = tf.tile(tf.to_int64(label), [1, PROPOSALS])
    return tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(labels=labels, logits=logits))


def first_stage(depth):
    features = KL.Input([None, None, depth])
    logits = KL.Lambda(lambda t: tf.reshape(t, [tf.shape(t)[0], -1, 2]))(KL.Conv2D(2, 1, name='head_object')(features))
    offsets = KL.Lambda(lambda t: tf.reshape(t, [tf.shape(t)[0], -1, 4]))(KL.Conv2D(4, 1, name='head_offset')(features))
    return KM.Model([features], [logits, KL.Activation('softmax')(logits), offsets], name='first_stage')


class Detector:
    def __init__(self, is_training):
        image = KL.Input([None, None, 1], name='image')
        fine = KL.Activation('relu')(FixedNorm(name='norm')(KL.Conv2D(4, 3, strides=2, padding='same', name='stem')(image)))
        coarse = KL.Conv2D(4, 1, name='coarse')(KL.MaxPooling2D()(fine))
        features = KL.Add()([fine, KL.UpSampling2D()(coarse)])
        logits, scores, offsets = first_stage(4)([features])
        boxes = Proposals(name='proposals')([scores, offsets])
        crops = KL.TimeDistributed(KL.Conv2D(4, 2), name='head_crops')(Align()([boxes, features]))
        crops = KL.Lambda(lambda t: K.squeeze(K.squeeze(t, 3), 2))(crops)
        classes = KL.TimeDistributed(KL.Dense(CLASSES), name='head_classes')(crops)
        if not is_training:
            self.model = KM.Model(image, [boxes, classes])
            return
        matches, label = KL.Input([None], dtype=tf.int32), KL.Input([1], dtype=tf.int32)
        losses = [
            KL.Lambda(lambda x: objectness_loss(*x), name=LOSSES[0])([matches, logits]),
            KL.Lambda(lambda x: offset_loss(*x), name=LOSSES[1])([matches, offsets]),
            KL.Lambda(lambda x: class_loss(*x), name=LOSSES[2])([label, classes]),
        ]
        self.model = KM.Model([image, matches, label], [boxes, classes] + losses)

    def set_trainable(self, pattern, model=None):
        for layer in (model or self.model).layers:
            if layer.__class__.__name__ == 'Model':
                self.set_trainable(pattern, layer)
            elif layer.weights:
                getattr(layer, 'layer', layer).trainable = bool(re.fullmatch(pattern, layer.name))

    def compile(self, rate):
        model = self.model
        model._losses, model._per_input_losses = [], {}
        means = [tf.reduce_mean(model.get_layer(name).output, keep_dims=True) for name in LOSSES]
        for mean in means:
            model.add_loss(mean)
        decays = [keras.regularizers.l2(1e-3)(w) / tf.cast(tf.size(w), tf.float32) for w in model.trainable_weights]
        model.add_loss(tf.add_n(decays))
        model.compile(keras.optimizers.SGD(lr=rate, momentum=0.9, clipnorm=1.0), loss=[None] * len(model.outputs))
        model.metrics_names += LOSSES
        model.metrics_tensors += means

    def load_weights(self, path, exclude=()):
        file = h5py.File(path, mode='r')
        layers = filter(lambda layer: layer.name not in exclude, self.model.layers)
        saving.load_weights_from_hdf5_group_by_name(file, layers)
        file.close()
