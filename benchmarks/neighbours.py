"""What `run` adds to the hot calls that it restores, in CPU time: python benchmarks/neighbours.py"""

import subprocess
import sys
import time
import timeit

SETUP = "import numpy as np; row = np.ones(3); loss = np.float32(1)"
CALLS = ("np.array([1, 2, 3])", "np.asarray(row)", "np.vstack([row, row])", "loss * 2", "row + row")
REPEATS = 20_000

if sys.argv[1:] == ["measure"]:
    for call in CALLS:
        best = min(timeit.repeat(call, SETUP, time.process_time, 5, REPEATS, globals()))
        print(f"  {call:24}{best / REPEATS * 1e6:.2f} µs")
else:
    for name, start in (("python", []), ("run", ["-m", "compat_callbacks", "run", "--quiet"])):
        print(name, flush=True)
        subprocess.run([sys.executable, *start, __file__, "measure"], check=True)
