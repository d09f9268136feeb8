"""A small replay set, made as the published one is, and `replay --from` on it."""

import re
import runpy
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import log_softmax
from sweeps import RESULTS, contents, tables

import rtc_bench

ROOT = Path(__file__).parents[2]
SCRIPT = ROOT / "experiments/talent-copies/replay_set.py"
# The last is among those that the catalog holds back.
DATASETS = ["cmc", "spambase", "magic"]
TRAINING = ["run", "--experiment=talent-replay", *(f"--dataset={name}" for name in DATASETS)]
TRAINING += ["--model=xgboost", "--steps=70", "--max-rows=400", "--splits=1", "--study=procedures"]
RULES = """
import numpy as np
from scipy.special import log_softmax

def logloss(logits, labels):
    return -log_softmax(logits.astype(float), axis=1)[np.arange(len(labels)), labels].mean()

class Averaging:
    def __init__(self, keep):
        self.keep = keep

    def __call__(self, logits, labels):
        return logloss(logits, labels)
"""


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("made")
    command = [sys.executable, "-m", "rtc_bench", *TRAINING, "--keep-logits", "--jobs=1"]
    subprocess.run([*command, "--results", folder / "trained"], check=True)
    runpy.run_path(SCRIPT)["main"](folder / "trained", folder / "set", n_jobs=1)
    return folder


@pytest.fixture
def source(made):
    Path("mine.py").write_text(RULES)
    return shutil.copytree(made / "set", Path("set"))


def seen_by_a_rule(folder, **options):
    """The validation logits of each step of each run, as log-probabilities."""

    def watch(logits, labels):
        if len(labels) == 64:  # Not the simulated logits that a plug-in is tried on.
            with Path(folder, "seen").open("ab") as file:
                np.save(file, log_softmax(logits, axis=1))
        return 0.0

    rtc_bench.replay(folder, criteria=[watch], **options)
    with Path(folder, "seen").open("rb") as file:
        return [np.load(file) for _ in iter(lambda: file.peek(1), b"")]


def test_it_has_the_trained_logits_of_34_steps_in_under_a_fifth_of_their_bytes(made):
    whole = seen_by_a_rule("whole", source=made / "trained")
    thinned = seen_by_a_rule("thinned", source=made / "set", held_back=True)
    assert (len(whole), len(thinned)) == (3 * 70, 3 * 34)
    steps = [*range(1, 17), 18, 20, 22, 25, 27, 30, 33, 35, 38, 41, 45, 48, 51, 55, 59, 63, 66, 70]
    expected = [whole[70 * run + step - 1] for run in range(3) for step in steps]
    for found, true in zip(thinned, expected, strict=True):
        assert found == pytest.approx(true, rel=0.02, abs=0.02)
    assert set(tables(made / "set", ["scores"])[0]["step"]) <= set(steps)
    n_bytes = [
        sum(map(len, contents(made / name / "logits").values())) for name in ("set", "trained")
    ]
    assert n_bytes[0] < n_bytes[1] / 5


def test_rounding_moves_no_built_in_procedure_by_one_percent(made):
    losses = pd.read_csv(made / "set/losses.csv").query("not criterion.str.contains(':')")
    table = losses.pivot_table("logloss", ["dataset", "criterion", "calibration"], "logits")
    assert 0 < (table["rounded"] / table["thinned"] - 1).abs().max() < 0.01


def test_a_thinned_run_is_not_taken_for_the_whole_one(cli, source):
    said = cli(*TRAINING, "--results", source).stderr
    assert ("talent-replay-2" in said, "Training 3 runs" in said) == (True, True)


