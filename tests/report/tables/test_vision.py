import pandas as pd
import pytest
from frames import PLUG_INS
from scipy import stats

from rtc_bench.analysis.procedures import TOP_TEN
from rtc_bench.report.tables import vision


def vision_scores(dataset="cifar10", n_steps=300):
    fixed = {"model": "resnet18", "dataset": dataset, "calibration": "ts", "n_steps": n_steps}
    return pd.DataFrame(
        {**fixed, "criterion": criterion, "logloss": loss + shift, "error": error}
        for loss in (0.15, 0.16, 0.2)
        for criterion, shift, error in (("logloss", 0, 0.05), ("ts-refinement", -0.01, 0.06))
    ).assign(n_rows=60_000, n_val=5_000, brier=0.1, ece=0.01, smece=0.01)


def test_vision_tables_have_true_intervals_and_the_papers_values():
    table = vision.score_table(vision_scores(), {"precision": "float32"})
    low, high = stats.ttest_1samp([0.15, 0.16, 0.2], 0).confidence_interval()
    rows = vision.to_markdown(table, "").splitlines()[4:]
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
    assert vision.score_table(scores, protocol)["paper"].isna().all()


def test_another_network_on_the_papers_data_stands_beside_both_of_its_tables():
    scores = vision_scores("cifar100", n_steps=105).assign(model="half-resnet")
    table = vision.score_table(scores, {"train_rows": 8000})
    rows = vision.to_markdown(table, "").splitlines()[4:]
    assert "(1.015 / 0.798)" in rows[0]
    assert "(73.0 / 78.5)" in rows[1]
    assert "trained otherwise" in vision.table_note(table)
    assert " / " not in vision.to_markdown(vision.score_table(scores.assign(n_rows=6000), {}), "")


def test_names_stay_text_in_tables():
    table = vision.score_table(vision_scores(r"<b>a|b_\input{x} 5%"), {})
    assert r"\<b\>a\|b\_\\input{x} 5%" in vision.to_markdown(table, "")
    assert r"b\_\textbackslash{}input\{x\} 5\%" in vision.to_latex(table, "")


def test_every_calibrated_procedure_has_a_row_and_only_the_papers_have_its_values():
    scores = vision_scores()
    added = [
        scores.query("criterion == 'logloss'").assign(**p._asdict())
        for p in (*PLUG_INS, TOP_TEN[1])
    ]
    rows = vision.to_markdown(vision.score_table(pd.concat([scores, *added]), {}), "").splitlines()[
        4:
    ]
    assert {row.split(" | ")[1]: "(" in row for row in rows} == {
        "Logloss": True,
        "TS-Ref.": True,
        "Logloss+mine:Platt": False,
        "Refine, average, calibrate": False,
        "a/b.py:Rule": False,
        "bare:rule+Isotonic": False,
    }
