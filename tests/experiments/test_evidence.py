import re
import runpy
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from frames import NEW, PAPER, REFINED, full_scores, results_of, scores_of
from scipy import stats

from rtc_bench.analysis.procedures import TOP_TEN
from rtc_bench.store.results import Results
from rtc_bench.store.tables import StoredTable

ROOT = Path(__file__).parents[2]
SCRIPT = runpy.run_path(ROOT / "experiments/talent-copies/evidence.py")
COLLECTIONS = SCRIPT["read_collections"]()


def test_the_hypotheses_are_six_one_sided_tests_on_the_77_unexplored_tables():
    names = sorted(COLLECTIONS["unexplored"])
    assert len(names) == 77
    scores = full_scores([REFINED, *TOP_TEN], [*names, "adult"], ["mlp", "realmlp", "xgboost"])
    scores.loc[scores["criterion"] == TOP_TEN[1].criterion, "logloss"] -= 0.002
    means = scores.query("dataset != 'adult'").groupby(["criterion", "model", "dataset"])["logloss"]
    logs = np.log(means.mean())
    raw = [
        stats.wilcoxon(logs[TOP_TEN[1].criterion, model] - logs[rival, model], alternative="less")[
            1
        ]
        for rival in ("ts-refinement", "logloss-top10")
        for model in ("mlp", "realmlp", "xgboost")
    ]
    expected = [min(1, max((6 - i) * q for i, q in enumerate(sorted(raw)) if q <= p)) for p in raw]
    assert list(SCRIPT["hypotheses"](scores, names)["p"]) == pytest.approx(expected)


def test_a_procedure_is_safe_and_advised_only_from_the_size_where_it_stops_losing():
    ratios = {100: (1.02, 1.1), 500: (0.999, 1.002), 2000: (0.9, 0.99)}
    scores = pd.concat(
        scores_of(np.linspace(*ends, 10), n_val=n_val).assign(
            dataset=lambda t: t.dataset + t.n_val.astype(str)
        )
        for n_val, ends in ratios.items()
    )
    found = SCRIPT["by_size"](scores)
    assert SCRIPT["safe_from"](found)["size"].item() == 400
    advised = [text.partition(":")[0] for text in SCRIPT["advice"](found)["text"]]
    assert advised == ["Logloss+TS", "Logloss+TS", "TS-Ref.+TS"] * 2
    (worst,) = SCRIPT["worst_tables"](scores).assign(size=400).itertuples()
    assert SCRIPT["risk_text"](worst) == "400; d9100 +10 % (0.05)"


def test_a_mean_of_too_few_tables_stands_without_an_interval():
    row = {"ratio": 0.9, "ratio_low": np.nan, "ratio_high": np.nan}
    assert SCRIPT["mean_text"](SimpleNamespace(**row, wins=2, ties=0, losses=1)) == "−10.0 2/0/1"


def test_doubtful_tables_are_left_out():
    names = [*sorted(COLLECTIONS["unexplored"] - COLLECTIONS["repeated-rows"])[:6], "electricity"]
    names += sorted(COLLECTIONS["leak"])[:1]
    kept = SCRIPT["robustness"](full_scores([*PAPER[:2], REFINED], names, ["mlp"]), COLLECTIONS)
    assert kept.set_index("left_out")["n"]["leaking tables"] == len(names) - 1


def test_a_tuned_study_is_judged_on_its_tuned_models(monkeypatch, capsys, tmp_path):
    names = sorted(COLLECTIONS["large"])[:8]
    default = full_scores([*PAPER[:2], *PAPER[6:8], *PAPER[-2:], *NEW], names, ["mlp"])
    tuned = default.assign(setting="tuned")
    tuned.loc[tuned["criterion"] == "ts-refinement", "logloss"] *= 0.5

    def printed_for(scores):
        made = results_of(scores)
        about = {"talent-tuned": made.about["e"]}
        rows = {s: t.rows.assign(experiment="talent-tuned") for s, t in made.tables.items()}
        results = Results({s: StoredTable(s, table, about) for s, table in rows.items()})
        monkeypatch.setattr("rtc_bench.load", lambda _: results, raising=False)
        SCRIPT["main"](tmp_path)
        return capsys.readouterr().out

    assert printed_for(default) == "\n"  # No search has ended yet.
    printed = printed_for(pd.concat([default, tuned]))
    assert "<!-- tuned claims -->" in printed
    assert re.search(r"stopping on logloss \| large \| \*\*−(49|50|51) ", printed)
    assert "| all |" not in printed


def test_the_docs_tables_are_those_of_the_published_results(tmp_path):
    text = "".join((ROOT / f"docs/{name}.md").read_text("utf-8") for name in ("evidence", "replay"))
    page = tmp_path / "both.md"
    emptied, n_tables = re.subn(r"(?<=-->\n)(\|.*\n)+", "", text)
    assert n_tables >= 9
    page.write_text(emptied, "utf-8")
    SCRIPT["main"](ROOT / "results/published", page)
    assert page.read_text("utf-8") == text, "run `make published-figures`"
