"""Real strategies, each in processes of its own: devices and clusters are set once per process."""

import json
import socket
from pathlib import Path

import numpy as np
import pytest

from tests.logs import Logged, event_files
from tests.processes import PythonProcess, run_python

pytestmark = pytest.mark.slow

SCRIPT = Path(__file__).with_name("distributed_fit.py")
EXAMPLES = Path(__file__).parents[2] / "examples"


def test_mirrored_strategy_logs_what_one_device_logs(runtime, tmp_path):
    done = run_python(SCRIPT, runtime, "mirrored", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    warnings = json.loads(done.stdout.splitlines()[-1])
    for dialect in ("v1", "v2"):
        single, mirrored = (Logged(tmp_path / strategy / dialect) for strategy in ("single", "mirrored"))
        assert mirrored.epoch_losses == pytest.approx(single.epoch_losses, rel=1e-4)
        assert mirrored.weights.keys() == single.weights.keys()
        for name in ("hidden/kernel", "hidden/bias", "head/kernel", "head/bias"):
            points = single.weights[name]
            assert mirrored.weights[name][-1][1].high == pytest.approx(points[-1][1].high, abs=1e-5)
        if runtime == "graph":
            continue
        assert {tag: mirrored.steps(tag) for tag in mirrored.series} == {
            t: single.steps(t) for t in single.series
        }
        for kind in ("gradients", "activations"):
            for name, points in getattr(single, kind).items():
                ours, theirs = (
                    [(h.count, h.low, h.high) for _, h in p] for p in (getattr(mirrored, kind)[name], points)
                )
                np.testing.assert_allclose(ours, theirs, rtol=1e-3, atol=1e-5, err_msg=name)
        assert len([tag for tag in mirrored.series if "talk" in tag and "valid" not in tag]) >= 3
        assert list((tmp_path / "mirrored" / dialect).rglob("*ckpt-1.index"))
    assert len(warnings) == (2 if runtime == "graph" else 0), warnings


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@pytest.mark.parametrize("runtime", ["graph", "eager"])  # Keras 3 itself cannot train on several workers.
def test_of_two_workers_only_the_chief_writes(runtime, tmp_path):
    cluster = {"worker": [f"127.0.0.1:{free_port()}" for _ in range(2)]}
    workers = []
    for index in range(2):
        (tmp_path / str(index)).mkdir()
        config = json.dumps({"cluster": cluster, "task": {"type": "worker", "index": index}})
        workers.append(
            PythonProcess(SCRIPT, runtime, "workers", cwd=tmp_path / str(index), env={"TF_CONFIG": config})
        )
    chief, other = (worker.wait() for worker in workers)
    assert (chief.returncode, other.returncode) == (0, 0), chief.stderr + other.stderr
    assert not list((tmp_path / "1").iterdir())
    assert ["Only weight histograms" in warning for warning in json.loads(chief.stdout.splitlines()[-1])] == [
        True,
        True,
    ]
    for dialect in ("v1", "v2"):
        folder = tmp_path / "0" / "workers" / dialect
        log = Logged(folder)
        assert len(log.epoch_losses) == len(log.weights["norm/moving_mean"]) == 2
        if runtime != "graph":
            assert list(folder.rglob("*ckpt-1.index"))
            assert any(tag.endswith("talk_mean") for tag in log.series)
        assert len(event_files(folder)) == (1 if dialect == "v1" else 2)


def test_the_custom_loop_example_logs_through_the_callbacks_writer(tmp_path):
    done = run_python(EXAMPLES / "custom_loop.py", tmp_path)
    assert done.returncode == 0, done.stderr
    log = Logged(tmp_path)
    assert log.steps("train/step_loss") == list(range(1, 31))
    assert log.steps("train/epoch_loss") == [0, 1, 2]
    assert log.epoch_losses[-1] < log.epoch_losses[0]
    assert {len(points) for points in log.weights.values()} == {3}
