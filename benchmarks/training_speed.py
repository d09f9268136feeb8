"""How long a default model takes to train and score, beside pytabkit, on one thread.

Each time is that of the quickest repeat, after a short warm-up of every side. Ours runs to the
test scores; pytabkit's is its fit alone. Use a quiet machine.
"""

import argparse
import sys
import time
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from peer import Peer, Task, add_peer_option, fit_ours, markdown_table

from rtc_bench.models import find_model

CRITERIA = {
    "xgboost": ("logloss", "brier", "error", "auroc", "ts-refinement", "brier-refinement"),
    "realmlp": ("ts-refinement",),
}
WARM_UP_STEPS = 2
HEADER = [
    "Model",
    "Table",
    "Steps",
    "Ours (s)",
    "pytabkit (s)",
    "Speed-up",
    "Bare (s)",
    "Ours / bare",
]


def main() -> None:
    options = _parse_options()
    rows = []
    with Peer(options.peer_python) as peer:
        versions = ", ".join(f"{name} {version}" for name, version in peer.call("versions").items())
        for model in options.models:
            steps = options.rounds if model == "xgboost" else options.epochs
            for table in options.tables:
                print(f"{model} on {table}", file=sys.stderr, flush=True)
                task = Task(table, model, CRITERIA[model], steps=steps, device=options.device)
                rows.append(_compare(task, peer, options.repeats))
    print(f"On {options.device}, beside {versions}\n\n{markdown_table(HEADER, rows)}")


def _parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", nargs="+", choices=CRITERIA, help="default: all for the device")
    parser.add_argument("--tables", nargs="+", default=("magic", "letter"), help="bundled tables")
    parser.add_argument("--device", choices=("cpu", "cuda"), default="cpu")
    parser.add_argument("--epochs", type=int, help="of RealMLP (default: the paper's 256)")
    parser.add_argument("--rounds", type=int, help="of XGBoost (default: the paper's 100)")
    parser.add_argument("--repeats", type=int, default=3)
    add_peer_option(parser)
    options = parser.parse_args()
    possible = list(CRITERIA) if options.device == "cpu" else ["realmlp"]
    options.models = options.models or possible
    if not set(options.models) <= set(possible):
        parser.error("XGBoost trains on the CPU only")
    if any(
        count is not None and count < 1
        for count in (options.epochs, options.rounds, options.repeats)
    ):
        parser.error("--epochs, --rounds and --repeats start at 1")
    return options


def _compare(task: Task, peer: Peer, repeats: int) -> list[str]:
    sides: list[Callable[[Task], float]] = [
        lambda task: fit_ours(task)["seconds"],
        lambda task: peer.fit(task)["seconds"],
    ]
    if task.model == "xgboost":
        sides.append(_bare_xgboost_seconds)
    for side in sides:
        side(replace(task, steps=WARM_UP_STEPS))
    # The sides take turns, so that a slow spell of the machine falls on all of them.
    ours, theirs, *bare = np.min([[side(task) for side in sides] for _ in range(repeats)], axis=0)
    row = [task.model, task.table, str(task.n_steps), f"{ours:.2f}", f"{theirs:.2f}"]
    floor = [f"{bare[0]:.2f}", f"{ours / bare[0]:.2f}×"] if bare else ["", ""]
    return [*row, f"{theirs / ours:.1f}×", *floor]


def _bare_xgboost_seconds(task: Task) -> float:
    """The floor: training with nothing predicted or scored."""
    import xgboost

    problem = task.load().split(task.split).problem
    features = problem.train
    values = np.hstack([features.numerical, features.categorical], dtype=np.float32)
    types = ["q"] * features.numerical.shape[1] + ["c"] * len(features.n_categories)
    parameters = {**find_model("xgboost", "tabular").defaults, "tree_method": "hist", "nthread": 1}
    if problem.n_classes == 2:
        parameters |= {"objective": "binary:logistic"}
    else:
        # Without base_score, later versions than the paper's would grow other trees.
        parameters |= {
            "objective": "multi:softprob",
            "num_class": problem.n_classes,
            "base_score": 0.5,
        }
    started = time.perf_counter()
    matrix = xgboost.DMatrix(
        values, problem.train_labels, feature_types=types, enable_categorical=True, nthread=1
    )
    xgboost.train(parameters, matrix, task.n_steps)
    return time.perf_counter() - started


if __name__ == "__main__":
    main()
