"""The test logloss of the model that a user would serve, after native stopping and after ours.

    python benchmarks/served_loss.py [LIBRARY ...]

It is one split of five bundled tables: a check of the adapters, too small to be evidence.
"""

import sys

from boosters import Task, Training
from libraries import print_for_each
from sklearn.metrics import log_loss

PATIENCE = 20


def losses(train: Training, task: Task, n_steps: int) -> str:
    native, ours = (
        log_loss(
            task.labels[2], train(task, ours, n_steps, PATIENCE)(), labels=range(task.n_classes)
        )
        for ours in (False, True)
    )
    return f"{native:.4f} → {ours:.4f}"


if __name__ == "__main__":
    print_for_each(losses, sys.argv[1:], n_rounds=1000, n_epochs=100)
