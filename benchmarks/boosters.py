"""The three boosters, trained on one thread with their own early stopping or with an adapter."""

from collections.abc import Callable
from dataclasses import dataclass

import catboost
import lightgbm
import numpy as np
import xgboost

import rtc_bench
from rtc_bench.data import catalog


@dataclass(frozen=True)
class Task:
    """The training, validation and test rows of a table."""

    features: list[np.ndarray]
    labels: list[np.ndarray]
    # Of the training rows alone, as class weights are.
    weights: np.ndarray | None
    n_classes: int

    @classmethod
    def of(cls, table: str, balanced: bool) -> "Task":
        split = catalog.find(table).load(16_000).split(1)
        problem, features = split.problem, []
        for part in problem.train, problem.val, problem.test:
            counts = enumerate(part.n_categories)
            one_hot = [np.eye(n + 1, dtype=np.float32)[part.categorical[:, j]] for j, n in counts]
            features.append(np.hstack([part.numerical, *one_hot]))
        labels = [problem.train_labels, split.val_labels, split.test_labels]
        weights = 1 / np.bincount(labels[0])[labels[0]]
        return cls(
            features, labels, weights / weights.mean() if balanced else None, problem.n_classes
        )


# Takes the task, whether to use the adapter, the most steps, and the patience. Gives a function
# with which the library itself predicts the test probabilities.
Training = Callable[[Task, bool, int, int], Callable[[], np.ndarray]]


def train_xgboost(task: Task, ours: bool, n_rounds: int, patience: int) -> Callable[[], np.ndarray]:
    train = xgboost.DMatrix(task.features[0], task.labels[0], weight=task.weights, nthread=1)
    val = xgboost.DMatrix(task.features[1], task.labels[1], nthread=1)
    parameters = {"objective": "binary:logistic", "nthread": 1, "eta": 0.1}
    if task.n_classes > 2:
        parameters |= {"objective": "multi:softprob", "num_class": task.n_classes}
    if ours:
        options = {"callbacks": [rtc_bench.XGBoostStopper(val, patience)]}
    else:
        stopping = xgboost.callback.EarlyStopping(rounds=patience, save_best=True)
        options = {"callbacks": [stopping], "evals": [(val, "val")], "verbose_eval": False}
    booster = xgboost.train(parameters, train, n_rounds, **options)
    return lambda: booster.predict(xgboost.DMatrix(task.features[2]))


def train_lightgbm(
    task: Task, ours: bool, n_rounds: int, patience: int
) -> Callable[[], np.ndarray]:
    train = lightgbm.Dataset(task.features[0], task.labels[0], weight=task.weights)
    val = lightgbm.Dataset(task.features[1], task.labels[1])
    parameters = {"objective": "binary", "num_threads": 1, "verbose": -1}
    if task.n_classes > 2:
        parameters |= {"objective": "multiclass", "num_class": task.n_classes}
    own = lightgbm.early_stopping(patience, verbose=False)
    stopper = rtc_bench.LightGBMStopper(patience) if ours else own
    booster = lightgbm.train(parameters, train, n_rounds, [val], callbacks=[stopper])
    return lambda: booster.predict(task.features[2])


def train_catboost(
    task: Task, ours: bool, n_rounds: int, patience: int
) -> Callable[[], np.ndarray]:
    train = catboost.Pool(task.features[0], task.labels[0], weight=task.weights)
    val = catboost.Pool(task.features[1], task.labels[1])
    quiet = {"thread_count": 1, "verbose": False, "allow_writing_files": False}
    model = catboost.CatBoostClassifier(n_rounds, learning_rate=0.1, **quiet)
    if ours:
        model = rtc_bench.CatBoostStopper(patience).train(model, train, eval_set=val)
    else:
        model.fit(train, eval_set=val, early_stopping_rounds=patience)
    return lambda: model.predict_proba(task.features[2])


BOOSTERS: dict[str, Training] = {
    "XGBoost": train_xgboost,
    "LightGBM": train_lightgbm,
    "CatBoost": train_catboost,
}