def test_a_rule_is_ranked_among_the_built_in_ones_and_the_source_is_only_read(cli, source):
    before = contents(source)
    result = cli("replay", "--from", source, "--criterion", "mine.py:logloss")
    assert (result.exit_code, contents(source) == before) == (0, True)
    assert not list(RESULTS.glob("logits/*"))
    own, baseline = (
        re.search(rf"^ ?{re.escape(name)} .* ([\d.]+) +([\d.]+) *$", result.stdout, re.M).groups()
        for name in ("mine.py:logloss+TS", "Logloss+TS")
    )
    assert own == baseline
    assert all(name in result.stdout for name in ("TS-Ref.+TS", "Accuracy+TS", "Auto-Ref.+Auto"))
    for inside in source, source / "mine":
        refused = cli("replay", "--from", source, "--criterion", "logloss", "--results", inside)
        assert (refused.exit_code, contents(source) == before) == (2, True)


@pytest.mark.parametrize(("calibrator", "shown"), [("auto", "Auto"), ("svs", "TS")])
def test_a_rule_has_the_baselines_calibrator_if_that_follows_every_rule(
    cli, source, calibrator, shown
):
    flags = ["--criterion=mine.py:logloss", f"--baseline=logloss+{calibrator}"]
    assert f"mine.py:logloss+{shown} " in cli("replay", "--from", source, *flags).stdout


def test_a_tie_with_scores_from_another_processor_stays_a_tie(source):
    for path in source.glob("logits/*/*.npz"):
        arrays = dict(np.load(path))
        np.savez(path, **arrays | {"test_grid": arrays["test_grid"] * (1 + 3e-7)})
    found = rtc_bench.replay(source=source, criteria=["mine.py:logloss"])
    assert found.summary(procedures=["mine.py:logloss+ts"])["ties"].item() == 2


def test_held_back_tables_are_judged_and_shown_only_when_asked_for_and_apart(cli, source):
    found = rtc_bench.replay(source=source, criteria=["mine.py:logloss"])
    assert set(found.scores["dataset"]) == set(DATASETS[:2])
    assert tables()[0].query("dataset == 'magic' and criterion == 'mine.py:logloss'").empty
    assert "magic" not in cli("summary").stdout + repr(
        rtc_bench.load().about["talent-replay"]["data"]
    )
    assert repr(rtc_bench.load()) == "Results(talent-replay: 2 of 2 runs)"

    result = cli("replay", "--from", source, "--criterion", "mine.py:logloss", "--held-back")
    assert "talent-replay-held-back, default XGBoost" in result.stdout
    scores = rtc_bench.load(held_back=True).scores.query("criterion == 'mine.py:logloss'")
    assert scores.groupby("experiment")["dataset"].agg(set).to_dict() == {
        "talent-replay": {"cmc", "spambase"},
        "talent-replay-held-back": {"magic"},
    }
    assert "of magic" in cli("summary", "--held-back").stdout


def test_built_in_rules_repeat_their_stored_scores_and_a_difference_is_noticed(cli, source, made):
    command = ["replay", "--from", source, "--criterion=ts-refinement", "--calibrator=auto"]
    assert "the same in 3 of 3 runs" in cli(*command, "--held-back").stderr
    path = next(p for p in sorted(source.glob("logits/*/*")) if np.load(p)["val_shape"][2] == 3)
    arrays = dict(np.load(path))
    np.savez(path, **arrays | {"test_labels": arrays["test_labels"][::-1]})
    assert "the same in 1 of 2 runs" in cli(*command).stderr


@pytest.mark.parametrize(
    ("damage", "flag"),
    [("flipped", "--from"), ("cut", "--from"), ("swapped", "--from"), ("flipped", "--results")],
)
def test_a_damaged_file_is_named_and_kept_and_nothing_is_computed_from_it(
    cli, source, damage, flag
):
    path, other, _ = sorted(source.glob("logits/*/*.npz"))
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes({"flipped": content, "cut": content[:999]}.get(damage) or other.read_bytes())
    result = cli("replay", flag, source, "--criterion", "mine.py:logloss", "--held-back")
    assert (result.exit_code, str(path.parent) in result.stderr, path.exists()) == (1, True, True)
    scores = tables(RESULTS if flag == "--from" else source, ["scores"])[0]
    judged = set(scores.query("criterion == 'mine.py:logloss'")["training"])
    assert (len(judged), path.parent.name in judged) == (2, False)


