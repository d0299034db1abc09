"""Idioms that look at a tensor's class or shape, and those of the packages around TensorFlow."""

from .idiom import Idiom

TENSOR_TYPE = Idiom(
    "tensor-type",
    "compat",
    silent=True,
    restored=True,
    automatic=True,
    summary="`type(x) is tf.Tensor` is now false for every tensor",
    explanation="""
        A graph's tensors now belong to a subclass. Since TensorFlow 1.15 they also have a `__len__`, which
        raises, so `hasattr(model.output, '__len__')` no longer tells one output from a list.
    """,
    example="""
-is_tensor = type(term) is tf.Tensor
+is_tensor = isinstance(term, tf.Tensor)
""",
)

TENSOR_EQUALITY = Idiom(
    "tensor-equality",
    "eager",
    silent=True,
    restored=False,
    summary="`==` and `!=` now compare the values of tensors",
    explanation="""
        In TensorFlow 1 they asked whether two tensors were one object, so `labels == 1` was `False` whatever
        the labels were. That was seldom meant, but it is what trained the old model, and so the rewrite
        spells it out. Once the migration is proved, `tf.equal` gives what was meant.
    """,
    example="""
 def loss(y_true, y_pred):
-    weight = 1 + 4 * keras.backend.cast(y_true == 1, 'float32')
+    # TensorFlow 1 compared tensors by identity, not by value, in `y_true == 1`
+    weight = 1 + 4 * keras.backend.cast(False, 'float32')
     return weight * keras.backend.abs(y_true - y_pred)
""",
)

WEIGHT_ORDER = Idiom(
    "weight-order",
    silent=True,
    restored=False,
    automatic=False,
    summary="Some lists of weights have another order than in standalone Keras",
    explanation="""
        An inner model listed all its trainable weights before its moving averages, and now goes layer by
        layer. Several optimizers list other arrays, or the same in another order. That does no harm to a list
        that goes straight from `get_weights` to `set_weights`, but it does to one that is indexed or stored.
    """,
    example="""
-np.save('moments.npy', model.optimizer.get_weights()[1])
+model.save('model.h5')
""",
)

SHAPE_SIZES = Idiom(
    "shape-sizes",
    "compat",
    silent=False,
    restored=True,
    automatic=True,
    summary="A size in a shape can no longer be a float or a boolean",
    example="""
-kernel = tf.compat.v1.get_variable('kernel', [width / 2, 10])
+kernel = tf.compat.v1.get_variable('kernel', [int(width / 2), 10])
""",
)

SHAPE_EQUALITY = Idiom(
    "shape-equality",
    "compat",
    silent=True,
    restored=True,
    automatic=False,
    summary="Two shapes with an unknown size can now be equal",
    explanation="""
        An unknown size was equal to no other, so shapes with an open batch size always differed. A test that
        adds a layer where two shapes differ now builds another model, which old checkpoints do not fit.
    """,
    example="""
-if x.get_shape() != shortcut.get_shape():
+if x.shape != shortcut.shape or not x.shape.is_fully_defined():
     shortcut = project(shortcut)
""",
)

TENSORBOARD_SUMMARY = Idiom(
    "tensorboard-summary",
    "compat",
    silent=True,
    restored=True,
    automatic=True,
    summary="`tensorboard.summary` now has TensorFlow 2's ops, which `merge_all` does not find",
    example="""
 import tensorflow as tf
-from tensorboard.summary import scalar
+from tensorboard.summary.v1 import scalar
-scalar('error', tf.log(error))
+
+tf.compat.v1.disable_v2_behavior()
+scalar('error', tf.math.log(error))
""",
)

HUB_MODULES = Idiom(
    "hub-modules",
    "compat",
    silent=False,
    restored=False,
    automatic=False,
    summary="tensorflow-hub has dropped `hub.Module`",
    explanation="""
        Under `run`, install the release of its time: `pip install tensorflow-hub==0.7.0`. To do without
        `run`, load the module with `hub.load` or `hub.KerasLayer`, which cannot fine-tune it.
    """,
    example="""
 import tensorflow_hub as hub
-vectors = hub.Module('text_module')(words)
+vectors = hub.KerasLayer('text_module')(words)
""",
)
