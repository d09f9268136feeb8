import io

import pandas as pd
import pytest
from frames import REFINED
from sweeps import RESULTS, TREES

import rtc_bench
from rtc_bench.analysis.procedures import BASELINE, rows_of


def test_every_format_has_the_same_rows(cli):
    assert "rtc-bench run" in cli("summary").stderr
    cli(*TREES)
    scores = pd.read_parquet(RESULTS / "scores.parquet")
    found = pd.read_csv(io.StringIO(cli("summary", "--format", "csv").stdout))
    assert len(found) == len(scores.groupby(["criterion", "calibration"])) - 1
    losses = rows_of(scores, [BASELINE, REFINED]).pivot_table("logloss", "split", "criterion")
    median = (100 * (losses["ts-refinement"] / losses["logloss"] - 1)).median()
    assert rows_of(found, [REFINED])["median"].item() == pytest.approx(median)
    for form in ("text", "markdown", "latex"):
        assert cli("summary", "--format", form).stdout.count("XGBoost on credit-g") == len(found)
    assert "With default hyperparameters, stopping on TS-refinement is" in cli("summary").stderr
    for flag in ("--format", "--experiment"):
        assert cli("summary", flag, "other").exit_code == 2


@pytest.mark.parametrize("metric", ["brier", "auroc"])
def test_any_procedure_is_the_baseline_in_any_metric_with_losses_and_ranks(cli, metric):
    cli(*TREES, "--dataset", "cmc", "--dataset", "yeast")
    names = ["error+none", "ts-refinement+ts", "logloss-top10+ts"]
    flags = ["--baseline", names[0], "--metric", metric, *(f"--procedure={n}" for n in names[1:])]
    found = pd.read_csv(io.StringIO(cli("summary", *flags, "--format", "csv").stdout))
    assert list(found["criterion"] + "+" + found["calibration"]) == names[1:]

    scores = pd.read_parquet(RESULTS / "scores.parquet")
    scores["name"] = scores["criterion"] + "+" + scores["calibration"]
    losses = scores.pivot_table(metric, ["dataset", "split"], "name")[names]
    losses = 1 - losses if metric == "auroc" else losses
    means = losses.groupby("dataset").mean()
    changes = 100 * (means[names[1:]].div(means[names[0]], axis=0) - 1)
    assert list(found["median"]) == pytest.approx(list(changes.median()))
    for column, expected in ("loss", means.mean()), ("rank", losses.rank(axis=1).mean()):
        assert [found[f"baseline_{column}"][0], *found[column]] == pytest.approx(list(expected))
    in_python = rtc_bench.load().summary(names[0], metric, names[1:])
    assert list(in_python["rank"]) == pytest.approx(list(found["rank"]))
    text = cli("summary", *flags).stdout
    assert ("against Accuracy\n" in text, f" {found['rank'][0]:.2f} " in text) == (True, True)

    for flag, name, hint in [
        ("--baseline", "ts-refinement", "Did you mean 'ts-refinement+ts'"),
        ("--procedure", "brier+isotonic", "Choose from: logloss+none"),
        ("--metric", "accuracy", "Choose from: logloss, brier"),
    ]:
        result = cli("summary", flag, name)
        assert (result.exit_code, hint in result.stderr) == (2, True)
