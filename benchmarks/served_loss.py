"""The test logloss of the model that a user would serve, after native stopping and after ours.

    python benchmarks/served_loss.py [LIBRARY ...]

It is one split of five bundled tables: a check of the adapters, too small to be evidence.
"""

import sys

import torch
from boosters import BOOSTERS, TABLES, Task, Training
from networks import NETWORKS
from peer import markdown_table
from sklearn.metrics import log_loss
from threadpoolctl import threadpool_limits

N_ROUNDS, N_EPOCHS, PATIENCE = 1000, 100, 20


def losses(train: Training, task: Task, n_steps: int) -> str:
    native, ours = (
        log_loss(
            task.labels[2], train(task, ours, n_steps, PATIENCE)(), labels=range(task.n_classes)
        )
        for ours in (False, True)
    )
    return f"{native:.4f} → {ours:.4f}"


def main(*libraries: str) -> None:
    torch.set_num_threads(1)
    rows = []
    for library in libraries or BOOSTERS | NETWORKS:
        train, n_steps = (
            (BOOSTERS | NETWORKS)[library],
            N_ROUNDS if library in BOOSTERS else N_EPOCHS,
        )
        for balanced in False, True:
            cells = [losses(train, Task.of(table, balanced), n_steps) for table in TABLES]
            rows.append([library, "balanced" if balanced else "none", *cells])
    print(markdown_table(["Library", "Class weights", *TABLES], rows))


if __name__ == "__main__":
    with threadpool_limits(1):
        main(*sys.argv[1:])
