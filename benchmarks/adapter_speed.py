"""Training with an adapter, over training with the library's own early stopping, on one thread.

    python benchmarks/adapter_speed.py [LIBRARY ...]

Both train for the same number of steps, so the ratio is what scoring, folding and checking cost.
It is of the quickest of three turns each. Balanced class weights make `auto` fit an intercept.
"""

import sys
import time

import torch
from boosters import BOOSTERS, TABLES, Task, Training
from networks import NETWORKS
from peer import markdown_table
from threadpoolctl import threadpool_limits

N_ROUNDS, N_EPOCHS = 100, 10


def ratio(train: Training, task: Task, n_steps: int) -> float:
    seconds: dict[bool, list[float]] = {True: [], False: []}
    for ours in (True, False) * 3:
        started = time.process_time()
        train(task, ours, n_steps, n_steps)
        seconds[ours].append(time.process_time() - started)
    return min(seconds[True]) / min(seconds[False])


def main(*libraries: str) -> None:
    torch.set_num_threads(1)
    rows = []
    for library in libraries or BOOSTERS | NETWORKS:
        train, n_steps = (
            (BOOSTERS | NETWORKS)[library],
            N_ROUNDS if library in BOOSTERS else N_EPOCHS,
        )
        for balanced in False, True:
            ratios = [ratio(train, Task.of(table, balanced), n_steps) for table in TABLES]
            rows.append(
                [library, "balanced" if balanced else "none", *(f"{r:.2f}" for r in ratios)]
            )
    print(markdown_table(["Library", "Class weights", *TABLES], rows))


if __name__ == "__main__":
    with threadpool_limits(1):
        main(*sys.argv[1:])
