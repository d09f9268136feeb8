"""pytabkit's side of the benchmarks. It runs in the peers' environment, without rtc-bench.

Each line on stdin is a JSON request that names a function of this file; a line on stdout answers.
"""

import json
import sys
import time
import warnings
from contextlib import redirect_stdout, suppress
from importlib import metadata
from typing import Any

import numpy as np
import torch
from probmetrics.calibrators import get_calibrator
from probmetrics.distributions import CategoricalLogits
from pytabkit.bench.data.tasks import TaskDescription, TaskInfo
from pytabkit.models.alg_interfaces.base import InterfaceResources, SplitIdxs
from pytabkit.models.alg_interfaces.nn_interfaces import NNAlgInterface
from pytabkit.models.alg_interfaces.xgboost_interfaces import XGBSubSplitInterface
from pytabkit.models.data.data import DictDataset, TensorInfo
from pytabkit.models.sklearn.default_params import DefaultParams
from pytabkit.models.training.lightning_modules import TabNNModule
from pytabkit.models.training.logging import StdoutLogger

# The paper's default models: the class, its settings, and its name for the number of steps.
MODELS = {
    "xgboost": (XGBSubSplitInterface, DefaultParams.XGB_D, "n_estimators"),
    "mlp": (NNAlgInterface, DefaultParams.VANILLA_MLP_CLASS, "n_epochs"),
    "realmlp": (NNAlgInterface, {**DefaultParams.RealMLP_TD_CLASS, "use_ls": False}, "n_epochs"),
}
METRICS = {
    "logloss": "cross_entropy",
    "brier": "brier",
    "error": "class_error",
    "auroc": "1-auroc-ovr",
    "ts-refinement": "ref-ll-ts",
    "brier-refinement": "ref-br-ts",
}


def versions() -> dict[str, str]:
    found = {}
    for name in ("pytabkit", "probmetrics", "torch", "xgboost", "xgboost-cpu"):
        with suppress(metadata.PackageNotFoundError):
            found[name] = metadata.version(name)
    return found


def split_rows(n_rows: int, split: int) -> list[list[int]]:
    """The training, validation and test rows."""
    labels = DictDataset({"y": torch.zeros(n_rows, 1)}, {"y": TensorInfo(cat_sizes=[2])})
    rows = _split(labels, split)
    return [rows.train_idxs[0].tolist(), rows.val_idxs[0].tolist(), rows.test_idxs.tolist()]


def fit(
    table: str, model: str, split: int, n_steps: int, criteria: list[str], device: str
) -> dict[str, Any]:
    """The seconds that training took, and each criterion's step and test logloss."""
    dataset = _read(table)
    rows = _split(dataset, split)
    kind, defaults, steps_key = MODELS[model]
    metrics = [METRICS[criterion] for criterion in criteria]
    learner = kind(**{**defaults, steps_key: n_steps, "val_metric_names": metrics})
    resources = InterfaceResources(1, [] if device == "cpu" else ["cuda:0"])

    started = time.perf_counter()
    learner.fit(dataset, [rows], resources, StdoutLogger(), [None], model)
    seconds = time.perf_counter() - started

    choices = {}
    for criterion, metric in zip(criteria, metrics, strict=True):
        learner.set_current_predict_params(f"_val-{metric}")
        step = learner.fit_params[0]["n_estimators" if model == "xgboost" else "stop_epoch"][metric]
        logits = learner.predict(dataset)[0]
        choices[criterion] = {"step": int(step), **_test_logloss(logits, dataset, rows)}
    return {"seconds": seconds, "choices": choices}


def _read(path: str) -> DictDataset:
    with np.load(path) as saved:
        arrays = {name: torch.from_numpy(saved[name]) for name in saved}
    return DictDataset(
        {
            "x_cont": arrays["numerical"],
            "x_cat": arrays["categorical"].long(),
            "y": arrays["labels"][:, None],
        },
        {
            "x_cont": TensorInfo(feat_shape=[arrays["numerical"].shape[1]]),
            "x_cat": TensorInfo(cat_sizes=(arrays["n_categories"] + 1).tolist()),
            "y": TensorInfo(cat_sizes=[int(arrays["labels"].max()) + 1]),
        },
    )


def _split(dataset: DictDataset, index: int) -> SplitIdxs:
    """By pytabkit's own benchmark code, so that nothing about a split comes from rtc-bench."""
    task = TaskInfo.from_ds(TaskDescription("rtc-bench", "table"), dataset)
    plan = task.get_random_splits(index + 1, train_fraction=0.8)[index]
    outer = plan.splitter.split_ds(dataset)
    (inner,) = plan.get_sub_splits(outer.get_sub_ds(0), n_splits=1, is_cv=True)
    seen, test = outer.idxs
    train, val = (seen[part][None] for part in inner.idxs)
    return SplitIdxs(train, val, test, plan.alg_seed, [plan.get_sub_seed(0, is_cv=True)], index)


def _test_logloss(logits: torch.Tensor, dataset: DictDataset, rows: SplitIdxs) -> dict[str, float]:
    labels, val, test = dataset.tensors["y"][:, 0], rows.val_idxs[0], rows.test_idxs
    calibrator = get_calibrator("temp-scaling", calibrate_with_mixture=True)
    calibrator.fit_torch(CategoricalLogits(logits[val]), labels[val])
    calibrated = calibrator.predict_proba_torch(CategoricalLogits(logits[test])).get_logits()
    return {
        name: torch.nn.functional.cross_entropy(values, labels[test]).item()
        for name, values in (("none", logits[test]), ("ts", calibrated))
    }


def _keep_checkpoints() -> None:
    """pytabkit 1.8 discards all checkpoints but one after training; the paper's version did not."""
    create_callbacks = TabNNModule.create_callbacks

    def create_and_keep(module: TabNNModule) -> Any:
        callbacks = create_callbacks(module)
        best = {name: callback.ckpt for name, callback in module.ckpt_callbacks.items()}
        module.restore_ckpt_for_val_metric_name = lambda name: best[name].restore_all(module.model)
        return callbacks

    TabNNModule.create_callbacks = create_and_keep


def main() -> None:
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)
    _keep_checkpoints()
    functions = {function.__name__: function for function in (versions, split_rows, fit)}
    for line in sys.stdin:
        request = json.loads(line)
        with redirect_stdout(sys.stderr):
            answer = functions[request.pop("function")](**request)
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    main()
