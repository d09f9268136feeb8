from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
from toy import rows_in, rows_of_split

from rtc_bench.data.dataset import ColumnChoices
from rtc_bench.data.sources.paths import open_tables


def splits_by(n_splits, **columns):
    """Each split's training, validation and test rows, given a column for `group` or `time`."""
    frame = pd.DataFrame(columns)
    frame.insert(0, "row", frame.index + 0.25)
    frame.assign(y=np.random.default_rng(0).integers(2, size=len(frame))).to_parquet("t.parquet")
    choices = ColumnChoices("y", splits=n_splits, **{name: name for name in columns})
    table = open_tables(Path("t.parquet"), choices)[0].load(None)
    return [rows_in(table.split(index)) for index in range(n_splits)]


def test_splits_follow_the_papers_recipe():
    n_rows, index = 1003, 2
    first = torch.randperm(n_rows, generator=torch.Generator().manual_seed(index)).numpy()
    seed = index + int(np.random.default_rng(n_rows).integers(0, 1 << 24))
    second = torch.randperm(803, generator=torch.Generator().manual_seed(seed)).numpy()
    train, val, test = rows_of_split(n_rows, index)
    assert test.tolist() == first[803:].tolist()
    assert train.tolist() == first[second[:643]].tolist()
    assert val.tolist() == first[second[643:]].tolist()


def codes(rng, n_values, n_rows=1000):
    """Some values have many more rows than others."""
    odds = rng.lognormal(size=n_values)
    return np.unique(rng.choice(n_values, n_rows, p=odds / odds.sum()), return_inverse=True)[1]


def test_groups_stay_whole_and_the_parts_keep_their_shares():
    groups = codes(np.random.default_rng(0), 200)
    splits = splits_by(10, group=groups)
    for rows in splits:
        assert sorted(np.concatenate(rows)) == list(range(1000))
        assert sum(len(set(groups[part])) for part in rows) == len(set(groups))
        assert list(map(len, rows)) == pytest.approx([640, 160, 200], abs=30)
    assert len({test.tobytes() for _, _, test in splits}) == 10


@pytest.mark.parametrize(("n_times", "n_splits"), [(3, 1), (7, 5), (12, 5), (500, 2), (500, 20)])
def test_time_rolls_forward_and_equal_times_stay_together(n_times, n_splits):
    times = codes(np.random.default_rng(0), n_times)
    tested_until = None
    for rows in splits_by(n_splits, time=times):
        train, val, test = (times[part] for part in rows)
        assert train.max() < val.min() <= val.max() < test.min()
        assert len(train) + len(val) + len(test) == np.count_nonzero(times <= test.max())
        assert tested_until in (None, val.max())
        tested_until = test.max()
    assert tested_until == times.max()


@pytest.mark.parametrize(
    ("n_splits", "first", "last"),
    [(1, [64, 16, 20], [64, 16, 20]), (5, [40, 10, 10], [72, 18, 10])],
)
def test_the_periods_have_the_documented_sizes(n_splits, first, last):
    splits = splits_by(n_splits, time=np.arange(100))
    assert [list(map(len, splits[i])) for i in (0, n_splits - 1)] == [first, last]


@pytest.mark.parametrize("groups", [np.arange(1000) % 100, np.arange(1000) // 7])
def test_groups_and_times_both_hold_whether_groups_last_or_not(groups):
    times = np.arange(1000) // 10
    for rows in splits_by(3, group=groups, time=times):
        train, val, test = (times[part] for part in rows)
        assert train.max() < val.min() <= val.max() < test.min()
        assert sum(len(set(groups[p])) for p in rows) == len(set(groups[np.concatenate(rows)]))
