"""What our callbacks add to `fit`, beside the stock ones; and eager gradients beside graph mode's."""

from dataclasses import replace

from measuring import median_costs, print_header, print_row
from workloads import Workload, fit_cost

GRADIENTS = {"histogram_freq": 1, "write_grads": True}
WIDE, DEEP = Workload("graph", 4, 512, GRADIENTS), Workload("graph", 50, 8, GRADIENTS)
PROJECTOR = {"embeddings_freq": 1, "embeddings_layer_names": ["dense0", "dense1"]}
AGAINST_STOCK = {
    "graph mode, 4 x 512, histograms and gradients": WIDE,
    "graph mode, 50 x 8, histograms and gradients": DEEP,
    "graph mode, 2 x 64, projector on 4096 rows": Workload("graph", 2, 64, PROJECTOR, projector_rows=4096),
    "Keras 3, V2, 2 x 2560, weight histograms": Workload(
        "keras3", 2, 2560, {"histogram_freq": 1}, "v2", rows=64, validation_rows=32
    ),
    'Keras 3, V2, 3000 tiny batches, update_freq="batch"': Workload(
        "keras3", 1, 4, {"update_freq": "batch"}, "v2", rows=1500 * 32, validation_rows=32
    ),
}


def main() -> None:
    print_header("workload", "fit alone", "stock adds", "ours adds", "share")
    for name, workload in AGAINST_STOCK.items():
        alone, stock, ours = median_costs(
            fit_cost, [(workload, whose) for whose in ("none", "stock", "ours")]
        )
        share = (ours - alone).seconds / (stock - alone).seconds
        print_row(name, f"{alone.seconds:.2f} s", stock - alone, ours - alone, f"{share:.1%}")

    runtimes = ("graph", "eager", "keras3")
    print_header("histograms and gradients", *(f"{runtime} adds" for runtime in runtimes))
    for name, workload in {"4 x 512": WIDE, "50 x 8": DEEP}.items():
        variants = [
            (replace(workload, runtime=runtime), whose) for runtime in runtimes for whose in ("none", "ours")
        ]
        costs = median_costs(fit_cost, variants)
        added = [(ours - alone).seconds for alone, ours in zip(costs[::2], costs[1::2], strict=True)]
        print_row(name, *(f"{seconds:.2f} s ({seconds / added[0]:.1f}x)" for seconds in added))


if __name__ == "__main__":
    main()
