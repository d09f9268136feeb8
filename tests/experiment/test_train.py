from dataclasses import replace
from unittest import mock

import numpy as np
import pandas as pd
import pytest
import toy
from sklearn.preprocessing import QuantileTransformer
from sweeps import (
    SMALL,
    TREES,
    causes,
    tables,
)

import rtc_bench

pytestmark = pytest.mark.usefixtures("no_verdict")


@pytest.mark.parametrize("name", ["xgboost", "mlp", "realmlp", "narrow-resnet"])
def test_shuffling_the_test_labels_changes_no_choice(cli, name):
    shuffled = np.random.default_rng(0).permutation
    if toy.MODELS[name].suite == "vision":
        images, settings = toy.images(60), {"suite": "vision", "data": ["honest.npz", "blind.npz"]}
        toy.save_images("honest.npz", images)
        toy.save_images("blind.npz", replace(images, test_labels=shuffled(images.test_labels)))
    else:
        frame, settings = toy.frame(), {"target": "y", "data": ["honest.parquet", "blind.parquet"]}
        frame.to_parquet("honest.parquet")
        test = toy.rows_of_split(len(frame), 0)[2]
        frame.loc[test, "y"] = shuffled(frame.loc[test, "y"])
        frame.to_parquet("blind.parquet")
    results = rtc_bench.run(models=name, splits=1, steps=12, device="cpu", **settings)
    for table, choice in (
        (results.scores, ["criterion", "calibration", "step", "val", "beta"]),
        (results.studies["validation_size"], ["criterion", "size", "repeat", "step"]),
    ):
        blind, honest = (rows.reset_index() for _, rows in table.groupby("dataset"))
        pd.testing.assert_frame_equal(blind[choice], honest[choice], check_exact=True)
        assert (blind["logloss"] != honest["logloss"]).all()


def test_a_split_is_loaded_and_encoded_once_for_all_its_configurations(cli):
    def spy(owner, name):
        return mock.patch.object(owner, name, autospec=True, side_effect=getattr(owner, name))

    with spy(type(toy.table()), "split") as split, spy(QuantileTransformer, "fit") as encode:
        assert cli(*SMALL, "--model", "mlp", "--configs", 3, "--max-rows", 123).exit_code == 0
    assert ([call.args[1] for call in split.call_args_list], encode.call_count) == ([0, 1], 2)


def test_threads_are_limited_inside_the_task_too(cli, faulty_models):
    import threadpoolctl

    with threadpoolctl.threadpool_limits(2):
        cli(*SMALL, "--splits", 1, "--model", "thread-counting")
    assert causes(cli) == {"thread-counting": "RuntimeError: threads: [1]"}


def test_a_random_configuration_that_diverges_keeps_its_earlier_steps(cli, faulty_models):
    cli(*SMALL, "--splits", 1, "--model", "diverging", "--configs", 1)
    (row,) = tables()[0].query("criterion == 'logloss' and calibration == 'ts'").itertuples()
    assert (row.setting, row.step <= 3) == ("tuned", True)


@pytest.mark.parametrize("dataset", [toy.table(), toy.images(60)], ids=["table", "images"])
def test_train_rows_cut_the_training_part_alone(dataset):
    whole, cut = dataset.split(1), dataset.split(1, 20)
    kept = np.random.default_rng(0).permutation(len(whole.problem.train_labels))[:20]
    assert cut.problem.train_labels.tolist() == whole.problem.train_labels[kept].tolist()
    assert cut.val_labels.tolist() == whole.val_labels.tolist()
    assert cut.test_labels.tolist() == whole.test_labels.tolist()


def test_runs_on_fewer_training_rows_are_other_runs(cli):
    for flags in (["--experiment=whole"], ["--experiment=cut", "--train-rows=50"]):
        cli(*TREES, "--splits=1", *flags)
    runs = tables()[0].query("criterion == 'logloss' and calibration == 'none'")
    assert [runs[column].nunique() for column in ("run", "logloss", "n_val")] == [2, 2, 1]
