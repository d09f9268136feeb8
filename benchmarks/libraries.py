"""One measurement for each library, table and kind of class weights, as a Markdown table."""

from collections.abc import Callable, Sequence

import torch
from boosters import BOOSTERS, Task, Training
from networks import NETWORKS
from peer import markdown_table
from threadpoolctl import threadpool_limits

from rtc_bench.data import catalog

TABLES = ("credit-g", "yeast", "spambase", "magic", "letter")


def print_for_each(
    measure: Callable[[Training, Task, int], str],
    names: Sequence[str],
    n_rounds: int,
    n_epochs: int,
) -> None:
    """On one thread, for the named libraries or else all. Boosters get rounds, networks epochs."""
    torch.set_num_threads(1)
    trainings, rows = BOOSTERS | NETWORKS, []
    with threadpool_limits(1):
        for name in names or trainings:
            n_steps = n_rounds if name in BOOSTERS else n_epochs
            for balanced in False, True:
                tasks = (Task.of(catalog.find(table), 1, balanced) for table in TABLES)
                cells = [measure(trainings[name], task, n_steps) for task in tasks]
                rows.append([name, "balanced" if balanced else "none", *cells])
    print(markdown_table(["Library", "Class weights", *TABLES], rows))
