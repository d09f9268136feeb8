"""The three boosters, trained on one thread with their own early stopping or with an adapter."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import catboost
import lightgbm
import numpy as np
import xgboost

import rtc_bench
from rtc_bench.data.dataset import Source

MAX_CATEGORIES = 32


@dataclass(frozen=True)
class Task:
    """The training, validation and test rows of a table."""

    features: list[np.ndarray]
    labels: list[np.ndarray]
    # Of the training rows alone, as class weights are.
    weights: np.ndarray | None
    n_classes: int

    @classmethod
    def of(cls, source: Source, split_number: int, balanced: bool) -> "Task":
        """Each column's commonest categories among the training rows are coded one-hot."""
        split = source.load(16_000).split(split_number)
        problem, features = split.problem, []
        commonest = [
            np.argsort(-np.bincount(codes), kind="stable")[:MAX_CATEGORIES]
            for codes in problem.train.categorical.T
        ]
        for part in problem.train, problem.val, problem.test:
            one_hot = map(np.equal.outer, part.categorical.T, commonest)
            features.append(np.hstack([part.numerical, *one_hot]))
        labels = [problem.train_labels, split.val_labels, split.test_labels]
        weights = 1 / np.bincount(labels[0])[labels[0]]
        return cls(
            features, labels, weights / weights.mean() if balanced else None, problem.n_classes
        )


# Takes the task, whether to use the adapter, the most steps, and the patience. Gives the model.
Training = Callable[[Task, bool, int, int], Any]


def train_xgboost(task: Task, ours: bool, n_rounds: int, patience: int) -> Any:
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
    return xgboost.train(parameters, train, n_rounds, **options)


def train_lightgbm(task: Task, ours: bool, n_rounds: int, patience: int) -> Any:
    train = lightgbm.Dataset(task.features[0], task.labels[0], weight=task.weights)
    val = lightgbm.Dataset(task.features[1], task.labels[1])
    parameters = {"objective": "binary", "num_threads": 1, "verbose": -1}
    if task.n_classes > 2:
        parameters |= {"objective": "multiclass", "num_class": task.n_classes}
    own = lightgbm.early_stopping(patience, verbose=False)
    stopper = rtc_bench.LightGBMStopper(patience) if ours else own
    return lightgbm.train(parameters, train, n_rounds, [val], callbacks=[stopper])


def train_catboost(task: Task, ours: bool, n_rounds: int, patience: int) -> Any:
    train = catboost.Pool(task.features[0], task.labels[0], weight=task.weights)
    val = catboost.Pool(task.features[1], task.labels[1])
    quiet = {"thread_count": 1, "verbose": False, "allow_writing_files": False}
    # A rare class may be absent from the training rows.
    classes = {"classes_count": task.n_classes} if task.n_classes > 2 else {}
    model = catboost.CatBoostClassifier(n_rounds, learning_rate=0.1, **classes, **quiet)
    if ours:
        return rtc_bench.CatBoostStopper(patience).train(model, train, eval_set=val)
    return model.fit(train, eval_set=val, early_stopping_rounds=patience)


BOOSTERS: dict[str, Training] = {
    "XGBoost": train_xgboost,
    "LightGBM": train_lightgbm,
    "CatBoost": train_catboost,
}