def test_a_rule_with_keep_averages_its_best_steps_and_no_later_calibrator_unaverages_it(source):
    rules = [f"mine.py:Averaging(keep={keep})" for keep in (1, 10)]
    rtc_bench.replay(source=source, criteria=rules)
    scores = rtc_bench.replay(source=source, calibrators=["isotonic"]).scores
    losses = scores.query("calibration == 'ts'").pivot_table("logloss", "dataset", "criterion")
    assert losses[rules].to_numpy() == pytest.approx(
        losses[["logloss", "logloss-top10"]].to_numpy()
    )
    assert (losses[rules[0]] != losses[rules[1]]).all()
    followed = set(scores.query("calibration == 'isotonic'")["criterion"])
    assert (rules[0] in followed, rules[1] in followed) == (True, False)
    with pytest.raises(ValueError, match="keep is the number of best steps"):
        rtc_bench.replay(source=source, criteria=["mine.py:Averaging(keep=0.5)"])


def test_a_training_averages_by_keep_as_a_replay_does(cli, source):
    rule = "mine.py:Averaging(keep=10)"
    cli(*TRAINING[:3], *TRAINING[5:], "--criterion", rule)
    losses = tables()[0].query("calibration == 'ts'").set_index("criterion")["logloss"]
    assert losses[rule] == pytest.approx(losses["logloss-top10"])


def test_the_guides_commands_sweep_a_rule_and_then_ask_for_the_held_back_tables(cli, source):
    shutil.copytree(ROOT / "examples", "examples")
    shutil.copytree(source, "results/published")
    lines = re.findall(r"^rtc-bench (.*)", (ROOT / "docs/replay.md").read_text("utf-8"), re.M)
    swept, summary, final = (cli(*shlex.split(line)).stdout for line in lines[:3])
    assert ("Mixed+TS" in swept, "Mixed(share=0.1)+TS" in swept) == (True, True)
    assert "test Brier score against TS-Ref.+TS" in summary
    assert ("held-back" in swept + summary, "held-back" in final) == (False, True)


def test_a_folder_without_logits_is_named_and_nothing_is_written(cli):
    result = cli("replay", "--from", "absent", "--criterion", "logloss")
    assert (result.exit_code, "absent has no logits" in result.stderr) == (2, True)
    assert not list(Path().iterdir())


def test_logits_that_a_clone_lacks_are_named(cli, source):
    runs = pd.read_parquet(source / "runs.parquet")
    shutil.rmtree(folder := source / "logits" / runs.query("dataset == 'cmc'")["training"].item())
    result = cli("replay", "--from=set", "--criterion=mine.py:logloss")
    assert (result.exit_code, f"{folder} is missing" in result.stderr) == (1, True)


def test_the_open_tables_do_not_pass_for_the_final_check(cli, source):
    replay = ["replay", "--from=set", "--criterion=mine.py:logloss"]
    summary = ["summary", "--held-back", "--procedure=mine.py:logloss+ts"]
    assert "TS-Ref.+TS" in cli(*replay, "--baseline=mine.py:logloss+ts").stdout
    assert "Run `replay --held-back` first" in cli(*summary).stderr
    cli(*replay, "--held-back")
    assert cli(*summary, "--experiment=talent-replay-held-back").exit_code == 0


def test_damaged_logits_are_not_exported_and_a_merge_makes_up_for_them(cli, source, made):
    path = next(source.glob("logits/*/*.npz"))
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)
    assert f"{path} is damaged" in cli("export", "copy", "--results=set").stderr
    cli("merge", made / "set", "--results=copy")
    assert cli("replay", "--results=copy", "--criterion=logloss", "--held-back").exit_code == 0
