"""The memory that `convert` takes for a ResNet50 with random weights, saved by Keras 2.2.4."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from measuring import print_header, print_row

from compat_callbacks.originals import environment

SAVE = """
import keras
keras.Sequential([keras.layers.Dense(1, input_shape=(1,))]).save("tiny.h5")
keras.applications.ResNet50(weights=None).save("resnet50.h5")
"""
# The old model runs in a child process, whose peak on Linux is never below its parent's at the start.
CONVERT = """
import resource, sys
from compat_callbacks import cli
code = cli.main(["convert", sys.argv[1] + ".h5", sys.argv[1] + ".keras"])
print(*(resource.getrusage(who).ru_maxrss / 1024 for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)))
sys.exit(code)
"""


def peaks(name: str) -> list[float]:
    done = subprocess.run(
        [sys.executable, "-c", CONVERT, name], stdout=subprocess.PIPE, text=True, check=True
    )
    return [float(number) for number in done.stdout.splitlines()[-1].split()]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        command = [environment.original_python(), "-c", SAVE]
        subprocess.run(command, env=environment.process_environment(), capture_output=True, check=True)
        size = Path("resnet50.h5").stat().st_size / 2**20
        print_header("Process", "One weight", f"ResNet50 ({size:.0f} MB)", "Added, in model sizes")
        for name, least, most in zip(("convert", "old model"), peaks("tiny"), peaks("resnet50"), strict=True):
            print_row(name, f"{least:.0f} MB", f"{most:.0f} MB", f"{(most - least) / size:.1f}")


if __name__ == "__main__":
    main()
