import re
import shutil
from itertools import count
from pathlib import Path

import pandas as pd
import pytest
from drawing import caption_of
from sweeps import (
    RESULTS,
    SMALL,
    TREES,
    XGBoost,
    assert_same_tables,
    other_hardware,
    tables,
    with_example,
)

import rtc_bench
from rtc_bench.calibration.criteria import CRITERIA
from rtc_bench.store.folder import Store

GUIDES = [Path(__file__).parents[2] / "docs" / name for name in ("plugins.md", "replay.md")]


def test_replaying_built_in_criteria_gives_exactly_their_recorded_choices(
    cli, set_limit, no_verdict
):
    set_limit("bytes in a file of logits", 3000)
    cli(*SMALL, "--keep-logits", "--splits", 1, "--steps", 10, "--configs", 2)
    assert len(list(RESULTS.glob("logits/*/*.npz"))) == 9 * 3
    shutil.copytree(RESULTS, "recorded")
    Path("my_rules.py").write_text(
        "from rtc_bench.calibration.criteria import CRITERIA\n"
        "from rtc_bench.calibration.predictions import Predictions\n"
        "def __getattr__(name):\n"
        "    return lambda logits, labels: CRITERIA[name](Predictions(logits, labels))\n"
    )
    for name in list(CRITERIA)[:6]:
        assert cli("replay", "--criterion", name).exit_code == 0
    assert_same_tables(RESULTS, "recorded")
    for name in ("error", "ts-refinement"):
        cli("replay", "--criterion", f"my_rules:{name}")
        scores = tables()[0].query("calibration in ('none', 'ts')").set_index("criterion")
        recorded, replayed = (
            scores.loc[key].reset_index(drop=True).drop(columns="criterion_version")
            for key in (name, f"my_rules:{name}")
        )
        pd.testing.assert_frame_equal(recorded, replayed, check_exact=True)


def test_the_guides_commands_put_the_example_in_tables_and_figures(
    cli, monkeypatch, unrendered, no_boxes
):
    with_example()
    text = "".join(guide.read_text("utf-8") for guide in GUIDES)
    small = ["--steps", 5, "--max-rows", 200, "--splits", 2]
    first, summary, *_, run, again = (
        line.split() for line in re.findall(r"^rtc-bench (.*)", text, re.M)
    )
    assert cli(*first, *small, "--results", "own").exit_code == 0
    assert "plugins:Shrunk" in cli(*summary, "--results", "own").stdout
    assert cli(*run, *small).exit_code == 0
    monkeypatch.setattr(XGBoost, "step", None)
    name = again[2]
    assert "Smoothed+TS" in cli(*again).stdout
    assert "Nothing to train" in cli(*run, *small).stderr
    scores, curves = tables()
    assert sum(scores["criterion"] == name) == sum(scores["criterion"] == "brier") == 2 * 3
    assert curves[f"val_{name}"].notna().all()

    assert cli("plot", "--figure", "criteria-logloss-*").exit_code == 0
    ticks = unrendered["criteria-logloss-default-all"].axes[0].get_xticklabels()
    assert "Smoothed+TS" in [tick.get_text() for tick in ticks]


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("mean", "MODULE:NAME"),
        ("absent:rule", "Cannot import absent"),
        ("my_rules:absent", "no class or function named 'absent'"),
        ("my_rules:array", "must return one number"),
        ("my_rules:nan", "NaN at every step"),
    ],
)
def test_a_bad_criterion_says_why_and_changes_nothing(cli, name, words):
    Path("my_rules.py").write_text("array = lambda z, y: z\nnan = lambda z, y: float('nan')\n")
    cli(*TREES, "--keep-logits")
    shutil.copytree(RESULTS, "before")
    result = cli("replay", "--criterion", name)
    assert (result.exit_code, words in result.stderr) == (2, True)
    assert_same_tables(RESULTS, "before")


def test_a_run_is_redone_when_its_logits_are_missing_or_damaged(cli, no_verdict):
    cli(*TREES)
    assert "Training 2 runs" in cli(*TREES, "--keep-logits").stderr
    path = next(RESULTS.glob("logits/*/*.npz"))
    content = bytearray(path.read_bytes())
    content[600] ^= 1
    path.write_bytes(content)
    result = cli("replay", "--criterion", "logloss")
    assert (result.exit_code, f"{path} is damaged" in result.stderr) == (1, True)
    assert "Training 1 run " in cli(*TREES, "--keep-logits").stderr
    assert cli("replay", "--criterion", "logloss").exit_code == 0


def test_a_rule_replayed_on_some_runs_says_so_and_shrinks_no_other_figure(
    cli, unrendered, no_boxes
):
    Path("my_rules.py").write_text("rule = lambda z, y: z.std()\n")
    cli(*TREES, "--dataset", "cmc", "--model", "mlp", "--experiment", "both")
    cli(*TREES, "--keep-logits", "--experiment", "one")
    result = cli("replay", "--criterion", "my_rules:rule")
    assert "on 2 datasets" not in result.stdout
    assert "MLP" not in result.stdout
    assert "has no score there: 6 runs" in result.stderr
    cli("plot", "--experiment", "both", "--figure", "criteria-logloss-*")
    shared, own = (one for name, one in unrendered.items() if name.startswith("criteria-logloss"))
    assert ("Left out" in caption_of(shared), "Left out" in caption_of(own)) == (False, True)


