from html.parser import HTMLParser
from pathlib import Path

import pandas as pd
import pytest
from sweeps import tables

from rtc_bench.analysis.claims import CLAIMS

ROOT = Path(__file__).parents[2]
HOSTILE = "<img src=x onerror=alert(1)> & \"$\\frac{a$' {{7*7}}"


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(Path(path).read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data

    def values(self, attribute):
        return [found[attribute] for _, found in self.tags if attribute in found]


def test_a_report_stands_alone_with_the_verdict_first_and_names_as_text(
    cli, unrendered, no_verdict
):
    table = pd.read_parquet(ROOT / "rtc_bench/data/bundled/cmc.parquet").sample(400, random_state=0)
    table.to_csv(f"{HOSTILE}.csv", index=False)
    command = ["run", "--suite", "tabular", "--data", f"{HOSTILE}.csv", "--target", "target"]
    command += ["--model", "xgboost", "--steps", 8]
    cli(*command, "--experiment", "done")
    cli(*command, "--experiment", "overdue", "--steps", 9, "--splits", 1, "--time-limit", 0)
    assert cli("export", "tables").exit_code == 0
    result = cli("report", "--results", "tables")
    assert "overdue: Unfinished" in result.stderr
    page = Page(result.stdout.strip())

    sections = [found["id"] for tag, found in page.tags if tag == "section"]
    assert sections == [
        "verdict",
        "figures",
        "datasets",
        "experiments",
        "methods",
        "failures",
        "provenance",
    ]
    assert all(source.startswith("data:image/webp") for source in page.values("src"))
    links = set(page.values("href")) - {"data:,"}
    assert links <= {f"#{anchor}" for anchor in page.values("id")}
    assert page.values("onerror") == []
    assert f"xgboost on {HOSTILE}, split 0: TimeoutError" in page.text
    assert "for XGBoost." in page.text
    assert any(title.startswith("5 splits; p: ") for title in page.values("title"))
    assert all(claim.statement in page.text for claim in CLAIMS)
    means = tables()[0].query("calibration == 'ts'").groupby("criterion")["logloss"].mean()
    assert f"{HOSTILE}XGBoostdefault540064{means['logloss']:.4g}" in page.text


@pytest.mark.parametrize("command", [["report"], ["export", "copy"], ["compare", "other"]])
def test_without_results_the_next_step_is_named(cli, command):
    result = cli(*command)
    assert (result.exit_code, "rtc-bench run" in result.stderr) == (2, True)
    assert list(Path().iterdir()) == []
