"""Times `compat-callbacks compare` against EventAccumulator merely loading the same two logs.

python benchmarks/compare_logs.py [--scalars N]
"""

import argparse
import math
import os
import struct
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from google_crc32c import value as crc32c
from tensorboard.compat.proto import types_pb2
from tensorboard.compat.proto.event_pb2 import Event

METRICS = ("loss", "accuracy", "precision", "recall", "auc")
BATCHES_PER_EPOCH, BATCH_SIZE = 1000, 32

# It reports its own time, which leaves out its imports, TensorFlow's among them.
LOAD = """
import sys, time
import tensorflow
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
start = time.perf_counter()
loaded = [EventAccumulator(path, {"scalars": 0, "tensors": 0}).Reload() for path in sys.argv[1:]]
print(time.perf_counter() - start)
"""


def checked(data):
    checksum = crc32c(data)
    return data + struct.pack("<I", ((checksum >> 15 | checksum << 17) + 0xA282EAD8) & 0xFFFFFFFF)


def write_log(folder, scalars, is_v2):
    """One training, in v1's dialect or in v2's, where `batch_loss` is a running mean."""
    folder.mkdir(parents=True)
    with (folder / "events.out.tfevents.1.bench").open("wb") as file:

        def write(event):
            payload = event.SerializeToString()
            file.write(checked(struct.pack("<Q", len(payload))) + checked(payload))

        def write_scalar(tag, step, number):
            event = Event(wall_time=time.time(), step=step)
            value = event.summary.value.add(tag=tag)
            if is_v2:
                value.metadata.plugin_data.plugin_name = "scalars"
                value.tensor.dtype = types_pb2.DT_FLOAT
                value.tensor.tensor_content = struct.pack("<f", number)
            else:
                value.simple_value = number
            write(event)

        write(Event(wall_time=time.time(), file_version="brain.Event:2"))
        total = 0.0
        for batch in range(scalars // len(METRICS)):
            epoch, earlier = divmod(batch, BATCHES_PER_EPOCH)
            loss = 1.5 + math.sin(batch)
            total = loss + (total if earlier else 0.0)
            mean = total / (earlier + 1)
            for metric in METRICS:
                write_scalar(
                    f"batch_{metric}", batch + is_v2, loss if metric == "loss" and not is_v2 else mean
                )
            for metric in METRICS if earlier + 1 == BATCHES_PER_EPOCH else ():
                write_scalar(f"epoch_{metric}", epoch if is_v2 else (batch + 1) * BATCH_SIZE, mean)


def measure(*arguments):
    """The wall time, peak megabytes and output of `python ARGUMENTS`."""
    start = time.perf_counter()
    environment = {**os.environ, "TF_CPP_MIN_LOG_LEVEL": "3"}
    with subprocess.Popen([sys.executable, *arguments], stdout=subprocess.PIPE, env=environment) as process:
        output = process.stdout.read().decode()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{arguments} failed:\n{output}")
    bytes_per_unit = 1 if sys.platform == "darwin" else 1024
    return time.perf_counter() - start, usage.ru_maxrss * bytes_per_unit / 1e6, output


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--scalars", type=int, default=500_000, help="in each log (default: %(default)s)")
    most = parser.parse_args().scalars
    for scalars in (most // 10, most):
        with tempfile.TemporaryDirectory() as folder:
            a, b = Path(folder, "a"), Path(folder, "b")
            write_log(a, scalars, is_v2=False)
            write_log(b / "train", scalars, is_v2=True)
            seconds, megabytes, _ = measure("-m", "compat_callbacks", "compare", a, b, "--strict")
            print(f"compare, 2 x {scalars:,} scalars, whole process: {seconds:.2f} s, {megabytes:.0f} MB")
            if scalars == most:
                _, their_megabytes, output = measure("-c", LOAD, a, b / "train")
                theirs = float(output)
                print(f"EventAccumulator, without its imports: {theirs:.2f} s, {their_megabytes:.0f} MB")
                print(
                    f"compare takes 1/{theirs / seconds:.1f} of that time (target: at most 1/3, and 300 MB)"
                )


if __name__ == "__main__":
    main()
