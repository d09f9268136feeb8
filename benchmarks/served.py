"""The model that a user would serve, after the library's own early stopping and after ours.

    python benchmarks/served.py RESULTS [LIBRARY ...]

It adds what RESULTS/served.parquet lacks, so it resumes. This design was fixed before its results.

- Tables: the one that gives each family of the copies its name, cut to 16,000 rows; splits 1 and 2.
- Libraries: XGBoost, LightGBM and CatBoost with a learning rate of 0.1, at most 1,000 rounds and
  otherwise their defaults, and the torch MLP of networks.py for at most 100 epochs. The patience is
  20. Each trains plainly, and with balanced class weights on the training rows.
- Models: (a) the library's own early stopping on logloss, (b) that with `auto` folded in, and (c)
  the adapter with its defaults. Each is saved with the library's own call, loaded again, and scored
  by the softmax of its logits on the unweighted test rows.
- Hypotheses, for each library and kind of weights: (c) has a lower test logloss than (a), and than
  (b). Each is a two-sided Wilcoxon test over the tables' means, with Holm's correction over the
  libraries. Error, AUROC and the worst tables are reported beside them.

Trials on other splits of most of these tables shaped `auto`, and split 1 of five bundled tables has
served to check the adapters. So the study tests new splits and settings, not new tables. A first
pass showed that wild rows undid LightGBM on shuttle, and `auto` was mended for that.
"""

import sys
import time
from concurrent.futures import ProcessPoolExecutor, as_completed
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import catboost
import lightgbm
import numpy as np
import pandas as pd
import torch
import xgboost
from boosters import Task, train_catboost, train_lightgbm, train_xgboost
from networks import MLP, train_loop
from threadpoolctl import threadpool_limits

import rtc_bench
from rtc_bench.analysis.procedures import AUTO, AUTO_CONTROL, UNCALIBRATED
from rtc_bench.calibration.metrics import score_probabilities
from rtc_bench.calibration.probabilities import softmax
from rtc_bench.data.catalog import CatalogSource, read_catalog
from rtc_bench.store.opening import open_to_write
from rtc_bench.store.provenance import provenance
from rtc_bench.store.tables import SERVED, StoredTable

NAME, SPLITS, PATIENCE = "talent-served", (1, 2), 20
CATALOG = Path(__file__).parents[1] / "experiments/talent-copies/catalog.yaml"
# Each with its most steps.
LIBRARIES = {
    "xgboost": (train_xgboost, 1000),
    "lightgbm": (train_lightgbm, 1000),
    "torch-mlp": (train_loop, 100),
    "catboost": (train_catboost, 1000),
}
VAL, TEST = 1, 2


def saved_logits(model: Any, task: Task, part: int) -> np.ndarray:
    """What the model predicts once the library itself has saved it and loaded it again."""
    rows = task.features[part]
    with TemporaryDirectory() as folder:
        path = f"{folder}/model.ubj"
        if isinstance(model, MLP):
            torch.save(model.state_dict(), path)
            loaded = MLP(task)
            loaded.load_state_dict(torch.load(path))
            return loaded.layers(loaded.rows[part]).double().detach().numpy()
        model.save_model(path)
        if isinstance(model, xgboost.Booster):
            loaded = xgboost.Booster({"nthread": 1}, model_file=path)
            logits = loaded.predict(xgboost.DMatrix(rows, nthread=1), output_margin=True)
        elif isinstance(model, lightgbm.Booster):
            logits = lightgbm.Booster(model_file=path).predict(rows, raw_score=True, num_threads=1)
        else:
            loaded = catboost.CatBoostClassifier().load_model(path)
            logits = loaded.predict(rows, "RawFormulaVal", thread_count=1)
    return np.column_stack([np.zeros(len(rows)), logits]) if logits.ndim == 1 else logits


def fit_calibrator(logits: np.ndarray, labels: np.ndarray) -> Any:
    """For the classes that the model has. CatBoost gives −inf to one that no training row had."""
    trained = np.flatnonzero(np.isfinite(logits[0]))
    rows = np.isin(labels, trained)
    return rtc_bench.fit_calibrator(logits[rows][:, trained], trained.searchsorted(labels[rows]))


def measure(library: str, source: CatalogSource, split: int, setting: str) -> pd.DataFrame:
    """The test scores of the three models."""
    (train, n_steps), started = LIBRARIES[library], time.process_time()
    torch.set_num_threads(1)
    with threadpool_limits(1):
        task = Task.of(source, split, balanced=setting == "balanced")
        model = train(task, False, n_steps, PATIENCE)
        logits = {UNCALIBRATED: saved_logits(model, task, TEST)}
        calibrator = fit_calibrator(saved_logits(model, task, VAL), task.labels[VAL])
        example = (model.rows[VAL], model.labels[VAL]) if isinstance(model, MLP) else None
        logits[AUTO_CONTROL] = saved_logits(rtc_bench.fold(model, calibrator, example), task, TEST)
        logits[AUTO] = saved_logits(train(task, True, n_steps, PATIENCE), task, TEST)
    scores = pd.DataFrame(
        procedure._asdict() | score_probabilities(softmax(own.astype(float)), task.labels[TEST])
        for procedure, own in logits.items()
    )
    case = {"model": library, "dataset": source.name, "split": split, "setting": setting}
    sizes = {"n_rows": sum(map(len, task.labels)), "n_val": len(task.labels[VAL])}
    return scores.assign(experiment=NAME, **case, **sizes, seconds=time.process_time() - started)


def main(folder: str, *libraries: str) -> None:
    sources = [source for source in read_catalog(CATALOG) if source.name == source.entry.family]
    store, keys = open_to_write(Path(folder), print), ["model", "dataset", "split", "setting"]
    done = set(store.read(SERVED).rows.reindex(columns=keys).itertuples(index=False, name=None))
    cases = product(libraries or LIBRARIES, sources, SPLITS, ("plain", "balanced"))
    lacking = [case for case in cases if (case[0], case[1].name, *case[2:]) not in done]
    notes = {
        "data": {source.name: source.entry.sha256 for source in sources},
        "provenance": [provenance("cpu", "lightgbm", "catboost")],
    }
    with ProcessPoolExecutor() as pool:
        futures = {pool.submit(measure, *case): case for case in lacking}
        for future in as_completed(futures):
            if error := future.exception():
                library, source, split, setting = futures[future]
                print(f"Failed: {library}, {source.name}, split {split}, {setting}: {error!r}")
            else:
                store.add([StoredTable(SERVED, future.result(), {NAME: notes})])
    if n_failed := sum(future.exception() is not None for future in futures):
        sys.exit(f"{n_failed} of {len(futures)} cases failed.")


if __name__ == "__main__":
    main(*sys.argv[1:])
