import json
import signal
import socket

import numpy as np
import pytest
import tensorflow as tf

from compat_callbacks import KerasTrainer
from tests.logs import Logged, event_files
from tests.processes import PythonProcess
from tests.training.runs import assert_same_weights, batches, linear

pytestmark = pytest.mark.slow


@pytest.fixture
def start(pytestconfig, tmp_path):
    processes = []

    def start(job, *arguments, env=None):
        command = "-m", "tests.training.distributed_run", job, tmp_path, *arguments
        processes.append(PythonProcess(*command, cwd=pytestconfig.rootpath, env=env))
        return processes[-1]

    yield start
    for process in processes:
        process.kill()


@pytest.mark.parametrize("runtime", ["eager", "keras3"])
def test_mirrored_strategy_resumes_and_uses_every_batch(keras, runtime, start, tmp_path):
    result = start(runtime).wait()
    assert result.returncode == 0, result.stderr
    assert Logged(tmp_path / "run").steps("validation/epoch_loss") == [0, 1]


def test_two_workers_restart_after_one_is_killed(start, tmp_path):
    def start_both(*arguments):
        with socket.create_server(("127.0.0.1", 0)) as one, socket.create_server(("127.0.0.1", 0)) as other:
            cluster = {"worker": [f"127.0.0.1:{server.getsockname()[1]}" for server in (one, other)]}
        configs = [{"cluster": cluster, "task": {"type": "worker", "index": index}} for index in (0, 1)]
        return [start("workers", *arguments, env={"TF_CONFIG": json.dumps(config)}) for config in configs]

    chief, victim = start_both(1)
    result = victim.wait()
    assert result.returncode == -signal.SIGKILL, result.stderr
    chief.kill()
    chief.wait()
    for worker in start_both():
        result = worker.wait()
        assert result.returncode == 0, result.stderr
        assert result.stdout.splitlines() == ["[1, 2]"]

    expected = list(np.load(tmp_path / "unbroken-0.npz").values())
    for rank in (0, 1):
        assert_same_weights(list(np.load(tmp_path / f"broken-{rank}.npz").values()), expected, atol=1e-6)
    folder = tmp_path / "broken"
    assert sorted(path.name for path in folder.iterdir()) == ["ckpnt", "train", "validation"]
    assert sorted(path.stem for path in folder.glob("ckpnt/*.index")) == ["best", "latest"]
    assert len(event_files(folder / "train")) == 2
    logged = Logged(folder)
    assert logged.steps("train/epoch_loss") == logged.steps("validation/epoch_loss") == [0, 1, 2]
    assert sorted(path.stem for path in tmp_path.glob("ranks/*.index")) == [
        "model.ckpt-0001",
        "model.ckpt-0002",
    ]


@pytest.mark.parametrize("runtime", ["graph"])
def test_graph_mode_under_a_strategy_is_refused(keras, tmp_path):
    trainer = KerasTrainer(tf.distribute.MirroredStrategy(["CPU:0"]), model_dir=tmp_path)
    with pytest.raises(ValueError, match="under MirroredStrategy: graph mode"):
        trainer.train(lambda: linear(keras), lambda context: batches())
    assert not list(tmp_path.iterdir())


def test_other_strategies_are_refused(tmp_path):
    for strategy in (None, tf.distribute.OneDeviceStrategy("CPU:0")):
        with pytest.raises(ValueError, match="Expected strategy to be"):
            KerasTrainer(strategy, model_dir=tmp_path)
