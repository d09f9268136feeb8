import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.impute import SimpleImputer

from rtc_bench.data.dataset import ColumnChoices
from rtc_bench.data.sources.paths import open_tables


@pytest.fixture
def frame():
    rng = np.random.default_rng(0)
    numbers = pd.DataFrame(rng.normal(size=(60, 3)), columns=["age", "income", "balance"])
    return numbers.assign(city=list("abcd") * 15, member=[True, False] * 30, churn=[0, 1, 1] * 20)


def load(frame, max_rows=None):
    frame.to_csv("t.csv", index=False)
    return open_tables(Path("t.csv"), ColumnChoices("churn"))[0].load(max_rows)


def split_rows(frame, index):
    return load(frame).design.rows(len(frame), index)


def test_gaps_are_filled_from_the_training_rows_and_flagged(frame):
    rows = split_rows(frame, 1)
    frame.loc[[*rows.train[:9], *rows.val[:2], rows.test[0]], "income"] = np.nan
    frame.loc[rows.test[:3], "balance"] = np.nan
    table = load(frame)
    assert table.shape.n_rows == 60
    assert "missing in 'income', 'balance'" in table.notes[0]

    numbers = frame[list(table.numerical_names)].to_numpy()
    imputer = SimpleImputer(strategy="median", add_indicator=True).fit(numbers[rows.train])
    problem = table.split(1).problem
    for part, indices in zip((problem.train, problem.val, problem.test), rows, strict=True):
        ours = np.hstack([part.numerical, part.categorical[:, 2:] - 1])
        np.testing.assert_allclose(ours, imputer.transform(numbers[indices]), rtol=1e-6)
        assert part.n_categories == (4, 2, 2)
        assert (part.numerical.dtype, part.categorical.dtype) == (np.float32, np.int32)


def test_a_column_that_no_training_row_has(frame):
    frame["rare"] = pd.Series({split_rows(frame, 0).test[0]: 5.5})
    problem = load(frame).split(0).problem
    assert problem.train.numerical[:, -1].tolist() == [0] * len(problem.train)
    assert problem.test.numerical[:2, -1].tolist() == [5.5, 0]


@pytest.mark.parametrize("model", ["xgboost", "mlp", "realmlp"])
def test_models_learn_from_the_gap_itself(cli, model):
    rng = np.random.default_rng(0)
    absent = rng.random(600) < 0.5
    x = np.where(absent, np.nan, rng.integers(3, size=600))  # The median is a real value too.
    pd.DataFrame({"x": x, "y": absent}).to_csv("t.csv", index=False)
    flags = ("--model", model, "--splits", 1, "--steps", 20, "--jobs", 1)
    result = cli("run", "--suite", "tabular", "--data", "t.csv", "--target", "y", *flags)
    assert result.exit_code == 0, result.stderr
    scores = pd.read_parquet("results/latest/scores.parquet")
    assert scores["n_rows"].eq(600).all()
    assert scores.query("criterion == 'logloss'")["error"].max() == 0


def test_subsampling_is_said(frame):
    assert load(frame, max_rows=30).left_out == ("30 rows beyond --max-rows",)


@pytest.mark.parametrize("file", ["my.data.csv", "my.data.CSV.GZ", "my.data.parquet"])
def test_source_is_named_after_its_file_and_can_go_to_a_worker(file):
    (source,) = open_tables(Path("folder") / file, ColumnChoices("y", drop=("id",)))
    assert source.name == "my.data"
    assert {source} == {pickle.loads(pickle.dumps(source))}
