"""How long the commands take to start."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from measuring import REPEATS, print_header, print_row

OLD_SCRIPT = Path(__file__).parents[1] / "examples" / "old_digits.py"
OURS = ["-m", "compat_callbacks"]


def seconds(arguments, environment):
    start = time.perf_counter()
    done = subprocess.run([sys.executable, *arguments], capture_output=True, env=environment)
    # `check` exits with 1 for its findings.
    if done.returncode != ("check" in arguments):
        sys.exit(done.stderr.decode())
    return time.perf_counter() - start


def main():
    # An installed package has its bytecode.
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder, "imports.py")
        script.write_text("import tensorflow\nimport keras\n")
        commands = {
            "`--help`": ([*OURS, "--help"], {}),
            "`check` on one script": ([*OURS, "check", OLD_SCRIPT], {}),
            "`import tensorflow, keras`": ([script], {}),
            "`import tensorflow, tf_keras`, as legacy Keras": (
                ["-c", "import tensorflow, tf_keras"],
                {"TF_USE_LEGACY_KERAS": "1"},
            ),
            "`run` on a script that imports both": ([*OURS, "run", script], {}),
        }
        rounds = [
            [seconds(arguments, environment | extra) for arguments, extra in commands.values()]
            for _ in range(2 * REPEATS + 1)
        ]
    print_header("start-up", "whole process")
    for name, times in zip(commands, zip(*rounds, strict=True), strict=True):
        print_row(name, f"{statistics.median(times):.2f} s")


if __name__ == "__main__":
    main()
