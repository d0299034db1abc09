"""Five old workloads under `run`, beside the real TensorFlow 1.15.5. Arguments choose among them."""

import statistics
import subprocess
import sys
from pathlib import Path

from measuring import REPEATS, print_header, print_row

from compat_callbacks.originals import environment

SCRIPT = Path(__file__).with_name("old_workloads.py")
WORKLOADS = ("dense", "agent", "session", "convnet", "lstm")


def seconds(command: list[object], workload: str) -> float:
    arguments = [*map(str, command), SCRIPT, workload]
    done = subprocess.run(arguments, env=environment.process_environment(), capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return float(done.stdout)


def main() -> None:
    sides = [
        [environment.original_python()],
        [sys.executable, "-m", "compat_callbacks", "run", "--keras", "2.2.4"],
    ]
    print_header("Workload", "TensorFlow 1.15.5", "`run`", "Share")
    for workload in sys.argv[1:] or WORKLOADS:
        rounds = [[seconds(side, workload) for side in sides] for _ in range(REPEATS)]
        old, new = map(statistics.median, zip(*rounds, strict=True))
        print_row(workload, f"{old:.2f} s", f"{new:.2f} s", f"{new / old:.2f}")


if __name__ == "__main__":
    main()
