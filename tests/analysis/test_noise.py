"""The noise of splits. As a script, this prints the rates behind docs/methods.md."""

from functools import cache, partial

import numpy as np
import pandas as pd
import pytest
from frames import BASE, WOBBLE, splits_of
from scipy import stats
from scipy.special import expit, log_expit

from rtc_bench.analysis.comparisons import Finding, comparisons
from rtc_bench.analysis.paired_tests import split_reach
from rtc_bench.data.splits import split_rows

N_ROWS, N_PROCEDURES = 500, 16


def test_the_interval_is_the_t_interval_widened_for_overlap_and_comparisons():
    rival = BASE - 0.02 + WOBBLE
    one = splits_of({"logloss": BASE, "brier": rival, "error": BASE + 9 * WOBBLE})
    table = comparisons(
        pd.concat([one, one.assign(model="xgboost")]).sample(frac=1, random_state=0)
    )
    plain = stats.ttest_rel(rival, BASE).confidence_interval(1 - 0.05 / 10)
    # With 5 splits the variance grows from 1/5 to 1/5 + 1/4, so the interval by a half.
    reach = 1.5 * (plain.high - plain.low) / 2
    table = table.sort_values(["model", "typical"])
    best = table.iloc[0]
    assert list(table["finding"]) == [Finding.BETTER, Finding.NOISE] * 2
    assert [best["low"], best["typical"], best["high"]] == pytest.approx(
        100 * (-0.02 + np.array([-reach, 0, reach])) / BASE.mean()
    )


def test_a_procedure_is_compared_on_its_own_splits():
    table = comparisons(splits_of({"logloss": BASE, "brier": [0.4, np.nan, 0.4], "error": BASE}))
    assert list(table["n"]) == [2, 5]
    assert table["typical"].iloc[0] == pytest.approx(100 * (0.4 / 0.485 - 1))


def test_experiments_are_never_mixed():
    one = splits_of({"logloss": BASE, "brier": BASE})
    with pytest.raises(ValueError, match="one experiment"):
        comparisons(pd.concat([one, one.assign(experiment="other")]))


# Each simulated table has 16 procedures which are alike by symmetry, so any finding is false.


def own_features(rng, lead):
    signs = rng.choice([-1.0, 1.0], N_ROWS)
    shifts = np.full(N_PROCEDURES, 0.5)
    shifts[1] += lead
    return signs[:, None] * shifts + rng.standard_normal((N_ROWS, N_PROCEDURES)), signs


def stable(rng, lead=0.0):
    """A linear discriminant, each procedure on a feature of its own."""
    x, signs = own_features(rng, lead)

    def losses(train, val, test):
        seen = np.concatenate([train, val])
        aligned = signs[:, None] * x
        slopes = 2 * aligned[seen].mean(axis=0) / aligned[seen].var(axis=0)
        return -log_expit(slopes * aligned[test]).mean(axis=0)

    return losses


def unstable(rng):
    """A histogram of about 40 bins, which overfits, each procedure on a feature of its own."""
    x, signs = own_features(rng, 0.0)
    cells = np.clip(8 * x + 32, 0, 63).astype(int) + 64 * np.arange(N_PROCEDURES)
    labels = (signs > 0).astype(int)[:, None]

    def losses(train, val, test):
        seen = (2 * cells + labels)[np.concatenate([train, val])]
        counts = 1 + np.bincount(seen.ravel(), minlength=128 * N_PROCEDURES).reshape(-1, 2)
        return -np.log(counts[cells[test], labels[test]] / counts.sum(1)[cells[test]]).mean(axis=0)

    return losses


def stopping(rng):
    """One logistic regression, which each procedure stops on its own half of the validation set."""
    x = rng.standard_normal((N_ROWS, 60))
    aligned = x * np.sign(0.2 * x.sum(axis=1) + rng.logistic(size=N_ROWS))[:, None]
    watched = rng.random((N_ROWS, N_PROCEDURES)) < 0.5

    def losses(train, val, test):
        rows, path = aligned[train], [np.zeros(x.shape[1])]
        for _ in range(25):
            path.append(path[-1] + expit(-rows @ path[-1]) @ rows / len(rows))
        by_step = -log_expit(np.array(path[1:]) @ aligned.T)
        return by_step[:, test].mean(axis=1)[(by_step[:, val] @ watched[val]).argmin(axis=0)]

    return losses


@cache
def overlapping_splits(n_splits):
    return [split_rows(N_ROWS, index) for index in range(n_splits)]


def simulate(draw_table, n_tables, n_splits):
    """Test losses (tables, splits, procedures). Procedure 0 is the baseline."""
    rng = np.random.default_rng(0)
    tables = (draw_table(rng) for _ in range(n_tables))
    return np.array([[table(*rows) for rows in overlapping_splits(n_splits)] for table in tables])


def rates(simulated):
    """How often any finding is made, the best is called better, and a plain t-test calls it so."""
    n_tables, n_splits, _ = simulated.shape
    gaps = simulated[:, :, 1:] - simulated[:, :, :1]
    means, spreads = gaps.mean(axis=1), gaps.std(axis=1, ddof=1)
    is_found = abs(means) > split_reach(spreads, n_splits, 0.05 / (N_PROCEDURES - 1))
    is_found &= spreads > 0
    any_finding = is_found.any(axis=1)
    best_wins = (is_found & (means < 0))[np.arange(n_tables), means.argmin(axis=1)]
    gaps = simulated[np.arange(n_tables), :, simulated.mean(axis=1).argmin(axis=1)]
    gaps = gaps - simulated[:, :, 0]
    plain_reach = stats.t.isf(0.025, n_splits - 1) * stats.sem(gaps, axis=1)
    return any_finding.mean(), best_wins.mean(), np.mean(gaps.mean(axis=1) + plain_reach < 0)


@pytest.mark.parametrize("draw_table", [stable, unstable, stopping])
def test_false_findings_are_as_rare_as_promised(draw_table):
    n_tables = 200
    any_finding, _, plain_t_test = rates(simulate(draw_table, n_tables, 5))
    assert any_finding <= stats.binom.isf(0.01, n_tables, 0.05) / n_tables
    assert plain_t_test > any_finding


def test_a_real_lead_is_found():
    assert rates(simulate(partial(stable, lead=0.7), 30, 10))[1] > 0.9


if __name__ == "__main__":
    print(
        "| Procedures | Splits | Any finding | Best called better | The same, by a plain t-test |"
    )
    kinds = {"stable": stable, "unstable": unstable, "stopping": stopping}
    for name, draw in {**kinds, "one leads": partial(stable, lead=0.4)}.items():
        on_20_splits = simulate(draw, 2000, 20)
        for count in (2, 5, 20):
            shares = " | ".join(f"{share:.1%}" for share in rates(on_20_splits[:, :count]))
            print(f"| {name} | {count} | {shares} |", flush=True)
        means = on_20_splits.mean(axis=(0, 1))
        print(f"Procedure 1 against the baseline: {means[1] / means[0] - 1:+.1%}")
