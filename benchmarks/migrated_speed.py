"""The old workloads after a proved `migrate --to keras3`, beside the real TensorFlow 1.15.5."""

import argparse
import ast
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from measuring import print_header, print_row

from compat_callbacks.originals import environment

SOURCE = Path(__file__).with_name("old_workloads.py")
WORKLOADS = ("dense", "convnet", "lstm", "agent", "session")
PROVED_STEPS = 40  # more than `kept.fit` takes in one call
TIMER = """
import time, main
wall, cpu = time.perf_counter(), time.process_time()
main.{workload}()
print(time.perf_counter() - wall, time.process_time() - cpu)
"""


def script_of(workload: str) -> str:
    """Without the other workloads, since a script is either ported or rewritten."""
    tree = ast.parse(SOURCE.read_text())
    last = max(at for at, node in enumerate(tree.body) if isinstance(node, ast.FunctionDef))
    wanted = (None, workload) if workload == "session" else (None, "fit", workload)
    tree.body = [node for node in tree.body[: last + 1] if getattr(node, "name", None) in wanted]
    tree.body = [node for node in tree.body if workload != "session" or "keras" not in ast.unparse(node)]
    return f'{ast.unparse(tree)}\n\nif __name__ == "__main__":\n    {workload}()\n'


def output_of(folder: Path, *command: object) -> str:
    arguments, variables = list(map(str, command)), environment.process_environment()
    done = subprocess.run(arguments, cwd=folder, env=variables, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stdout + done.stderr)
    return done.stdout


def measure(workload: str, rounds: int) -> list[list[list[float]]]:
    """For each round, the wall and CPU seconds of the old script and of the new one."""
    with tempfile.TemporaryDirectory() as scratch:
        old, new = Path(scratch, "old"), Path(scratch, "new")
        for folder in (old, new):
            folder.mkdir()
            (folder / "main.py").write_text(script_of(workload))
        migrate = ["migrate", "--to", "keras3", ".", "--keras", "2.2.4", "--write", "--prove", "main.py"]
        output_of(new, sys.executable, "-m", "compat_callbacks", *migrate, "--steps", PROVED_STEPS)
        sides = [(old, environment.original_python()), (new, sys.executable)]
        timer = TIMER.format(workload=workload)
        return [
            [list(map(float, output_of(*side, "-c", timer).split())) for side in sides] for _ in range(rounds)
        ]


def with_range(values: list[float], unit: str = "") -> str:
    return f"{statistics.median(values):.2f}{unit} ({min(values):.2f} to {max(values):.2f})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", default=WORKLOADS, help=f"some of: {', '.join(WORKLOADS)}")
    parser.add_argument("--rounds", type=int, default=9, help="the runs of each side (default: 9)")
    options = parser.parse_args()
    if options.rounds < 1 or not set(options.workloads) <= set(WORKLOADS):
        parser.error(f"expected at least one round, and workloads among: {', '.join(WORKLOADS)}")
    print_header("Workload", "Clock", "TensorFlow 1.15.5", "After `keras3`", "Share")
    for workload in options.workloads:
        rounds = measure(workload, options.rounds)
        for at, clock in enumerate(("Wall", "CPU")):
            old, new = ([turn[side][at] for turn in rounds] for side in (0, 1))
            shares = [after / before for before, after in zip(old, new, strict=True)]
            print_row(workload, clock, with_range(old, " s"), with_range(new, " s"), with_range(shares))


if __name__ == "__main__":
    main()
