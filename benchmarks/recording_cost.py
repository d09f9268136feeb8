"""What the procedures beyond the paper add to a default network's run, on one thread.

    python benchmarks/recording_cost.py [TABLE ...]

One training feeds two recorders in turns, one with the `procedures` study and one without, so that
the machine's noise falls on both. The cost is their difference, over the run's time without it.
"""

import sys
import time
from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Any

from peer import markdown_table

from rtc_bench.data import catalog
from rtc_bench.experiment.procedures import recording_for
from rtc_bench.experiment.suites import TABULAR
from rtc_bench.experiment.train import new_recorder, one_thread
from rtc_bench.models import find_model
from rtc_bench.models.base import Training

TABLES = ("credit-g", "yeast", "spambase", "magic", "letter")
OTHER_STUDIES = ("validation-size",)


def added_share(name: str, table: str, n_steps: int = 256) -> float:
    kind, split, seconds = (
        find_model(name, "tabular"),
        catalog.find(table).load(None).split(0),
        Counter(),
    )

    def timed(side: str, work: Callable[[], Any]) -> Any:
        started = time.perf_counter()
        result = work()
        seconds[side] += time.perf_counter() - started
        return result

    model = timed(
        "model", partial(kind, split.problem, Training(kind.defaults, n_steps, split.seed))
    )
    recorders = [
        (side, new_recorder(TABULAR, recording_for(TABULAR, studies=studies), model, split))
        for side, studies in (("without", OTHER_STUDIES), ("with", (*OTHER_STUDIES, "procedures")))
    ]
    for _ in range(n_steps):
        timed("model", model.step)
        val, test = (timed("model", partial(model.logits, part)) for part in ("val", "test"))
        recorders.reverse()  # Whichever comes second finds the caches warm.
        for side, recorder in recorders:
            timed(side, partial(recorder.observe, val, test.view))
    for side, recorder in recorders:
        for finish in (recorder.choices, recorder.subsamples.rows):
            timed(side, finish)
    return (seconds["with"] - seconds["without"]) / (seconds["model"] + seconds["without"])


def main() -> None:
    tables, rows = sys.argv[1:] or TABLES, []
    for name in ("mlp", "realmlp"):
        added_share(name, "yeast", n_steps=2)  # Imports and compilation.
        rows.append([name, *(f"{added_share(name, table):+.1%}" for table in tables)])
    print(markdown_table(["Model", *tables], rows))


if __name__ == "__main__":
    with one_thread():
        main()
