"""Compare the smoothed heat maps with the cells that Berta et al. (arXiv 2501.19195) published.

    python benchmarks/theory_reference.py theory_heatmap.csv

A cell outside tolerance is solved again by brute force, at the authors' λ and at ours.
The exit status is 1 if that leaves any cell unexplained.
"""

import argparse
import sys
from pathlib import Path

import pandas as pd
from theory_dense import dense_loglosses

from rtc_bench.theory import Problem, Spectrum, find_minima

KEYS = ["alpha", "beta", "bayes_error", "log10_ratio"]
TOLERANCES = {"min_refinement": 1e-4, "gain_percent": 0.3}
POSITIONS = ["log10_lambda_calibration", "log10_lambda_refinement", "log10_lambda_logloss"]
COARSE_NODES, FINE_NODES = 2000, 8000
_NEIGHBOUR = 0.05  # decades of λ on either side of a minimum


def our_cell(cell: pd.Series) -> pd.Series:
    spectrum = Spectrum.beta(cell["alpha"], cell["beta"])
    problem = Problem(10 ** cell["log10_ratio"], cell["bayes_error"], spectrum)
    minima = find_minima(problem, smoothing=True)
    stops = minima.calibration, minima.refinement, minima.loss
    return pd.Series(
        {
            "min_refinement": minima.refinement.refinement,
            "min_logloss": minima.loss.loss,
            "gain_percent": minima.gain_percent,
            **{name: stop.log10_lambda for name, stop in zip(POSITIONS, stops, strict=True)},
        }
    )


def second_opinion(theirs: pd.Series, ours: pd.Series) -> dict[str, float | bool]:
    """Explained: brute force finds our minimum too, and it is below the published one."""
    problem = *theirs[["alpha", "beta", "bayes_error"]], 10 ** theirs["log10_ratio"]
    lambdas = [theirs["log10_lambda_logloss"], ours["log10_lambda_logloss"]]
    lambdas += [lambdas[1] - _NEIGHBOUR, lambdas[1] + _NEIGHBOUR]
    coarse, fine = (dense_loglosses(*problem, lambdas, n) for n in (COARSE_NODES, FINE_NODES))
    tolerance = TOLERANCES["min_refinement"]
    return {
        **theirs[KEYS],
        "their_gain": theirs["gain_percent"],
        "our_gain": ours["gain_percent"],
        "their_log10_lambda": lambdas[0],
        "their_logloss": theirs["min_logloss"],
        "dense_at_theirs": fine[0],
        "our_log10_lambda": lambdas[1],
        "our_logloss": ours["min_logloss"],
        "dense_at_ours": fine[1],
        "grid_effect": max(abs(one - other) for one, other in zip(coarse, fine, strict=True)),
        "explained": abs(ours["min_refinement"] - theirs["min_refinement"]) <= tolerance
        and abs(fine[1] - ours["min_logloss"]) <= tolerance / 100
        and fine[1] == min(fine)
        and fine[1] < theirs["min_logloss"] - tolerance,
    }


def compare(published: pd.DataFrame) -> bool:
    """Print the comparison, and return whether every cell agrees or is explained."""
    ours = published.apply(our_cell, axis=1)
    gaps = (ours - published[ours.columns]).abs()
    within = gaps[list(TOLERANCES)] <= pd.Series(TOLERANCES)
    for name, tolerance in TOLERANCES.items():
        print(
            f"{name}: {within[name].sum()} of {len(published)} cells within {tolerance:g}; "
            f"median difference {gaps[name].median():.2g}, largest {gaps[name].max():.2g}"
        )
    for name in POSITIONS:
        print(f"{name}: {(gaps[name] <= 0.05).sum()} of {len(published)} cells within 0.05")
    outside = published.index[~within.all(axis=1)]
    opinions = [second_opinion(published.loc[index], ours.loc[index]) for index in outside]
    if opinions:
        print(f"\n{pd.DataFrame(opinions).to_string(index=False, float_format='{:.6g}'.format)}")
    return all(opinion["explained"] for opinion in opinions)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("reference", type=Path, help="CSV with the published cells")
    sys.exit(0 if compare(pd.read_csv(parser.parse_args().reference)) else 1)
