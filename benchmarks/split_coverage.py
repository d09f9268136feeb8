"""How often the intervals of splits by group or time, or with weights, miss the truth.

Each table has 16 procedures. A miss is a table where any of the 15 intervals excludes the mean
difference over all tables. The target is 5%. Of each feature's variance, 30% is shared within a
group or a time. Usage: python benchmarks/split_coverage.py [TABLES]
"""

import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np
from scipy.special import expit, log_expit

from rtc_bench.analysis.comparisons import LEVEL
from rtc_bench.analysis.paired_tests import MIN_EFFECTIVE, split_reach
from rtc_bench.data.splits import Design, Rows

N_ROWS, N_PROCEDURES, N_FEATURES, N_TIMES = 1000, 16, 32, 100
WATCHED = np.random.default_rng(1).random((N_ROWS, N_PROCEDURES)) < 0.5
# Gives the part of each feature that rows have in common: (rows, features), with variance 1.
Shared = Callable[[np.random.Generator], np.ndarray]


def discriminant(x: np.ndarray, weights: np.ndarray, rows: Rows) -> np.ndarray:
    """Each procedure on its own feature. Rows are multiplied by their label's sign."""
    x, seen = x[:, :N_PROCEDURES], np.concatenate([rows.train, rows.val])
    mean, square = (weights[seen] @ x[seen] ** power / weights[seen].sum() for power in (1, 2))
    losses = -log_expit(2 * mean / (square - mean**2) * x[rows.test])
    return weights[rows.test] @ losses / weights[rows.test].sum()


def stopping(x: np.ndarray, weights: np.ndarray, rows: Rows) -> np.ndarray:
    """One logistic regression, which each procedure stops on its own half of the validation set."""
    x = x - 0.35  # Weaker features, so that it overfits.
    train, shares = x[rows.train], weights[rows.train] / weights[rows.train].sum()
    path = [np.zeros(N_FEATURES)]
    for _ in range(12):
        path.append(path[-1] + (shares * expit(-train @ path[-1])) @ train)
    val, test = (-log_expit(np.array(path[1:]) @ x[r].T) * weights[r] for r in rows[1:])
    return test.sum(axis=1)[(val @ WATCHED[rows.val]).argmin(axis=0)] / weights[rows.test].sum()


def by_unit(units: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return rng.standard_normal((units.max() + 1, N_FEATURES))[units]


def drifting(times: np.ndarray, memory: float, rng: np.random.Generator) -> np.ndarray:
    path = rng.standard_normal((N_TIMES, N_FEATURES))
    for time in range(1, N_TIMES):
        path[time] = memory * path[time - 1] + np.sqrt(1 - memory**2) * path[time]
    return path[times]


def scenarios() -> Iterator[tuple[str, Design, Shared]]:
    rng, rows = np.random.default_rng(2), np.arange(N_ROWS)
    for count in (200, 32, 10):
        yield f"{count} groups", Design(groups=rows % count), partial(by_unit, rows % count)
    for spread in (1.5, 2):
        odds = rng.lognormal(0, spread, 200)
        groups = np.unique(rng.choice(200, N_ROWS, p=odds / odds.sum()), return_inverse=True)[1]
        yield f"Uneven groups, σ = {spread}", Design(groups=groups), partial(by_unit, groups)
    for spread in (1.5, 2):
        design = Design(weights=rng.lognormal(0, spread, N_ROWS))
        yield f"Weights, σ = {spread}", design, partial(by_unit, rows)
    times = rows * N_TIMES // N_ROWS
    timed, path = Design(times=times), drifting(times, 0.98, rng)
    yield "Times, no drift", timed, partial(drifting, times, 0)
    yield "Times, brief drift", timed, partial(drifting, times, 0.7)
    yield "Times, lasting drift: the periods tested", timed, lambda _: path
    yield "Times, lasting drift: other periods", timed, partial(drifting, times, 0.98)
    yield "Times and 200 groups", replace(timed, groups=rows % 200), partial(by_unit, rows % 200)


def miss_rate(losses: np.ndarray) -> float:
    """From test losses (tables, splits, procedures), of which procedure 0 is the baseline."""
    gaps = losses[:, :, 1:] - losses[:, :, :1]
    errors, spreads = gaps.mean(axis=1) - gaps.mean(axis=(0, 1)), gaps.std(axis=1, ddof=1)
    reach = split_reach(spreads, losses.shape[1], LEVEL / (N_PROCEDURES - 1))
    return float(((abs(errors) > reach) & (spreads > 0)).any(axis=1).mean())


def main(n_tables: int) -> None:
    print("| Rows | Effective units | Discriminant, 5 splits | 20 | Stopping, 5 splits | 20 |")
    for name, design, shared in scenarios():
        rng, rates = np.random.default_rng(0), []
        weights = np.ones(N_ROWS) if design.weights is None else design.weights
        tables = [
            0.5 + np.sqrt(0.3) * shared(rng) + np.sqrt(0.7) * by_unit(np.arange(N_ROWS), rng)
            for _ in range(n_tables)
        ]
        for learner in (discriminant, stopping):
            for count in (5, 20):
                splits = [replace(design, n_splits=count).rows(N_ROWS, i) for i in range(count)]
                losses = [[learner(x, weights, rows) for rows in splits] for x in tables]
                rates.append(f"{miss_rate(np.array(losses)):.1%}")
        units = design.n_effective(N_ROWS) or N_ROWS
        shown = f"{units:,.0f}" + ", so no interval" * (units < MIN_EFFECTIVE)
        print(f"| {name} | {shown} | {' | '.join(rates)} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 500)
