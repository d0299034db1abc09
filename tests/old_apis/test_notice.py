"""`run`'s notice names each idiom that the catalogue says it restores."""

import json

import pytest

from compat_callbacks.cli import main
from compat_callbacks.old_apis.idioms import IDIOMS
from tests.legacy.scripts import DATA, output_of, run_source, write

PREAMBLE = """
import collections, json
import keras, numpy as np, tensorflow as tf
from keras import backend as K, layers
from compat_callbacks.legacy.hooks import notice

x = np.ones((2, 2))

def model(*hidden, optimizer="sgd", **options):
    built = keras.Sequential([layers.InputLayer((2,)), *hidden, layers.Dense(2)])
    built.compile(optimizer, "mse", **options)
    return built

def fit(built, **options):
    built.fit(x, x, verbose=0, **options)

def bundled(*hidden, **options):
    built = tf.keras.Sequential([*hidden, tf.keras.layers.Dense(2, input_dim=2)])
    built.compile("sgd", "mse")
    fit(built, **options)

def is_tensor(value):
    return type(value) is tf.Tensor

def frozen():
    layer = layers.BatchNormalization()
    layer.trainable = False
    return layer

class Reader(keras.callbacks.Callback):
    def on_epoch_end(self, epoch, logs):
        self.validation_data, logs["loss"].item()

    def on_batch_end(self, batch, logs):
        logs["size"]
"""
USES = {
    "argument-order": "tf.keras.losses.BinaryCrossentropy(False, 0, 'none')",
    "backend-functions": "K.image_dim_ordering()",
    "batch-dot": "K.batch_dot(K.ones((1, 2, 2, 2)), K.ones((1, 2, 2, 2)))",
    "batch-logs": "fit(model(), callbacks=[Reader()])",
    "batch-norm-averages": "fit(model(layers.BatchNormalization()))",
    "callback-validation-data": "fit(model(), validation_data=(x, x), callbacks=[Reader()])",
    "crossentropy-on-probabilities": "tf.keras.losses.binary_crossentropy(x, tf.keras.activations.softmax("
    "tf.constant(x)))",
    "masked-steps": "bundled(tf.keras.layers.Masking(input_shape=(2,)))",
    "save-frequency": "bundled(callbacks=[tf.keras.callbacks.ModelCheckpoint('m.h5', save_freq=9)])",
    "dimension-value": "K.ones((2,)).shape[0].value",
    "embedding-gradients": "fit(model(layers.Embedding(3, 2), layers.Flatten()))",
    "fit-generator": "model().fit_generator(iter([(x, x)] * 20), 1, verbose=0)",
    "frozen-batch-norm": "fit(model(frozen()))",
    "fused-epsilon": "tf.nn.fused_batch_norm(tf.ones((1, 1, 1, 1)), [1.0], [0.0], epsilon=1e-5)",
    "gradient-clipping": "fit(model(optimizer=keras.optimizers.SGD(clipnorm=1.0)))",
    "graph-mode": "tf.Session()",
    "h5py-2": "import h5py; h5py.File('new.h5').close()",
    "image-shift-axes": "keras.preprocessing.image.ImageDataGenerator(width_shift_range=0.5)"
    ".random_transform(np.ones((4, 4, 1)))",
    "keras-module-paths": "from keras.layers.core import Dense",
    "keras1-keywords": "layers.Dense(output_dim=2)",
    "layer-defaults": "tf.keras.losses.LogCosh()",
    "layer-numbering": "model().get_layer('dense_1')",
    "legacy-optimizers": "keras.optimizers.Adam()",
    "loss-scaling": "fit(model(layers.ActivityRegularization(0.1)))",
    "metric-names": "fit(model(metrics=['accuracy']))",
    "mnist-tutorial": "from tensorflow.examples.tutorials.mnist import input_data",
    "multi-gpu-model": "keras.utils.multi_gpu_model",
    "numpy-aliases": "np.int",
    "numpy-arrays": "np.array([[1], [1, 2]])",
    "numpy-promotion": "np.uint8(200) * 2",
    "one-element-arrays": "int(np.ones(1))",
    "pandas-changes": "import pandas; pandas.Series([1]).as_matrix()",
    "pandas-views": "import pandas; frame = pandas.DataFrame(x); frame[0][0] = 2",
    "pillow-changes": "from PIL import Image; Image.ANTIALIAS",
    "scikit-image-changes": "from skimage.draw import circle",
    "scikit-learn-changes": "from sklearn.externals import joblib",
    "tick-labels": "from matplotlib.figure import Figure; Figure().gca().set(xticks=[1], xticklabels='ab')",
    "scipy-removals": "from scipy.misc import imresize",
    "numpy-log-values": "fit(model(), callbacks=[Reader()])",
    "numpy-seeding": "model()",
    "optimizer-argument-order": "keras.optimizers.SGD(0.1, 0.9, 0.01)",
    "optimizer-defaults": "keras.optimizers.Adadelta()",
    "optimizer-lr": "keras.optimizers.SGD(lr=0.1)",
    "optimizer-names": "keras.optimizers.sgd()",
    "predict-classes": "model().predict_classes(x)",
    "private-keras": "from tensorflow.python.keras.api._v1.keras import layers as bundled; bundled.Dense",
    "python-aliases": "collections.Iterable",
    "removed-api": "keras.utils.HDF5Matrix",
    "python-arguments": "import random; random.seed(np.int64(1))",
    "renamed-keywords": "tf.reduce_sum(x, keep_dims=True)",
    "rnn-defaults": "layers.LSTM(2)",
    "lambda-bytecode": f"keras.models.load_model({str(DATA / 'legacy_files' / 'lambda.h5')!r})",
    "save-format": "model().save('digits')",
    "shape-equality": "tf.TensorShape([None]) == tf.TensorShape([None])",
    "shape-sizes": "tf.TensorShape([2.0])",
    "standalone-keras": "import keras",
    "star-imports": "from keras.layers import *; K",
    "tensorboard-callback": "keras.callbacks.TensorBoard('logs')",
    "tensor-type": "is_tensor(x)",
    "tensorboard-summary": "from tensorboard.summary import scalar",
    "tf-contrib": "tf.contrib.rnn.GRUCell",
    "tf-estimator": "tf.estimator.ModeKeys",
    "tf-train-optimizer": "model(optimizer=tf.train.AdamOptimizer())",
    "tf1-meanings": "tf.nn.dropout(x, 0.9)",
    "tf1-names": "tf.log",
    "yaml-loader": "import yaml; yaml.load('1')",
}
EARLY_USES = {
    "early-flags": "tf.flags.FLAGS._parse_flags()",
    "early-names": "tf.sub",
    "early-variables": "tf.get_variable('weight', [1])",
}


