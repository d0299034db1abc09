"""What a user sees: the real TensorBoard server, on loopback, reading a log folder that has been moved."""

import contextlib
import json
import re
import subprocess
import sys
import time
import urllib.parse
import urllib.request
from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf

from compat_callbacks import LoggingWarning
from tests.models import chain, fit

pytestmark = pytest.mark.slow

TOKENS = np.arange(16 * 2, dtype="int32").reshape(16, 2) % 5
WORDS = ["zéro", "one", "two", "three", "four"]


@contextlib.contextmanager
def tensorboard(log_dir):
    command = [
        sys.executable,
        "-m",
        "tensorboard.main",
        "--logdir",
        log_dir,
        "--host",
        "127.0.0.1",
        "--port",
        "0",
    ]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = next(
                found[0] for line in server.stderr if (found := re.search(r"http://127\S+/", line))
            )
            opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

            def get(route, **query):
                with opener.open(f"{address}data/plugin/{route}?{urllib.parse.urlencode(query)}") as reply:
                    return reply.read()

            yield get
        finally:
            server.terminate()


def train(keras, boards):
    layers = keras.layers
    tokens = keras.Input((2,), dtype="int32")
    nested = keras.Model(tokens, layers.Embedding(5, 3, name="words")(tokens), name="encoder")
    model = chain(keras, nested, layers.Flatten(name="flat"), shape=(2,), dtype="int32")
    fit(model, boards, x=TOKENS, validation_data=(TOKENS[:4], np.ones((4, 1))), epochs=2)
    return model


def test_tensorboard_serves_every_dashboard_for_every_runtime(boards, tmp_path):
    import keras
    import tf_keras

    # Labels as a spreadsheet saves them, outside the log folder.
    labels = tmp_path / "my labels.tsv"
    labels.write_bytes("\r\n".join([*WORDS, "", ""]).encode("utf-8-sig"))
    runtimes = {"graph": tf_keras, "eager": tf_keras} | ({"keras3": keras} if hasattr(keras, "ops") else {})
    tables = {}
    for runtime, module in runtimes.items():
        outputs = {"embeddings_layer_names": ["flat"], "embeddings_data": TOKENS[:5], "batch_size": 2}
        options = {
            "write_graph": True,
            "write_images": True,
            "embeddings_freq": 1,
            "embeddings_metadata": labels,
        }
        with tf.Graph().as_default() if runtime == "graph" else contextlib.nullcontext():
            model = train(module, boards(tmp_path / "logs" / runtime, v1=outputs, **options))
            tables[runtime] = model.get_weights()[0]
    labels.unlink()
    moved = (tmp_path / "logs").rename(tmp_path / "moved")

    with tensorboard(moved) as get:
        for _ in range(240):
            if len(json.loads(get("images/tags"))) >= 2 * len(runtimes):
                break
            time.sleep(0.25)
        for runtime, table in tables.items():
            v1 = f"{runtime}/v1", "head/kernel_0", "head/kernel_0_1/image/0", "flat", table[TOKENS[:5]]
            name = "head/kernel" if runtime == "keras3" else "head/kernel_0"
            v2 = f"{runtime}/v2/train", f"{name}/histogram", f"{name}/image", "encoder/words", table
            for run, histogram, image, layer, points in (v1, v2):
                assert len(json.loads(get("scalars/scalars", run=run, tag="epoch_loss"))) == 2
                assert len(json.loads(get("histograms/histograms", run=run, tag=histogram))) == 2
                shown = json.loads(get("images/images", run=run, tag=image))[0]
                query = dict(urllib.parse.parse_qsl(shown["query"]))
                assert get("images/individualImage", **query).startswith(b"\x89PNG")
                assert b"MatMul" in get("graphs/graph", run=run)
                (embedding,) = json.loads(get("projector/info", run=run))["embeddings"]
                assert embedding["tensorName"].startswith(layer)
                tensor = {"run": run, "name": embedding["tensorName"]}
                np.testing.assert_allclose(
                    np.frombuffer(get("projector/tensor", **tensor), "float32"), points.ravel()
                )
                assert get("projector/metadata", **tensor).decode().splitlines() == WORDS


def test_the_projector_keeps_five_checkpoints_and_spares_the_users_own(
    keras, board_class, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    state = 'model_checkpoint_path: "model.ckpt-7"\n'
    run = Path(board_class(tmp_path).writer.get_logdir())
    (run / "checkpoint").write_text(state)
    options = {"embeddings_layer_names": ["head"], "embeddings_data": np.ones((3, 3)), "profile_batch": 0}
    with pytest.warns(LoggingWarning, match="later.tsv"):
        fit(
            chain(keras),
            [board_class(".", embeddings_freq=1, embeddings_metadata="later.tsv", **options)],
            epochs=7,
        )
    assert sorted(path.stem[-1] for path in tmp_path.rglob("*.index")) == list("23456")
    assert (run / "checkpoint").read_text() == state
    config = (run / "projector_config.pbtxt").read_text()
    assert f'"{run}/keras_embedding.ckpt-6"' in config and 'metadata_path: "later.tsv"' in config
