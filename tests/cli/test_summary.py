import io

import pandas as pd
import pytest
from frames import REFINED
from sweeps import RESULTS, TREES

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
