import re
from pathlib import Path

import pandas as pd
import pytest
from drawing import figures_of
from frames import FIXED, PLUG_INS, results_of
from scipy import stats

from rtc_bench.analysis.procedures import TOP_TEN

pytestmark = pytest.mark.usefixtures("no_boxes")


def vision_scores(dataset="cifar10", n_steps=300):
    fixed = {"model": "resnet18", "dataset": dataset, "n_steps": n_steps}
    return pd.DataFrame(
        {
            **FIXED,
            **fixed,
            "split": seed,
            "criterion": criterion,
            "logloss": loss + shift,
            "error": error,
        }
        for seed, loss in enumerate((0.15, 0.16, 0.2))
        for criterion, shift, error in (("logloss", 0, 0.05), ("ts-refinement", -0.01, 0.06))
    ).assign(suite="vision", n_rows=60_000, n_val=5_000, brier=0.1, ece=0.01, smece=0.01)


def written(scores, protocol=(), suffix="md"):
    figures_of(results_of(scores, protocol=dict(protocol)), "table-*")
    return Path(f"drawn/e/table-{scores['model'].iloc[0]}.{suffix}").read_text("utf-8")


def body_of(text):
    return [line for line in text.splitlines() if line.startswith("|")][2:]


def test_vision_tables_have_true_intervals_and_the_papers_values():
    low, high = stats.ttest_1samp([0.15, 0.16, 0.2], 0).confidence_interval()
    rows = body_of(written(vision_scores(), {"precision": "float32"}))
    assert rows[0].startswith(f"| cifar10 | Logloss | 0.170 ± {(high - low) / 2:.3f} (0.161) |")
    assert "**95.0** ± 0.0 (94.6)" in rows[0]
    assert "**0.160** ± 0.066 (0.154)" in rows[1]


@pytest.mark.parametrize(
    ("scores", "protocol"),
    [
        (vision_scores(n_steps=30), {}),
        (vision_scores().assign(n_rows=6000), {}),
        (vision_scores().assign(model="narrow-resnet"), {}),
        (vision_scores(), {"schedule": "cosine"}),
        (vision_scores(), {"set": {"lr": 0.5}}),
    ],
)
def test_the_papers_values_stand_only_beside_its_protocol(scores, protocol):
    rows = body_of(written(scores, protocol))
    assert (len(rows), re.findall(r"\([\d.]+\)", "".join(rows))) == (2, [])


def test_another_network_on_the_papers_data_stands_beside_both_of_its_tables():
    scores = vision_scores("cifar100", n_steps=105).assign(model="half-resnet")
    text = written(scores, {"train_rows": 8000})
    rows = body_of(text)
    assert "(1.015 / 0.798)" in rows[0]
    assert "(73.0 / 78.5)" in rows[1]
    assert "trained otherwise" in text
    assert " / " not in written(scores.assign(n_rows=6000))


def test_names_stay_text_in_tables():
    scores = vision_scores(r"<b>a|b_\input{x} 5%")
    assert r"\<b\>a\|b\_\\input{x} 5%" in written(scores)
    assert r"b\_\textbackslash{}input\{x\} 5\%" in written(scores, suffix="tex")


def test_every_calibrated_procedure_has_a_row_and_only_the_papers_have_its_values():
    scores = vision_scores()
    added = [
        scores.query("criterion == 'logloss'").assign(**p._asdict())
        for p in (*PLUG_INS, TOP_TEN[1])
    ]
    rows = body_of(written(pd.concat([scores, *added], ignore_index=True)))
    assert {row.split(" | ")[1]: "(" in row for row in rows} == {
        "Logloss": True,
        "TS-Ref.": True,
        "Logloss+mine:Platt": False,
        "Refine, average, calibrate": False,
        "a/b.py:Rule": False,
        "bare:rule+Isotonic": False,
    }
