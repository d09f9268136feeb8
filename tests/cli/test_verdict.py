import html
import re
from itertools import product
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from frames import (
    NEW,
    PAPER,
    PLUG_INS,
    full_scores,
    joined,
    pairs_of,
    results_of,
    scores_of,
    without,
)

from rtc_bench.report.html import page


def sweep_that_gives(results):
    """It was asked for the plug-ins that the results have."""
    criteria, calibrators = (
        [SimpleNamespace(name=name) for name in results.scores[column].unique() if ":" in name]
        for column in ("criterion", "calibration")
    )
    experiment = SimpleNamespace(criteria=criteria, calibrators=calibrators, preset="standard")
    outcome = SimpleNamespace(results=results, failures=lambda: "")
    return SimpleNamespace(experiments=[experiment], run=lambda: outcome)


@pytest.fixture
def both(cli, monkeypatch, only_the_verdict):
    """What the terminal and the report's verdict and claims say, each as one line."""

    def say(scores, **about):
        results = results_of(scores, **about)
        monkeypatch.setattr(
            "rtc_bench.experiment.sweep.Sweep", lambda *_: sweep_that_gives(results)
        )
        source = page.render(results).split("<main>")[1].split('<section id="methods')[0]
        source = re.sub('<section id="datasets.*?</section>', "", source, flags=re.S)
        report = html.unescape(re.sub("<[^>]*>", " ", source)).replace("−", "-")
        return [" ".join(text.split()) for text in (cli("run", "--data=mine.csv").stdout, report)]

    return say


@pytest.mark.parametrize("n_datasets", [1, 6, 7])
def test_a_clear_gain_is_the_verdict_on_any_number_of_datasets(both, n_datasets):
    models, settings = ["realmlp", "mlp", "xgboost"], ["default", "tuned"]
    scores = pd.concat(
        scores_of(np.linspace(0.8, 0.85, n_datasets) + split / 1000, split=split, run="", **case)
        for split in range(5)
        for case in ({"model": m, "setting": s} for m, s in product(models, settings))
    )
    for text in both(scores):
        assert (
            len(re.findall("With .*?, stopping on TS-refinement is better for RealMLP", text)) == 2
        )
        assert "not shown" not in text


@pytest.mark.parametrize(
    ("losses", "phrases"),
    [
        (
            [0.5, 0.5, 0.5, 0.5, 0.39],
            ["0.00% ", "1 / 4 / 0", "-4.40% (-22.72% to +13.92%)", "could be noise"],
        ),
        (
            [0.6, 0.61, 0.59, 0.6, 0.6],
            ["+20.00% ", "is worse for MLP on a", "worse, by more than noise"],
        ),
        ([0.3, 0.7], ["+0.00% (too few splits for a useful range)", "could be noise"]),
    ],
)
def test_the_terminal_and_the_report_say_the_same(both, losses, phrases):
    for text in both(pairs_of({"a": [(0.5, loss) for loss in losses]}).assign(run="")):
        assert [phrase for phrase in phrases if phrase not in text] == []


def test_copies_of_a_table_count_once(both):
    names = [f"noise{index}" for index in range(6)]
    scores = pairs_of({name: [(0.69, 0.693), (0.69, 0.689)] for name in names}).assign(run="")
    for text in both(scores, data=dict.fromkeys(names, "same")):
        assert "The data of noise0 count once" in text
        assert "1 / 0 / 1" in text
        assert not re.search("worse for|contradicted|0.031", text)


@pytest.mark.parametrize("suite", ["tabular", "vision"])
def test_a_model_at_chance_gets_no_verdict(both, suite):
    scores = pairs_of({"a": [(10, 0.767 + split / 1000) for split in range(5)]})
    for text in both(scores.assign(chance_logloss=0.69, suite=suite, run="")):
        assert "No verdict for default MLP on a: it is no better than chance" in text
        assert not re.search("-92|better for|more than noise|supported", text)


def test_warnings_and_a_users_procedures_stand_beside_the_verdict(both):
    scores = without(full_scores([*PAPER, *NEW, *PLUG_INS]), PLUG_INS[:1], "model == 'mlp'")
    for text in both(scores, warnings={"b": ["<id> gives the label away."]}):
        assert "Warning about b: <id> gives the label away." in text
        for row in (
            "MLP default TS-Ref.+TS",
            "XGBoost default a/b.py:Rule+TS",
            "MLP default Logloss+mine:Platt",
        ):
            assert row in text


def test_a_narrow_interval_around_0_is_an_answer_too(both):
    terminal, report = both(scores_of(np.linspace(0.996, 1.004, 20)).assign(run=""))
    for text in (terminal, report):
        assert "stopping on TS-refinement is no different for MLP (within 0.2%)." in text
    assert "on logloss no effect above 0.2% " in report


def test_the_report_opens_with_the_experiment_of_most_tables_whatever_it_found(only_the_verdict):
    small, large = (
        results_of(full_scores(PAPER, names, ["mlp"])) for names in ("abcdefg", "abcdefgh")
    )
    small.scores.loc[small.scores["criterion"] == "ts-refinement", "logloss"] *= 0.9
    source = page.render(joined(small=small, large=large))
    assert re.search('"answer">(.*?)<', source)[1] == (
        "On 8 tables, with default hyperparameters, stopping on TS-refinement is not shown to "
        "differ for MLP."
    )