def test_a_replay_that_overlaps_another_loses_neither(cli, no_verdict, monkeypatch):
    Path("my_rules.py").write_text("a = lambda z, y: z.std()\nb = lambda z, y: -z.std()\n")
    cli(*TREES, "--keep-logits")
    add = Store.add_pending

    def add_while_another_replay_runs(*arguments):
        monkeypatch.setattr(Store, "add_pending", add)
        rtc_bench.replay(criteria=["my_rules:b"])
        return add(*arguments)

    monkeypatch.setattr(Store, "add_pending", add_while_another_replay_runs)
    assert cli("replay", "--criterion", "my_rules:a").exit_code == 0
    counts = tables()[0]["criterion"].value_counts()
    assert counts[["my_rules:a", "my_rules:b"]].tolist() == [4, 4]


@pytest.mark.parametrize(
    "damage", [Path.unlink, lambda path: path.write_bytes(path.read_bytes()[:99])]
)
def test_two_trainings_of_a_run_are_never_spliced(cli, no_verdict, monkeypatch, damage):
    command = [*TREES, "--keep-logits", "--splits", 1]
    cli(*command, "--checkpoint-every", 0)
    damage(next(RESULTS.glob("logits/*/2-2.npz")))
    other_hardware(monkeypatch)
    assert "trained differently" in cli(*command).stderr
    cli(*command, "--results", "second")
    for folder in (RESULTS, "second"):
        cli("replay", "--calibrator", "isotonic", "--results", folder)
    pd.testing.assert_frame_equal(rtc_bench.load().scores, rtc_bench.load("second").scores)


def test_logits_of_another_training_are_not_replayed(cli):
    cli(*TREES, "--keep-logits")
    shutil.copytree(RESULTS, "before")
    shutil.copy(*RESULTS.glob("logits/*/*.npz"))
    result = cli("replay", "--criterion", "logloss")
    assert (result.exit_code, "is of another training" in result.stderr) == (1, True)
    assert_same_tables(RESULTS, "before")


def picking(step):
    steps = count(1)

    def rule(logits, labels):
        return abs(next(steps) - step)

    return rule


def test_closures_of_one_name_all_stay_and_the_last_has_the_plain_name(cli, no_verdict):
    cli(*TREES, "--keep-logits", "--splits", 1)
    for step in (2, 5, 3):
        results = rtc_bench.replay(criteria=[picking(step)])
    own = rtc_bench.load().scores.query("criterion.str.startswith('rule') and calibration == 'ts'")
    assert (sorted(own["step"]), own["criterion"].nunique()) == ([2, 3, 5], 3)
    assert (
        own.query("criterion == 'rule'")["step"].item()
        == results.curves["val_rule"].argmin() + 1
        == 3
    )


def test_an_edited_rule_keeps_its_earlier_rows_and_gets_the_runs_own_calibrators(cli, no_verdict):
    cli(*TREES, *with_example()[2:], "--calibrator=isotonic", "--keep-logits", "--splits", 1)
    before = tables()[0]
    Path("plugins.py").write_text(Path("plugins.py").read_text().replace("[-4:]", "[-1:]"))
    said = cli("replay", "--criterion", "plugins:MovingAverage").stderr
    assert "To have plugins:Shrunk follow the new criteria, add --calibrator" in said
    assert len(before.merge(tables()[0])) == len(before)
    edited = rtc_bench.load().scores.query("criterion == 'plugins:MovingAverage'")
    assert set(edited["calibration"]) == {"none", "ts", "isotonic"}
    assert set(edited["criterion_version"]).isdisjoint(before["criterion_version"])


def test_a_rule_that_lacks_a_later_split_is_not_in_one_table_with_the_others(cli, no_verdict):
    Path("my_rules.py").write_text("rule = lambda z, y: z.std()\n")
    cli(*TREES, "--keep-logits")
    cli("replay", "--criterion", "my_rules:rule")
    assert "new runs will lack my_rules:rule" in cli(*TREES, "--keep-logits", "--splits=3").stderr
    paragraphs = (" ".join(one.split()) for one in cli("summary").stdout.split("\n\n"))
    whole, partial = (one for one in paragraphs if "Typical change" in one)
    assert ("3 splits" in whole, "my_rules" in whole) == (True, False)
    assert re.search(r"2 splits .* my_rules:rule\+TS .* on fewer splits than the rest", partial)
    cli("replay", "--criterion", "my_rules:rule")
    assert "on fewer splits" not in cli("summary").stdout


SWEPT = "def rule(z, y, share=1):\n    return share * z.std()\n"


@pytest.mark.parametrize("command", [["replay"], TREES])
def test_after_an_edit_no_member_of_a_sweep_passes_for_the_new_code(cli, no_verdict, command):
    def plain_names():
        names = set(rtc_bench.load().scores["criterion"])
        return sorted(name for name in names if name.startswith("mine") and "@" not in name)

    cli(*TREES, "--keep-logits")
    Path("mine.py").write_text(SWEPT)
    members = ["mine.py:rule(share=2)", "mine.py:rule(share=3)"]
    for member in members:
        cli(*command, "--criterion", member)
    assert plain_names() == members
    Path("mine.py").write_text(SWEPT.replace("share *", "-share *"))
    cli(*command, "--criterion", members[0])
    assert plain_names() == members[:1]


def test_a_rule_that_fails_or_gives_nan_on_real_logits_is_named_with_its_runs(cli, no_verdict):
    Path("mine.py").write_text(
        "def fails(z, y):\n    return 1 / 0\n"
        "class Late:\n    n = 0\n    def __call__(self, z, y):\n"
        "        self.n += 1\n        return -self.n if self.n < 3 else float('nan')\n"
    )
    cli(*TREES, "--keep-logits")
    assert re.search(
        r"run of xgboost on \S+, split 0", cli("replay", "--criterion=mine:fails").stderr
    )
    assert "mine:Late returned NaN in 2 runs" in cli("replay", "--criterion=mine:Late").stderr
    assert set(
        rtc_bench.replay(criteria="mine:Late").scores.query("criterion == 'mine:Late'")["step"]
    ) == {2}
