import io
from pathlib import Path

import pandas as pd
import pytest
from frames import REFINED
from sweeps import RESULTS, TREES

import rtc_bench
from rtc_bench.analysis.procedures import BASELINE, rows_of


def test_the_published_results_fit_one_screen_with_the_readmes_answer_first(cli):
    root = Path(__file__).parents[2]
    result = cli("summary", "--results", root / "results/published")
    lines = result.output.splitlines()
    assert (len(lines) <= 50, max(map(len, lines)) <= 100) == (True, True)
    opening = (root / "README.md").read_text("utf-8").split("<!-- opening -->")[1].split("<!--")[0]
    assert " ".join(result.output.split()).startswith(" ".join(opening.split()))
    assert "Add --all for every procedure" in result.output
    assert ("talent-default," in result.output, "talent-replay" in result.output) == (True, False)


def test_a_users_own_experiments_and_their_warnings_are_on_the_screen(cli):
    table = pd.DataFrame(
        {"x": range(300), "noise": [0.1, 0.7, 0.4] * 100, "y": [0] * 150 + [1] * 150}
    )
    table.assign(x=table["x"] / 7).to_csv("leaky.csv", index=False)
    cli(*TREES)
    cli("run", "--data=leaky.csv", "--target=y", "--model=xgboost", "--steps=3", "--splits=2")
    text = cli("summary").stdout
    assert all(
        words in text for words in ("splits of credit-g", "splits of leaky", "Warning about leaky")
    )


def test_every_format_has_the_same_rows(cli):
    assert "rtc-bench run" in cli("summary").stderr
    cli(*TREES)
    scores = pd.read_parquet(RESULTS / "scores.parquet")
    found = pd.read_csv(io.StringIO(cli("summary", "--format", "csv").stdout))
    assert len(found) == len(scores.groupby(["criterion", "calibration"])) - 1
    losses = rows_of(scores, [BASELINE, REFINED]).pivot_table("logloss", "split", "criterion")
    change = 100 * (losses["ts-refinement"].mean() / losses["logloss"].mean() - 1)
    assert rows_of(found, [REFINED])["typical"].item() == pytest.approx(change)
    for form in ("markdown", "latex"):
        assert cli("summary", "--format", form).stdout.count("XGBoost on credit-g") == len(found)
    everything = cli("summary", "--all").stdout
    assert all(f"\n{name}  " in everything for name in found["procedure"])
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
    ratios = (means[names[1:]] + 0.01).div(means[names[0]] + 0.01, axis=0)
    assert list(found["mean"]) == pytest.approx(list(100 * (ratios.prod() ** (1 / 3) - 1)))
    for column, expected in ("loss", means.mean()), ("rank", losses.rank(axis=1).mean()):
        assert [found[f"baseline_{column}"][0], *found[column]] == pytest.approx(list(expected))
    in_python = rtc_bench.load().summary(names[0], metric, names[1:])
    assert list(in_python["rank"]) == pytest.approx(list(found["rank"]))
    text = cli("summary", *flags).stdout
    assert ("against Accuracy\n" in text, f" {found['rank'][0]:.2f}\n" in text) == (True, True)

    for flag, name, hint in [
        ("--baseline", "ts-refinement", "Did you mean 'ts-refinement+ts'"),
        ("--procedure", "brier+isotonic", "Choose from: logloss+none"),
        ("--metric", "accuracy", "Choose from: logloss, brier"),
    ]:
        result = cli("summary", flag, name)
        assert (result.exit_code, hint in result.stderr) == (2, True)
