"""Usage: killed_fit.py RUNTIME FOLDER MOMENT. It trains with a backup, and kills itself at MOMENT."""

import importlib
import sys
from pathlib import Path

import numpy as np
import tensorflow as tf

from compat_callbacks import BackupAndRestore
from tests.training.runs import At, Watcher, kill, model_of, train

runtime, folder, moment = sys.argv[1:]
if runtime == "graph":
    tf.compat.v1.disable_eager_execution()
keras = importlib.import_module("keras" if runtime == "keras3" else "tf_keras")


def die_in_the_checkpoint():
    save = tf.raw_ops.SaveV2

    def half_save(prefix, **arguments):
        save(prefix=prefix, **arguments)
        data = Path(f"{prefix}.data-00000-of-00001")
        Path(f"{data}.tempstate123").write_bytes(data.read_bytes()[:10])
        data.write_bytes(b"")
        kill()

    tf.raw_ops.SaveV2 = half_save


def die_before_the_manifest():
    tf.io.gfile.rename = lambda *_, **__: kill()


killers = {
    "between epochs": [At(1, action=kill)],
    "in mid-epoch": [At(1, 4, kill)],
    "in the checkpoint": [At(2, 1, die_in_the_checkpoint)],
    "before the manifest": [At(2, 3, die_before_the_manifest)],
    "never": [],
}


class Reporter(Watcher):
    def on_batch_begin(self, batch, logs=None):
        print(self.epochs[-1], batch, flush=True)


model = model_of(keras)
backup, rows = BackupAndRestore(Path(folder, "backup"), save_freq=4), Path(folder, "log.csv")
history = train(model, [backup, keras.callbacks.CSVLogger(rows), Reporter(), *killers[moment]])
assert history.epoch == [0, 1, 2]
np.savez(Path(folder, "weights.npz"), *model.get_weights())
