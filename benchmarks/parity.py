"""Do our default models give the test logloss that pytabkit's give? See docs/protocol.md.

Finished fits are kept, so the same command goes on after an interruption.
The exit status is 1 if the splits differ or a model is off.
"""

import argparse
import hashlib
import json
import sys
from collections.abc import Callable
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from peer import ROOT, Fit, Peer, Task, add_peer_option, fit_ours, markdown_table
from scipy import stats

from rtc_bench.data.splits import split_rows
from rtc_bench.files import atomic_write

# Binary and multiclass, for each of mixed and numerical columns, and one with categories alone.
# adult and credit-g have columns of 9 or more categories, which RealMLP embeds.
TABLES = ("adult", "credit-g", "cmc", "kr-vs-k", "magic", "letter")
MODELS = ("xgboost", "mlp", "realmlp")
# The stopping criterion and final calibration: the usual way, and the paper's.
PROCEDURES = {"Logloss": ("logloss", "none"), "TS-Ref.+TS": ("ts-refinement", "ts")}
CRITERIA = tuple(criterion for criterion, _ in PROCEDURES.values())
SPLIT_SIZES = (12, 13, 999, 1000, 1473, 2000, 19_020, 48_842, 100_000)

MEDIAN_TOLERANCE = 0.02
# 99 % for each table is about 95 % for the six together.
CONFIDENCE = 0.99
# XGBoost's defaults draw no random numbers, so float32 rounding is all the spread there is.
ROUNDING = 1e-4


def main() -> int:
    options = _parse_options()
    with Peer(options.peer_python) as peer:
        versions = peer.call("versions")
        print("Beside " + ", ".join(f"{name} {version}" for name, version in versions.items()))
        same_splits = _check_splits(peer)
        sides = {"ours": (fit_ours, _our_code_hash()), "peer": (peer.fit, json.dumps(versions))}
        rows = []
        for split, table, model in product(range(options.splits), options.tables, options.models):
            print(f"Split {split}, {table}, {model}", file=sys.stderr, flush=True)
            task = Task(table, model, CRITERIA, split, options.max_rows, options.steps)
            fits = {side: _cached(task, *how, options.fits) for side, how in sides.items()}
            for procedure, (criterion, calibration) in PROCEDURES.items():
                losses = {
                    side: fit["choices"][criterion][calibration] for side, fit in fits.items()
                }
                rows.append({"model": model, "procedure": procedure, "table": table, **losses})
    agreed = [
        _report(model, part) for model, part in pd.DataFrame(rows).groupby("model", sort=False)
    ]
    return 0 if same_splits and all(agreed) else 1


def _parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", nargs="+", default=TABLES, help="names of bundled tables")
    parser.add_argument("--models", nargs="+", default=MODELS, choices=MODELS)
    parser.add_argument("--splits", type=int, default=5, help="each has its own training seeds")
    parser.add_argument("--max-rows", type=int, default=2000, help="subsample larger tables")
    parser.add_argument("--steps", type=int, help="epochs or rounds (default: the paper's)")
    parser.add_argument("--fits", type=Path, default=ROOT / "results/parity", help="kept here")
    add_peer_option(parser)
    options = parser.parse_args()
    if options.splits < 2:
        parser.error("the spread between seeds needs at least 2 splits")
    return options


def _check_splits(peer: Peer) -> bool:
    cases = list(product(SPLIT_SIZES, range(5)))
    n_equal = sum(
        peer.call("split_rows", n_rows=n_rows, split=split)
        == [part.tolist() for part in split_rows(n_rows, split)]
        for n_rows, split in cases
    )
    print(f"Splits with the same rows in the same order: {n_equal} of {len(cases)}")
    return n_equal == len(cases)


def _our_code_hash() -> str:
    """A kept fit of ours must not outlive a change to what trained or scored it."""
    package = ROOT / "rtc_bench"
    files = [*package.glob("models/**/*.py"), *package.glob("calibration/*.py")]
    files += [package / "experiment/recorder.py", package / "experiment/train.py"]
    return hashlib.sha256(b"".join(file.read_bytes() for file in sorted(files))).hexdigest()


def _cached(task: Task, fit: Callable[[Task], Fit], code: str, folder: Path) -> Fit:
    identity = [
        code,
        task.load().fingerprint(),
        task.model,
        task.split,
        task.n_steps,
        task.criteria,
    ]
    path = folder / f"{hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:24]}.json"
    if not path.exists():
        result = fit(task)
        with atomic_write(path) as file:
            file.write(json.dumps(result).encode())
    return json.loads(path.read_text())


def _report(model: str, losses: pd.DataFrame) -> bool:
    """Print a model's table, and return whether it agrees with pytabkit."""
    rows, agrees = [], True
    for procedure, of_procedure in losses.groupby("procedure", sort=False):
        ratios = []
        for table, splits in of_procedure.groupby("table", sort=False):
            ours, theirs = splits["ours"].mean(), splits["peer"].mean()
            ratio, margin = ours / theirs, _margin(splits["ours"] - splits["peer"]) / theirs
            within = abs(ratio - 1) <= max(margin, ROUNDING)
            figures = (f"{value:.4f}" for value in (ours, theirs, ratio, margin))
            rows.append([procedure, table, *figures, "yes" if within else "NO"])
            ratios.append(ratio)
            agrees &= within
        median = np.median(ratios)
        within = abs(median - 1) <= MEDIAN_TOLERANCE
        figures = ("", "", f"**{median:.4f}**", f"{MEDIAN_TOLERANCE:.4f}")
        rows.append([procedure, "**median**", *figures, "yes" if within else "NO"])
        agrees &= within
    header = ["Procedure", "Table", "Ours", "pytabkit", "Ratio", "Margin", "Within"]
    print(f"\n### {model}\n\n{markdown_table(header, rows)}")
    return agrees


def _margin(differences: pd.Series) -> float:
    """Half of a t-interval. Both sides share each split, so only their seeds make them differ."""
    return stats.t.ppf((1 + CONFIDENCE) / 2, len(differences) - 1) * differences.sem()


if __name__ == "__main__":
    sys.exit(main())
