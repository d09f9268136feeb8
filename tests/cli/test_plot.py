import shutil
from itertools import product
from pathlib import Path

import pytest
from drawing import caption_of
from PIL import Image
from sweeps import RESULTS, TREES, with_example

pytestmark = pytest.mark.usefixtures("no_verdict")


def test_plot_needs_only_the_tables_and_every_figure_says_what_it_shows(cli, unrendered, no_boxes):
    flags = ["--dataset", "magic", "--max-rows", 10_000, "--steps", 3, "--configs", 1]
    cli(*TREES, *flags, "--splits", 1, "--experiment", "e", "--results", "full")
    RESULTS.mkdir(parents=True)
    for path in Path("full").glob("*.parquet"):
        shutil.copy(path, RESULTS)
    first, *_ = map(Path, cli("plot", "--dataset", "credit-g").stdout.splitlines())
    assert first == Path("figures/latest/e/boxplot-default-all")
    captions = {name: caption_of(figure) for name, figure in unrendered.items()}
    kinds = ["boxplot", *(f"criteria-{m}" for m in ("logloss", "brier", "error", "auroc"))]
    assert set(captions) >= {
        *map("-".join, product(kinds, ["default", "tuned"], ["all", "large"])),
        *("validation-size-default", "validation-size-tuned", "training-curve-credit-g"),
        *("stopping-times-all", "stopping-times-large"),
        *("validation-subsamples", "oracle-regret", "patience"),
        *("procedures-default", "procedures-tuned", "calibrators-default"),
        "validation-subsamples-prior",
    }
    narrowed = ("large", "credit-g", "subsamples", "prior")
    for name, caption in captions.items():
        assert "quick preset with --splits 1" in caption
        assert ("1 dataset." if name.endswith(narrowed) else "2 datasets.") in caption
    for flag in ("--experiment", "--dataset", "--split"):
        result = cli("plot", flag, "7")
        assert (result.exit_code, "Choose from" in result.stderr) == (2, True)


def test_plot_says_when_runs_are_planned_but_none_has_finished(cli):
    cli(*TREES, "--time-limit", 0)
    result = cli("plot")
    assert (result.exit_code, "nothing to draw yet" in result.stderr) == (2, True)


def test_a_figure_for_one_column_of_a_paper(cli, no_boxes):
    cli(*TREES)
    flags = ["--figure", "boxplot-*", "--width", 3.25, "--format", "png", "--format", "svg"]
    sizes = []
    for more in ([], ["--no-captions"]):
        png, svg = map(Path, cli("plot", *flags, *more).stdout.splitlines())
        sizes.append(Image.open(png).size)
        assert ("Experiment" in svg.read_text()) == (not more)
    assert (sizes[0][0], sizes[1][0], sizes[1][1] < sizes[0][1]) == (650, 650, True)
    result = cli("plot", "--figure", "boxplot-default")
    assert (result.exit_code, "Did you mean 'boxplot-default-all'" in result.stderr) == (2, True)


def test_a_plug_in_is_shown_by_its_short_label_which_can_change_without_training(cli, no_boxes):
    command = [*TREES, *with_example()[2:4]]
    cli(*command)
    Path("plugins.py").write_text(Path("plugins.py").read_text().replace("Smoothed", "MA(5)"))
    assert "Nothing to train" in cli(*command).stderr
    svg = cli("plot", "--figure=boxplot-*", "--format=svg").stdout.strip()
    for text in (Path(svg).read_text(), cli("summary").stdout):
        assert ("MA(5)+TS" in text, "MovingAverage" in text) == (True, False)


def test_the_box_plots_take_any_baseline_and_procedures(cli, no_boxes):
    cli(*TREES, *with_example()[2:4])
    flags = ["--baseline=plugins:MovingAverage+ts", "--procedure=brier+none", "--format=svg"]
    text = Path(cli("plot", *flags, "--figure=boxplot-*").stdout.strip()).read_text()
    assert ("against Smoothed+TS" in text, "Brier" in text, "TS-Ref." in text) == (
        True,
        True,
        False,
    )
