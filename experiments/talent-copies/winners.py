"""Train each tuned search's winner again, for the curves and subsamples that a search leaves out.

Usage: python experiments/talent-copies/winners.py [RESULTS [WORK]]
It resumes from WORK, and adds what evidence.py needs to the tables RESULTS/winner_*.parquet.
The winner is logloss's, so the criterion under test has no say in the configuration.
It repeats exactly only with the BLAS kernels and the XGBoost package in the run's provenance.
"""

import json
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import pandas as pd

import rtc_bench
from rtc_bench.analysis.procedures import BASELINE, rows_of
from rtc_bench.store.opening import open_to_write
from rtc_bench.store.tables import RUNS, WINNER_MINIMA, WINNER_SIZES, StoredTable, matching

EXPERIMENT = "talent-tuned"


def train_again(work: Path, run: dict[str, str]) -> list[pd.DataFrame]:
    """The curve's rows at its two minima, and the subsamples."""
    identity = json.loads(run["identity"])
    results = rtc_bench.run(
        spec=Path(__file__).with_name("tuned.yaml"),
        collections=[],
        datasets=[run["dataset"]],
        models=[run["model"]],
        hyperparameters=identity["hyperparameters"],
        steps=identity["n_steps"],
        configs=0,
        studies=["validation-size"],
        results=work / run["model"] / run["dataset"],
        jobs=1,
    )
    if set(results.scores["run"]) != {run["run"]}:
        raise ValueError(f"{run['model']} on {run['dataset']} is not the run that won.")
    minima = results.curves[["val_logloss", "val_refinement"]].idxmin()
    tables = results.curves.loc[sorted(set(minima))], results.studies["validation_size"]
    return [table.drop(columns="training").assign(run=run["run"]) for table in tables]


def main(folder: str = "results/published", work: str = "results/winners") -> None:
    tuned = rtc_bench.load(folder, [EXPERIMENT])
    won = rows_of(tuned.scores.query("setting == 'tuned' and split == 0"), [BASELINE])
    won = won[~matching(won, tuned.studies[WINNER_MINIMA.name], ["dataset", "run"])]
    store = open_to_write(Path(folder), print)
    runs = store.read(RUNS).rows.merge(won[["experiment", "dataset", "run"]])
    with ProcessPoolExecutor() as pool:
        found = list(pool.map(partial(train_again, Path(work)), runs.to_dict("records")))
    store.add(
        StoredTable(schema, rows)
        for tables in found
        for schema, rows in zip((WINNER_MINIMA, WINNER_SIZES), tables, strict=True)
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
