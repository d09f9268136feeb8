import json
import re
from pathlib import Path

import pyarrow.parquet as pq
from sweeps import RESULTS, SMALL, TREES, stored_trainings, tables

import rtc_bench


def test_a_run_writes_the_tables_of_the_contract_and_answers(cli):
    result = cli(*SMALL, "--dataset", "cmc")
    assert result.exit_code == 0
    assert "2 datasets × 3 models" in result.stderr
    assert "--preset standard" in result.stderr
    scores, curves = tables()
    shared = {"experiment", "suite", "dataset", "model", "split", "step"}
    columns = (
        "setting criterion calibration config n_rows n_val logloss brier error auroc ece smece"
    )
    assert shared | set(columns.split()) <= set(scores)
    columns = "beta val_logloss val_ts_refinement val_refinement test_logloss test_logloss_ts"
    assert shared | set(columns.split()) <= set(curves)
    # The paper's 8 criteria twice, the prior's 3, auto's 4, 6 richer ones, and 2 or 3 averages.
    assert (len(scores), len(curves)) == (12 * (16 + 3 + 4 + 6 + 2) + 8, 12 * 6)
    assert set(zip(scores["n_rows"], scores["n_val"], strict=True)) == {(300, 48)}

    # Each criterion's step is its curve's minimum, and is scored as the curve is there.
    single = scores[~scores["criterion"].str.contains("top10")]
    for row in single.query("calibration in ('none', 'ts')").itertuples():
        curve = curves.query("(dataset == @row.dataset) & (model == @row.model)")
        curve = curve[curve["split"] == row.split].set_index("step")
        values = curve["val_" + row.criterion.replace("-", "_")]
        best = values.index[values == values.min()]
        assert row.step == (best[0] if row.model == "mlp" else best[-1])
        column = "test_logloss_ts" if row.calibration == "ts" else "test_logloss"
        assert row.logloss == curve.loc[row.step, column]

    means = scores.query("model == 'mlp' and calibration == 'ts'")
    means = means.pivot_table("logloss", "dataset", "criterion")
    change = 100 * (means["ts-refinement"] / means["logloss"] - 1)
    counts = f"{sum(change < 0)}/{sum(change == 0)}/{sum(change > 0)}"
    assert re.search(f"\nMLP .* too few to tell .* {counts}\n", result.stdout)
    assert "2 tables are too few" in result.stdout

    metadata = json.loads(pq.read_schema(RESULTS / "scores.parquet").metadata[b"rtc_bench"])
    about = metadata["experiments"]["tabular-quick-cmc+credit-g"]
    assert (metadata["format_version"], set(about["data"])) == (3, {"cmc", "credit-g"})
    assert about["provenance"][0]["version"] == rtc_bench.__version__
    assert "torch" in about["provenance"][0]["libraries"]


def test_a_catalogs_related_tables_count_once_and_one_below_the_filter_not_at_all(cli):
    bundled = Path(rtc_bench.__file__).with_name("data") / "bundled"
    keys = {"cmc": {"family": "x"}, "car": {"family": "x"}, "yeast": {}}
    keys["spambase"] = {"collections": ["below-paper-filter"]}
    entries = [
        {"name": name, "file": str(bundled / f"{name}.parquet"), "target": "target", **own}
        for name, own in keys.items()
    ]
    Path("mine.yaml").write_text(json.dumps(entries))
    result = cli("run", "--catalog=mine.yaml", "--model=xgboost", "--splits=1", "--steps=5")
    assert "2 unrelated tables are too few" in result.stdout
    assert "filter would drop spambase" in result.stdout
    assert set(rtc_bench.load().summary()["n_datasets"]) == {3}


def test_the_same_command_trains_nothing_and_a_larger_one_only_the_rest(cli):
    first = cli(*TREES)
    before = stored_trainings()
    again = cli(*TREES)
    assert "Nothing to train" in again.stderr
    assert (stored_trainings(), again.stdout) == (before, first.stdout)
    assert "Training 7 runs" in cli(*TREES, "--splits", 3, "--configs", 2).stderr
    assert "Training 3 runs" in cli(*TREES, "--splits", 3, "--configs", 3).stderr
    assert before < stored_trainings()
