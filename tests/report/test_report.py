import shutil
from html.parser import HTMLParser
from pathlib import Path

import pandas as pd
import pytest
from sweeps import RESULTS, SMALL, TREES, assert_same_tables, tables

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


def test_a_report_stands_alone_with_the_verdict_first_and_names_as_text(cli):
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
    assert sections == ["verdict", "claims", "experiment-0", "failures", "provenance"]
    assert all(source.startswith("data:image/webp") for source in page.values("src"))
    links = set(page.values("href")) - {"data:,"}
    assert links <= {f"#{anchor}" for anchor in page.values("id")}
    assert page.values("onerror") == []
    assert f"xgboost on {HOSTILE}, split 0: TimeoutError" in page.text
    assert "not shown to differ for XGBoost" in page.text
    assert "n = 1, p not computed" in page.text
    assert all(claim.statement in page.text for claim in CLAIMS)
    means = tables()[0].query("calibration == 'ts'").groupby("criterion")["logloss"].mean()
    assert f"{HOSTILE}XGBoostdefault540064{means['logloss']:.4g}" in page.text


def test_an_export_has_the_tables_alone_and_replaces_nothing(cli):
    cli(*TREES)
    assert cli("export", "copy").exit_code == 0
    assert {path.suffix for path in Path("copy").iterdir()} == {".parquet"}
    assert_same_tables("copy", RESULTS)
    cli(*TREES, "--steps", 2)
    result = cli("export", "copy")
    assert (result.exit_code, "not an empty folder" in result.stderr) == (2, True)
    assert tables("copy")[0]["n_steps"].eq(6).all()


def test_an_update_replaces_experiments_of_the_same_name_and_keeps_the_others(cli):
    for name in ("kept", "replaced"):
        cli(*TREES, "--experiment", name, "--results", "first")
    cli(*TREES, "--experiment", "replaced", "--steps", 2)
    for results in ("first", RESULTS):
        assert cli("export", "copy", "--update", "--results", results).exit_code == 0
    n_steps = tables("copy")[0].groupby("experiment")["n_steps"].max()
    assert n_steps.to_dict() == {"kept": 6, "replaced": 2}
    cli(*TREES, "--experiment", "kept", "--time-limit", 0, "--results", "unfinished")
    result = cli("export", "copy", "--update", "--results", "unfinished")
    assert (result.exit_code, "has more of it" in result.stderr) == (2, True)
    result = cli("export", "first", "--update")
    assert (result.exit_code, "more than tables" in result.stderr) == (2, True)


def test_compare_finds_no_gap_between_equals_and_measures_one_between_others(cli):
    cli(*TREES)
    shutil.copytree(RESULTS, "same")
    assert "XGBoost default 2 100% 0.00% 0.00%" in " ".join(cli("compare", "same").stdout.split())
    cli(*TREES, "--steps", 2, "--results", "short")
    ours, theirs = (tables(folder)[0]["logloss"] for folder in (RESULTS, "short"))
    gaps = 100 * (ours / theirs - 1).abs()
    printed = " ".join(cli("compare", "short").stdout.split())
    assert "differ in their protocol" in printed
    assert f"{gaps.median():.2f}% {gaps.max():.2f}%" in printed
    cli(*TREES, "--experiment", "other", "--results", "apart")
    cli(*SMALL, "--model", "mlp", "--results", "apart")
    result = cli("compare", "apart")
    assert (result.exit_code, "no results in common" in result.stderr) == (2, True)


@pytest.mark.parametrize("command", [["report"], ["export", "copy"], ["compare", "other"]])
def test_without_results_the_next_step_is_named(cli, command):
    result = cli(*command)
    assert (result.exit_code, "rtc-bench run" in result.stderr) == (2, True)
    assert list(Path().iterdir()) == []
