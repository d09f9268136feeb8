import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from toy import rows_of_split

from rtc_bench.data import catalog
from rtc_bench.data.checks import find_warnings, twin_share
from rtc_bench.data.dataset import ColumnChoices
from rtc_bench.data.images import Images
from rtc_bench.data.sources.paths import open_tables
from rtc_bench.data.table import code_table


def clean(n_rows=3000, seed=0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(n_rows, 3)), columns=["a", "b", "c"])
    frame["age"] = (45 + 10 * frame["a"]).round()
    frame["town"] = rng.choice([f"t{i}" for i in range(30)], n_rows)
    frame["store_id"] = rng.integers(25 if n_rows >= 3000 else 5, size=n_rows)
    return frame.assign(y=(2 * frame["a"] + rng.logistic(size=n_rows) > 0).astype(int))


def customers(ids):
    rng, rows = np.random.default_rng(0), np.arange(3600) // 6
    frame = clean(3600)
    frame["y"] = (frame["a"] + rng.normal(0, 3, 600)[rows] > 0).astype(int)
    return frame.assign(**{name: np.asarray(values)[rows] for name, values in ids.items()})


def warnings_of(frame, **choices):
    frame.to_csv("t.csv", index=False)
    return find_warnings(open_tables(Path("t.csv"), ColumnChoices("y", **choices))[0].load(None))


@pytest.mark.parametrize("n_rows", [12, 60, 3000])
def test_clean_tables_get_no_warning(n_rows):
    for seed in range(10):
        frame = clean(n_rows, seed).assign(y=lambda f: f["y"] if len(f) > 12 else f.index % 2)
        assert find_warnings(code_table("t", frame, "y")) == ()
        coarse = (frame[["a", "b", "c"]] > 0).assign(y=frame["y"])
        assert find_warnings(code_table("t", coarse, "y")) == ()


def test_rows_that_are_there_three_times_are_twins_and_nothing_else():
    (warning,) = warnings_of(pd.concat([clean(1000)] * 3))
    assert warning.startswith("87% of the test rows have a twin")


def test_the_share_of_twins_is_that_of_the_real_splits():
    table = catalog.find("wine-quality-white").load(None)
    keys = pd.Series([row.tobytes() for row in table.features.numerical])
    splits = (rows_of_split(len(keys), index) for index in range(20))
    shares = [keys[test].isin(keys[train]).mean() for train, _, test in splits]
    assert twin_share(table) == pytest.approx(np.mean(shares), abs=0.01)


@pytest.mark.parametrize(
    ("name", "values", "choices"),
    [
        ("customer_id", np.arange(600), {}),
        ("customer_id", np.arange(600), {"drop": ("customer_id",)}),
        ("kunde", np.arange(600) * 7, {}),
        ("who is it", [f"C{i}" for i in range(600)], {}),
    ],
)
def test_repeated_subjects_are_named_with_the_option(name, values, choices):
    frame = customers({"income": np.linspace(1, 2, 600).round(1), name: values})
    (warning,) = warnings_of(frame, **choices)
    assert warning.replace("'", "").endswith(f"add --group {name}.")


@pytest.mark.parametrize(
    "recode",
    [
        lambda y, rng: y.map({0: "kept", 1: "left"}),
        lambda y, rng: 5 * y + rng.random(len(y)),
        lambda y, rng: y + 2 * rng.integers(40, size=len(y)),
        lambda y, rng: np.where(y, rng.random(len(y)), np.nan),
        lambda y, rng: y ^ (rng.random(len(y)) < 0.005),
    ],
)
def test_a_column_that_gives_the_label_away_is_suspect(recode):
    frame = clean()
    (warning,) = warnings_of(frame.assign(status=recode(frame["y"], np.random.default_rng(1))))
    assert "from 'status' alone, which is suspect" in warning


def test_a_class_too_rare_to_be_in_every_training_set_is_named():
    frame = clean(300)
    frame.loc[0, "y"] = 2
    (warning,) = warnings_of(frame)
    assert "without a training row in some splits: '2'" in warning


def test_images_are_checked_for_blanks_twins_and_classes():
    pixels = np.random.default_rng(0).integers(256, size=(100, 32, 32, 3), dtype=np.uint8)
    labels = np.arange(100) % 2
    images = Images(pixels[:80], labels[:80], pixels[80:], labels[80:], ("ant", "bee", "fly"))
    assert find_warnings(images) == ()
    for changed, phrase in [
        ({"test": pixels[75:95]}, "25% of the test images have a twin"),
        ({"train": pixels[:80] * (labels[:80] > 0)[:, None, None, None]}, "40 of the 100 images"),
        ({"test_labels": 2 * labels[80:]}, "without a training image: 'fly'"),
        ({"test_labels": 0 * labels[80:]}, "All test images are of the class 'ant'"),
    ]:
        (warning,) = find_warnings(replace(images, **changed))
        assert phrase in warning


def test_warnings_reach_the_listing_and_the_verdict_also_from_the_cache(cli):
    listed = json.loads(cli("datasets", "--dataset", "cmc", "--json").stdout)
    (warning,) = listed[0]["warnings"]
    for _ in range(2):
        ran = cli("run", "--dataset=cmc", "--model=xgboost", "--splits=1", "--steps=2")
        assert f"Warning about cmc: {warning}" in ran.stdout


def test_what_was_left_out_is_in_the_verdict_and_the_report(cli, only_the_verdict):
    frame = clean(300).assign(name=[f"person {i}" for i in range(300)]).astype({"y": object})
    frame.loc[:6, "y"] = "NA"
    Path("t.csv").write_text(frame.to_csv(index=False) + "1,2,3,4,Total,5,150,\n")
    said = "Left out 1 row of totals, units or remarks; 7 rows without a label; 1 column"
    flags = ["--model=xgboost", "--splits=1", "--steps=2"]
    assert said in " ".join(cli("run", "--data=t.csv", "--target=y", *flags).stdout.split())
    assert cli("report").exit_code == 0
    (page,) = Path().rglob("report.html")
    assert said in page.read_text()
