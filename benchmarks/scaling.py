"""Whether time grows no faster than the work, and memory stays flat over long runs.

The argument `time` or `memory` chooses one of the two.
"""

import gc
import sys
from dataclasses import replace
from pathlib import Path

from measuring import in_fresh_process, median_costs, print_header, print_row
from workloads import Workload, callbacks, dense_model, fit_cost, load_keras, random_rows

EVERYTHING = {"histogram_freq": 1, "write_grads": True, "update_freq": "batch"}
BASE = Workload("graph", 5, 8, EVERYTHING, rows=64, validation_rows=512)
TENFOLD = {
    "weights": (replace(BASE, width=200), replace(BASE, width=632)),
    "layers": (replace(BASE, layers=10), replace(BASE, layers=100)),
    "validation batches": (replace(BASE, validation_rows=3_200), replace(BASE, validation_rows=32_000)),
    "batch events": (replace(BASE, rows=16_000), replace(BASE, rows=160_000)),
}
LONG_RUN = 1000


def resident_megabytes():
    gc.collect()
    return int(Path("/proc/self/statm").read_text().split()[1]) * 4096 / 2**20


def growth(runtime, dialect, whose, unit):
    """Megabytes gained over the last nine tenths of a long run, whose first tenth warms up."""
    keras = load_keras(runtime)
    workload = Workload(runtime, 2, 8, EVERYTHING, dialect)
    model, boards, x = dense_model(keras, workload), callbacks(keras, workload, whose), random_rows(32, 8)
    sizes = []
    for count in (LONG_RUN // 10, LONG_RUN - LONG_RUN // 10):
        fits, epochs = (count, 1) if unit == "fits" else (1, count)
        for _ in range(fits):
            model.fit(x, x, validation_data=(x, x), epochs=epochs, callbacks=boards, verbose=0)
        sizes.append(resident_megabytes())
    return sizes[1] - sizes[0]


def print_time():
    print_header("ten times the", "ours adds", "and then", "factor")
    for name, pair in TENFOLD.items():
        costs = median_costs(fit_cost, [(workload, whose) for workload in pair for whose in ("none", "ours")])
        small, large = ((costs[i + 1] - costs[i]).seconds for i in (0, 2))
        print_row(name, f"{small:.2f} s", f"{large:.2f} s", f"{large / small:.1f}")


def print_memory():
    print_header(f"memory gained over {LONG_RUN}", "runtime", "no callback", "ours")
    for unit in ("epochs", "fits"):
        for runtime, dialect in (("graph", "v1"), ("eager", "v1"), ("keras3", "v2")):
            gains = [in_fresh_process(growth, runtime, dialect, whose, unit) for whose in ("none", "ours")]
            print_row(unit, f"{runtime}, {dialect}", *(f"{gain:.1f} MB" for gain in gains))


if __name__ == "__main__":
    for name in sys.argv[1:] or ("time", "memory"):
        {"time": print_time, "memory": print_memory}[name]()
