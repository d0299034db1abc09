"""What a script exports under `run` holds none of the ops that we add to its graph."""

import pytest

from tests.legacy.scripts import output_of, run, write
from tests.processes import run_python

EXPORT = """
import json, sys
import numpy as np
import tensorflow as tf

if sys.argv[1] == "keras":
    import keras
else:
    keras = tf.keras
L = keras.layers
x = np.random.RandomState(0).rand(8, 3, 2)
first = L.SimpleRNN(2, stateful=True, batch_input_shape=(4, 3, 2))
model = keras.Sequential([first, L.Dropout(0.5), L.Dense(1)])
model.compile("sgd", "mse")
if sys.argv[2] == "summary":
    tf.summary.scalar("level", tf.reduce_mean(model.output))
board = keras.callbacks.TensorBoard("logs", histogram_freq=1, batch_size=4, write_grads=True)
model.fit(x, x[:, 0, 0], 4, validation_split=0.5, verbose=0, callbacks=[board])
merged = tf.summary.merge_all()
session = keras.backend.get_session()
model.reset_states()
tf.saved_model.simple_save(session, "served", {"x": model.input}, {"y": model.output})
tf.train.Saver().save(session, "./saved")
tf.train.write_graph(session.graph, ".", "graph.pbtxt")
frozen = tf.graph_util.convert_variables_to_constants(session, session.graph_def, [model.output.op.name])
tf.train.write_graph(frozen, ".", "frozen.pb", as_text=False)
model.save("model.h5")
names = [model.input.name, model.output.name, merged.name]
print(json.dumps([names, x[:4].tolist(), model.predict(x[:4]).ravel().tolist()]))
# The live graph still has all that the callback needs.
model.fit(x, x[:, 0, 0], 4, validation_split=0.5, verbose=0, callbacks=[board])
"""
LOAD = """
import json, sys
import numpy as np
import tensorflow.compat.v1 as tf

(x, y, merged), rows, expected = json.loads(sys.argv[1])
for load in (
    lambda session: tf.saved_model.load(session, ["serve"], "served"),
    lambda session: tf.train.import_meta_graph("saved.meta").restore(session, "./saved"),
):
    with tf.Graph().as_default(), tf.Session() as session:
        load(session)
        found, summary = session.run([y, merged], {x: rows})
        np.testing.assert_allclose(found.ravel(), expected, rtol=1e-4)
        print([value.tag for value in tf.Summary.FromString(summary).value])
"""


@pytest.mark.parametrize(("keras", "summary"), [("keras", "summary"), ("tf.keras", "none")])
def test_exports_hold_nothing_of_ours_and_load_without_us(keras, summary, tmp_path):
    done = run(write(tmp_path / "export.py", EXPORT), keras, summary, cwd=tmp_path)
    printed = output_of(done)
    assert "LoggingWarning" not in done.stderr
    for name in ("served/saved_model.pb", "saved.meta", "graph.pbtxt", "frozen.pb", "model.h5"):
        content = (tmp_path / name).read_bytes()
        assert [word for word in (b"compat_callbacks", b"PyFunc", b"DeepCopy") if word in content] == [], name
    tags = output_of(run_python(write(tmp_path / "load.py", LOAD), printed, cwd=tmp_path))
    assert tags.splitlines() == [str(["level"] if summary == "summary" else [])] * 2
