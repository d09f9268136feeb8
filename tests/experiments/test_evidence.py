import re
import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import rtc_bench
from rtc_bench.analysis.evidence import Evidence

ROOT = Path(__file__).parents[2]
PUBLISHED = ROOT / "results/published"
SCRIPTS = ROOT / "experiments/talent-copies"
PAGES = ["README.md", "docs/evidence.md", "docs/replay.md"]


def test_the_marked_parts_of_the_docs_are_those_of_the_published_results(tmp_path):
    text = "".join((ROOT / name).read_text("utf-8") for name in PAGES)
    emptied, n_parts = re.subn(r"(?s)(<!-- (?!end)[a-z ]+ -->\n).*?(?=<!-- end)", r"\1", text)
    assert (n_parts, text.count("<!-- opening -->")) == (text.count("<!-- end -->"), 2)
    (page := tmp_path / "all.md").write_text(emptied, "utf-8")
    runpy.run_path(SCRIPTS / "evidence.py")["main"](PUBLISHED, page)
    assert page.read_text("utf-8") == text, "run `make published-figures`"


def test_the_published_report_opens_as_the_readme_does():
    readme, report = (
        " ".join((ROOT / name).read_text("utf-8").split())
        for name in ("README.md", "figures/published/report.html")
    )
    answer = " ".join(re.findall('class="answer">(.*?)</p>', report)).replace("&#39;", "'")
    assert f"<!-- opening --> {answer} <!-- end -->" in readme


def test_the_served_table_is_what_plain_pandas_and_scipy_give():
    served = pd.read_parquet(PUBLISHED / "served.parquet").query("setting == 'plain'")
    own = served[served["model"] == "xgboost"]
    losses = own.pivot_table("logloss", "dataset", ["criterion", "calibration"])
    ours, native = losses["auto-refinement", "auto"], losses["logloss", "none"]
    mean = 100 * (stats.gmean(ours + 0.01) / stats.gmean(native + 0.01) - 1)
    text = (ROOT / "docs/evidence.md").read_text("utf-8").replace("−", "-")
    cells = re.search(r"\| XGBoost \| plain \|.*", text)[0].split(" | ")
    assert float(cells[5].rstrip("%")) == pytest.approx(mean, abs=0.05)
    assert cells[6] == f"{sum(ours < native)}/{sum(ours == native)}/{sum(ours > native)}"
    assert (cells[4] == "better") == (stats.wilcoxon(np.log(ours / native)).pvalue < 0.0125)


def test_the_published_winners_were_trained_again_to_their_stored_losses():
    scores = rtc_bench.load(PUBLISHED, "talent-tuned").scores
    won = scores.query("setting == 'tuned' and criterion == 'logloss' and calibration == 'ts'")
    stored = won.set_index(["dataset", "run"])["val"]
    minima = pd.read_parquet(PUBLISHED / "winner_minima.parquet")
    again = minima.groupby(["dataset", "run"])["val_logloss"].min()
    assert again.to_dict() == pytest.approx(stored.to_dict())


def test_the_largest_search_of_the_figure_is_the_published_one():
    results = rtc_bench.load(PUBLISHED, "talent-tuned")
    candidates = pd.read_parquet(PUBLISHED / "candidates.parquet")
    by_size = runpy.run_path(SCRIPTS / "search_size.py")["by_search_size"](
        Evidence.of(results).above_chance(), candidates.query("experiment == 'talent-tuned'")
    )
    largest = by_size[by_size["size"] == by_size["size"].max()].set_index("model")["typical"]
    published = results.summary(procedures=["ts-refinement+ts"]).query("setting == 'tuned'")
    assert largest.to_dict() == pytest.approx(published.set_index("model")["typical"].to_dict())
    assert by_size["typical"].nunique() == len(by_size) > 3