def test_each_restored_idiom_has_a_use():
    of_whole_files = ["python2-syntax", "python2-meaning"]  # see the last test
    restored = [name for name, idiom in IDIOMS.items() if idiom.restored]
    assert sorted([*USES, *EARLY_USES, *of_whole_files]) == sorted(restored)


@pytest.mark.parametrize(("uses", "release"), [(USES, "1.15"), (EARLY_USES, "0.12")], ids=["1.15", "0.12"])
def test_each_use_is_noticed(uses, release, tmp_path):
    source = f"""{PREAMBLE}
missed = []
for name, use in {uses!r}.items():
    K.clear_session()
    notice._used.clear()
    exec(use, dict(globals()))
    missed += [name] * all(idiom.name != name for idiom in notice._used)
print(json.dumps(missed))
"""
    assert json.loads(output_of(run_source(tmp_path, source, "--tensorflow", release)).splitlines()[-1]) == []


@pytest.mark.parametrize("line", ["size = 10L", "print 'loss'", "mode = 0755", "a = 1 <> 2"])
def test_run_and_check_both_know_python_2(line, tmp_path, capsys):
    source = f"{line}\nround(0.5)"
    said = run_source(tmp_path, source).stderr
    assert "fail today: python2-syntax" in said and "silently: python2-meaning" in said
    assert main(["check", str(write(tmp_path / "old.py", source))]) == 1
    listed = capsys.readouterr().out
    assert "old.py:1: python2-syntax" in listed and "old.py:2: python2-meaning" in listed
