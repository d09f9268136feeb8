import html
import re
from itertools import product
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from frames import (
    BASE,
    NEW,
    PAPER,
    PLUG_INS,
    REFINED,
    WOBBLE,
    full_scores,
    joined,
    pairs_of,
    results_of,
    scores_of,
    splits_of,
    without,
)

from rtc_bench.analysis.procedures import AUTO, BASELINE, UNCALIBRATED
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


def clear_gains(n_datasets):
    models, settings = ["realmlp", "mlp", "xgboost"], ["default", "tuned"]
    return pd.concat(
        scores_of(np.linspace(0.8, 0.85, n_datasets) + split / 1000, split=split, run="", **case)
        for split in range(5)
        for case in ({"model": m, "setting": s} for m, s in product(models, settings))
    )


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
        terminal = cli("run", "--data=mine.csv").stdout.replace("−", "-")
        return [" ".join(text.split()) for text in (terminal, report)]

    return say


@pytest.mark.parametrize("n_datasets", [1, 7])
def test_a_clear_gain_is_the_verdict_on_one_table_or_on_enough(both, n_datasets):
    for text in both(clear_gains(n_datasets)):
        assert (
            len(re.findall(r"of Logloss\+TS typically lowers test logloss by \d+% for Real", text))
            == 2
        )
        assert "too noisy" not in text


def test_five_tables_are_said_to_be_too_few(both):
    terminal, report = both(clear_gains(5))
    for text in terminal, report:
        assert "5 tables are too few to compare TS-Ref.+TS with Logloss+TS" in text
        assert ("It takes at least 7." in text, "typically" in text) == (True, False)


@pytest.mark.parametrize(
    ("losses", "phrases"),
    [
        ([0.5, 0.5, 0.5, 0.5, 0.39], ["1/4/0", "-4.4% [-35, +26]", "could be noise"]),
        ([0.6, 0.61, 0.59, 0.6, 0.6], ["+20% [", "On 5 splits of a", "raises test logloss by 20%"]),
        ([0.3], ["1 split is too few", "It takes --splits 20.", "too few to tell"]),
    ],
)
def test_the_terminal_and_the_report_say_the_same(both, losses, phrases):
    for text in both(pairs_of({"a": [(0.5, loss) for loss in losses]}).assign(run="")):
        assert [phrase for phrase in phrases if phrase not in text] == []


def test_the_terminal_and_the_report_give_the_same_advice(both):
    losses = {UNCALIBRATED: BASE, BASELINE: BASE, REFINED: BASE, AUTO: 0.9 * BASE + WOBBLE}
    for text in both(splits_of(losses).assign(run="")):
        assert "Change to Auto-Ref.+Auto, which changes the loss by -10%" in text
        assert "stopper = rtc_bench.Stopper(patience)" in text


def test_copies_of_a_table_count_once(both):
    names = [f"noise{index}" for index in range(6)]
    scores = pairs_of({name: [(0.69, 0.693), (0.69, 0.689)] for name in names}).assign(run="")
    for text in both(scores, data=dict.fromkeys(names, "same")):
        assert "The data of noise0 count once" in text
        assert "1/0/1" in text
        assert not re.search("raises|contradicted|0.031", text)


@pytest.mark.parametrize("suite", ["tabular", "vision"])
def test_a_model_at_chance_gets_no_verdict(both, suite):
    scores = pairs_of({"a": [(10, 0.767 + split / 1000) for split in range(5)]})
    for text in both(scores.assign(chance_logloss=0.69, suite=suite, run="")):
        assert "No verdict for default MLP on a: it is no better than chance" in text
        assert not re.search("-92|typically|supported", text)


def test_warnings_and_a_users_procedures_stand_beside_the_verdict(both):
    scores = without(full_scores([*PAPER, *NEW, *PLUG_INS]), PLUG_INS[:1], "model == 'mlp'")
    labels = {"criterion": {PLUG_INS[0].criterion: "Mine"}}
    for text in both(scores, warnings={"b": ["<id> gives the label away."]}, labels=labels):
        assert "Warning about b: <id> gives the label away." in text
        for model, name in ("MLP", "TS-Ref.+TS"), ("XGBoost", "Mine+TS"), ("MLP", "Logloss+mine:P"):
            assert re.search(f"{model} (default )?{re.escape(name)}", text)
        assert "a/b.py" not in text


def test_a_narrow_interval_around_0_is_an_answer_too(both):
    terminal, report = both(scores_of(np.linspace(0.996, 1.004, 20)).assign(run=""))
    for text in (terminal, report):
        assert "hardly changes test logloss for MLP." in text
    assert "on logloss within 1% " in report


def test_the_report_opens_with_the_experiment_of_most_tables_whatever_it_found(only_the_verdict):
    small, large = (
        results_of(full_scores(PAPER, names, ["mlp"])) for names in ("abcdefg", "abcdefgh")
    )
    small.scores.loc[small.scores["criterion"] == "ts-refinement", "logloss"] *= 0.9
    source = page.render(joined(small=small, large=large))
    assert re.search('"answer">(.*?)<', source)[1].endswith(
        "For untuned models the claim is not confirmed: on 8 tables, the method gives results too "
        "noisy to tell for MLP."
    )
