"""Training with an adapter, over training with the library's own early stopping, on one thread.

    python benchmarks/adapter_speed.py [LIBRARY ...]

Both train for the same number of steps, so the ratio is what scoring, folding and checking cost.
It is of the quickest of three turns each. Balanced class weights make `auto` fit an intercept.
"""

import sys
import time

from boosters import Task, Training
from libraries import print_for_each


def ratio(train: Training, task: Task, n_steps: int) -> str:
    seconds: dict[bool, list[float]] = {True: [], False: []}
    for ours in (True, False) * 3:
        started = time.process_time()
        train(task, ours, n_steps, n_steps)
        seconds[ours].append(time.process_time() - started)
    return f"{min(seconds[True]) / min(seconds[False]):.2f}"


if __name__ == "__main__":
    print_for_each(ratio, sys.argv[1:], n_rounds=100, n_epochs=10)
