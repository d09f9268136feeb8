import json
import os
import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.lib import format as npy_format

from rtc_bench.data.dataset import ColumnChoices, ExcludedError
from rtc_bench.data.sources.paths import open_tables


def write_dataset(folder, n_rows=1200, task_type="binclass", **changes):
    """Row i has the number i. An array given as None is left out."""
    rows = np.arange(n_rows)
    arrays = {
        "N": np.column_stack([rows, -rows]),
        "C": np.array(["b", "?", "a"], dtype=object)[rows % 3, None],
        "y": np.array(["9", "10"], dtype=object)[rows % 2],
        **changes,
    }
    folder.mkdir(parents=True)
    widths = {kind: 0 if arrays[kind] is None else arrays[kind].shape[1] for kind in "NC"}
    info = {"task_type": task_type, "n_num_features": widths["N"], "n_cat_features": widths["C"]}
    (folder / "info.json").write_text(json.dumps({**info, "n_classes": 1}))
    for kind, array in arrays.items():
        if array is not None:
            parts = np.split(array, [n_rows // 2, n_rows * 3 // 4])
            for name, part in zip(("train", "val", "test"), parts, strict=True):
                np.save(folder / f"{kind}_{name}.npy", part)
    return folder


def load(folder, max_rows=None):
    (source,) = open_tables(folder, ColumnChoices())
    return source.load(max_rows)


def test_the_parts_are_joined_in_order_and_coded_as_in_the_paper(tmp_path):
    table = load(write_dataset(tmp_path / "set"))
    assert table.features.numerical[:, 0].tolist() == list(range(1200))
    assert table.features.categorical[:, 0].tolist() == [2, 0, 1] * 400
    assert (table.class_names, table.labels.tolist()) == (("10", "9"), [1, 0] * 600)
    assert table.notes == ()


@pytest.mark.parametrize("dtype", [float, object])
def test_categories_and_labels_that_are_numbers_sort_as_numbers(tmp_path, dtype):
    categories = np.array([[10], [9], [np.nan]] * 400, dtype)
    labels = np.array([[10], [9]] * 600, dtype)
    table = load(write_dataset(tmp_path / "set", N=None, C=categories, y=labels))
    assert table.numerical_names == ()
    assert table.features.categorical[:3, 0].tolist() == [2, 1, 0]
    assert table.labels[:2].tolist() == [1, 0]


def test_the_folder_of_all_says_what_it_leaves_out(cli, tmp_path):
    gaps = np.where(np.arange(1200) < 201, np.nan, 1)[:, None]
    write_dataset(tmp_path / "data/BNG(a+b).1", C=None)
    write_dataset(tmp_path / "data/prices", task_type="regression")
    write_dataset(tmp_path / "data/gaps", N=gaps)
    write_dataset(tmp_path / "data/many", task_type="multiclass", y=np.arange(1200) % 101)
    (tmp_path / "data/README.txt").touch()

    options = ["--model=xgboost", "--splits=1", "--steps=2", "--max-rows=50"]
    result = cli("run", "--suite=tabular", "--data=data", *options)
    assert result.exit_code == 0
    assert "prices is left out: it is a regression task" in result.stderr
    assert "gaps is left out: it has 999 usable rows" in result.stderr
    assert "many is left out: it has 101 classes" in result.stderr
    assert set(pd.read_parquet("results/latest/scores.parquet")["dataset"]) == {"BNG(a+b).1"}


def test_classes_are_counted_on_the_100000_rows_that_the_paper_keeps(tmp_path):
    order = np.random.default_rng(0).permutation(100_001)
    for name, row in (("beyond", order[-1]), ("within", order[-2])):
        labels = np.arange(100_001) % 100
        labels[row] = 100
        write_dataset(tmp_path / "data" / name, 100_001, C=None, y=labels)
    beyond, within = open_tables(tmp_path / "data", ColumnChoices())
    assert beyond.load(100_000).shape.n_classes == 100
    with pytest.raises(ExcludedError, match="101 classes"):
        within.load(100_000)


def test_a_small_dataset_named_alone_is_used_with_a_note(tmp_path):
    table = load(write_dataset(tmp_path / "set", n_rows=40))
    assert table.shape.n_rows == 40
    assert "no fewer than 1,000" in table.notes[0]


class MakesAFolder:
    def __reduce__(self):
        return os.mkdir, ("ran",)


def test_code_in_a_pickle_is_refused_and_not_run(cli, tmp_path):
    folder = write_dataset(tmp_path / "set", C=np.full((1200, 1), MakesAFolder()))
    result = cli("datasets", "--data", folder)
    assert result.exit_code == 2
    assert "C_train.npy" in result.stderr
    assert "mkdir, which is refused" in result.stderr
    assert not (tmp_path / "ran").exists()

    np.load(folder / "C_train.npy", allow_pickle=True)
    assert (tmp_path / "ran").exists()


@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize(("protocol", "core"), [(2, b"core"), (3, b"core"), (4, b"_core")])
def test_object_arrays_of_old_and_new_numpy_read_as_they_were(tmp_path, order, protocol, core):
    cells = [
        ["é", None, 3],
        [np.str_(""), np.float32(0.5), np.int64(-7)],
        [True, np.str_("b"), 2.5],
    ]
    array = np.array(cells * 8, dtype=object, order=order)
    plain = write_dataset(tmp_path / "plain", 48, C=np.vstack([array, array]))
    folder = write_dataset(tmp_path / "set", 48, C=np.vstack([array, array]))
    with (folder / "C_train.npy").open("wb") as file:
        npy_format.write_array_header_1_0(file, npy_format.header_data_from_array_1_0(array))
        file.write(pickle.dumps(array, protocol).replace(b"_core", core))
    table = load(folder)
    assert table.fingerprint() == load(plain).fingerprint()
    # In sorted order, with 0 for an empty or missing one.
    assert table.features.categorical[:3].tolist() == [[2, 0, 3], [0, 1, 1], [1, 2, 2]]


def cut_short(path):
    path.write_bytes(path.read_bytes()[:-40])


@pytest.mark.parametrize(
    ("name", "damage", "said"),
    [
        ("info.json", lambda path: path.unlink(), "is missing"),
        ("info.json", lambda path: path.write_text("{"), "not valid JSON"),
        ("info.json", lambda path: path.write_text("{}"), "needs a 'task_type'"),
        ("N_val.npy", lambda path: path.unlink(), "is missing"),
        ("C_train.npy", lambda path: [one.unlink() for one in path.parent.glob("C_*")], "missing"),
        ("N_val.npy", cut_short, "cannot be read"),
        ("y_test.npy", cut_short, "cannot be read"),
        ("y_test.npy", lambda path: path.write_text("0,1"), "cannot be read"),
        ("y_val.npy", lambda path: np.save(path, np.zeros((300, 2))), "not one label a row"),
        ("N_test.npy", lambda path: np.save(path, np.zeros((299, 2))), "its 300 labels"),
        ("N_test.npy", lambda path: np.save(path, np.zeros((300, 3))), "3 columns"),
        ("N_test.npy", lambda path: np.save(path, np.full((300, 2), "a")), "must hold numbers"),
        ("C_val.npy", lambda path: np.save(path, np.full((300, 1), {})), "other than text"),
    ],
)
def test_a_bad_file_is_named(cli, tmp_path, name, damage, said):
    folder = write_dataset(tmp_path / "set")
    damage(folder / name)
    result = cli("datasets", "--data", folder)
    assert result.exit_code == 2
    assert str(folder / name) in result.stderr
    assert said in result.stderr


def test_a_folder_without_datasets_is_bad_input(cli, tmp_path):
    result = cli("datasets", "--data", tmp_path)
    assert result.exit_code == 2
    assert "info.json" in result.stderr


def test_planning_reads_a_dataset_again_only_if_it_has_changed(cli, tmp_path, monkeypatch):
    folder = write_dataset(tmp_path / "set", n_rows=200)
    command = ["run", "--suite", "tabular", "--data", "set", "--model", "xgboost", "--splits", 1]
    first = cli(*command).stderr
    with monkeypatch.context() as patch:
        patch.delattr(npy_format, "read_magic")
        again = cli(*command).stderr
    assert "Nothing to train" in again
    assert again.splitlines()[0] == first.splitlines()[0]
    assert "200 usable rows" in again

    (remembered,) = tmp_path.glob("cache/inspections/*")
    remembered.write_text(remembered.read_text().replace("[200,", "[300,"))
    assert "Nothing to train" in cli(*command).stderr

    # As `cp -p` would leave it: the same size and modification time.
    path = folder / "N_train.npy"
    before = path.stat()
    np.save(path, np.load(path) + 1)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "Training 1 run" in cli(*command).stderr
