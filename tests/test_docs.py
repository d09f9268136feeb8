"""What spans the commands: the examples and links of the docs."""

import re
import runpy
import shutil
import socket
import sys
from pathlib import Path
from unittest import mock

import pandas as pd
import pytest
import torch
from sweeps import RESULTS

import rtc_bench

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r'(?:\]\(|src=")(?!https:|#)([^)#"]+)', page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_name_headings_that_exist(page):
    for name, anchor in re.findall(r"\]\(([\w/.-]*)#([^)]+)\)", page.read_text("utf-8")):
        text = (page.parent / name if name else page).read_text("utf-8")
        headings = re.findall(r"^#+ (.*)", text.lower(), re.M)
        assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]


def test_the_reference_page_has_every_public_name():
    listed = re.findall(r"`(\w+)`", (ROOT / "docs/python.md").read_text("utf-8"))
    optional = [f"{name}Stopper" for name in ("CatBoost", "LightGBM", "Lightning", "Trainer")]
    assert set(listed) == {"rtc_bench", *rtc_bench.__all__, *optional, "RefinementMetric"}


@pytest.mark.filterwarnings("ignore::rtc_bench.TemperatureBoundWarning")
def test_the_readmes_loop_runs():
    text = PAGES[0].read_text("utf-8")
    torch.manual_seed(0)
    x, model = torch.randn(300, 4), torch.nn.Linear(4, 2)
    y, optimiser = (x[:, 0] + torch.randn(300) > 0).long(), torch.optim.SGD(model.parameters(), 1)

    def train_one_epoch(model):
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(model(x[:30]), y[:30]).backward()
        optimiser.step()

    names = {"rtc_bench": rtc_bench, "model": model, "train_one_epoch": train_one_epoch}
    names |= {"x_val": x[30:200], "y_val": y[30:200], "x_test": x[200:]}
    exec(re.search(r"```py\n(.*?)```", text, re.S)[1], names)
    assert (names["probabilities"].argmax(dim=1) == y[200:]).float().mean() > 0.6


def test_the_first_command_of_the_plugins_page_runs(cli):
    shutil.copy(ROOT / "examples/plugins.py", ".")
    line = re.search(r"^rtc-bench (.*)", (ROOT / "docs/plugins.md").read_text("utf-8"), re.M)[1]
    assert "Smoothed+TS" in cli(*line.split(), "--steps", 5, "--max-rows", 300).stdout


def test_the_results_example_reads_a_stored_folder(capsys):
    shutil.copytree(ROOT / "tests/stores/format-1", RESULTS)
    exec(re.search(r"```python\n(.*?)```", (ROOT / "docs/results.md").read_text("utf-8"), re.S)[1])
    assert re.search(r"tuned +xgboost +-?\d", capsys.readouterr().out)


def test_the_python_of_the_plugins_page_runs(cli):
    found = {}
    exec(
        re.search(r"```python\n(.*?)```", (ROOT / "docs/plugins.md").read_text("utf-8"), re.S)[1],
        found,
    )
    assert (
        len(found["results"].scores.query("criterion == 'hinge' and calibration == 'isotonic'"))
        == 5
    )


def test_the_job_array_of_the_sweeps_page_merges_into_a_finished_experiment(cli):
    text = (ROOT / "docs/sweeps.md").read_text("utf-8")
    Path("study.yaml").write_text(re.search(r"```yaml\n(.*?)```", text, re.S)[1] + "steps: 3")
    (job,) = re.findall(r"^rtc-bench (.*SLURM_ARRAY.*)", text, re.M)
    for index in "12":
        command = job.replace("$SLURM_ARRAY_TASK_ID", index).replace("/20", "/2")
        assert cli(*command.split()).exit_code == 0
    cli("merge", *Path("shards").iterdir())
    assert repr(rtc_bench.load()) == "Results(shallow-trees: 4 of 4 runs)"


def test_the_slurm_example_gives_a_command_that_plans_the_vision_suite(cli, monkeypatch):
    jobqueue = mock.MagicMock()
    monkeypatch.setitem(sys.modules, "dask_jobqueue", jobqueue)
    with socket.create_server(("127.0.0.1", 0)) as scheduler:
        address = f"tcp://127.0.0.1:{scheduler.getsockname()[1]}"
        jobqueue.SLURMCluster().__enter__().scheduler_address = address
        with mock.patch("subprocess.run") as run:
            runpy.run_path(str(ROOT / "examples/slurm_cluster.py"))
        program, *arguments = run.call_args.args[0]
        result = cli(*arguments, "--dry-run")
    assert (program, arguments[-1], result.exit_code) == ("rtc-bench", address, 0)
    assert "cifar100" in result.stdout


def test_a_run_on_your_table_ends_with_a_plain_answer(cli):
    table = pd.read_parquet(ROOT / "rtc_bench/data/bundled/cmc.parquet").head(900)
    table.rename(columns={"target": "churned"}).to_csv("customers.csv", index=False)
    (line,) = re.findall(r"^rtc-bench (.*customers.csv.*)", PAGES[0].read_text("utf-8"), re.M)
    result = cli(*line.split(), "--model", "xgboost", "--steps", 20)
    assert "tabular-standard-customers" in result.stdout
    assert re.search(
        r"Default XGBoost, on 5 splits of customers .*:\n  (Change|Nothing)", result.stdout
    )


def test_the_published_results_open_and_their_figures_are_small(cli):
    published = ROOT / "results/published"
    assert cli("export", "copy", "--results", published).exit_code == 0
    assert sum(path.stat().st_size for path in ROOT.glob("figures/published/**/*.*")) <= 10e6
