"""`make test-gpu`. Each test starts fresh processes, since CUDA does not survive a fork."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.legacy.scripts import DATA, output_of, write
from tests.migrate.support import rewrite

pytestmark = pytest.mark.gpu
SCRIPTS = DATA / "devices"
COMMAND = ("-m", "compat_callbacks")


def python(*arguments, cwd, **variables):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, env={**os.environ, **variables}, capture_output=True, text=True)


@pytest.fixture(scope="module", autouse=True)
def _gpu():
    if not shutil.which("nvidia-smi"):
        pytest.skip("this machine has no NVIDIA driver: `nvidia-smi` was not found")
    code = "import tensorflow as tf; print(len(tf.config.list_physical_devices('GPU')))"
    if output_of(python("-c", code, cwd=".")) == "0":
        pytest.skip("TensorFlow sees no GPU: is the `cuda` extra installed?")


def test_the_gpus_own_kernels_compute_what_their_stand_ins_do(tmp_path):
    done = python(*COMMAND, "run", SCRIPTS / "for_gpus.py", cwd=tmp_path)
    errors = json.loads(output_of(done))
    assert "sees no GPU" not in done.stderr
    assert {name: error for name, error in errors.items() if not error < 1e-3} == {}


def test_a_sessions_options_count_after_a_dataset(tmp_path):
    source = """
        import tensorflow as tf
        tf.data.Dataset.range(4).map(lambda value: value + 1)
        options = tf.GPUOptions(per_process_gpu_memory_fraction=%s, visible_device_list="0")
        session = tf.Session(config=tf.ConfigProto(gpu_options=options))
        print(next(each.memory_limit_bytes for each in session.list_devices() if each.device_type == "GPU"))
    """
    limits = [
        int(output_of(python(*COMMAND, "run", write(tmp_path / "main.py", source % share), cwd=tmp_path)))
        for share in (0.1, 0.2)
    ]
    assert limits[1] / limits[0] == pytest.approx(2, rel=0.05)


@pytest.mark.parametrize("name", ["pinned.py", "cudnn_model.py"])
def test_run_on_the_gpu_agrees_with_the_original_on_the_cpu(tmp_path, name, original):
    write(tmp_path / name, (SCRIPTS / name).read_text().replace("/device:XLA_CPU:0", "/gpu:0"))
    done = python(*COMMAND, "ab", "--original", name, cwd=tmp_path)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("name", ["growth.py", "k23/padded.py", "cudnn_model.py"])
def test_a_migrated_script_trains_on_the_gpu_as_the_old_one_does(tmp_path, name):
    old, new = (shutil.copytree(SCRIPTS, tmp_path / side) / name for side in ("old", "new"))
    assert rewrite("keras3", new) == 0
    output_of(python(new, cwd=tmp_path))
    done = python(*COMMAND, "ab", old, new, cwd=tmp_path)
    assert done.returncode == 0, done.stdout + done.stderr
