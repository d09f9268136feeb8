"""Time one cold temperature fit, input checks included, beside probmetrics on one thread.

    PYTHONPATH=. .venv-peers/bin/python benchmarks/temperature.py

The labels are drawn from softmax(0.6 z), so the logits z are overconfident, like a model's.
"""

import statistics
import time
from collections.abc import Callable

import numpy as np
import torch
from probmetrics.calibrators import get_calibrator
from probmetrics.distributions import CategoricalLogits
from threadpoolctl import threadpool_limits

import rtc_bench

SHAPES = [(1_000, 2), (10_000, 2), (5_000, 10), (16_000, 10), (5_000, 100), (50_000, 1_000)]


def median_seconds(fit: Callable[[], float]) -> float:
    """Over at least three fits and a second."""
    times: list[float] = []
    while len(times) < 3 or sum(times) < 1:
        started = time.perf_counter()
        fit()
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def compare(n_rows: int, n_classes: int) -> float:
    rng = np.random.default_rng(0)
    logits = 3 * rng.standard_normal((n_rows, n_classes), np.float32)
    labels = (0.6 * logits + rng.gumbel(size=logits.shape)).argmax(axis=1)
    tensors = torch.from_numpy(logits), torch.from_numpy(labels)

    def ours() -> float:
        return rtc_bench.fit_temperature(logits, labels)

    def theirs() -> float:
        calibrator = get_calibrator("temp-scaling")
        calibrator.fit_torch(CategoricalLogits(tensors[0]), tensors[1])
        return float(calibrator.invtemp_)

    difference = abs(ours() / theirs() - 1)  # This is also the warm-up.
    our_time, their_time = median_seconds(ours), median_seconds(theirs)
    print(
        f"| {n_rows:,} × {n_classes:,} | {1e3 * our_time:.3f} | {1e3 * their_time:.2f} "
        f"| {their_time / our_time:.0f}× | {difference:.0e} |",
        flush=True,
    )
    return their_time / our_time


def main() -> None:
    torch.set_num_threads(1)
    print("| Rows × classes | Ours (ms) | probmetrics (ms) | Ratio | Relative difference in β |")
    print("|---|---:|---:|---:|---:|")
    with threadpool_limits(1):
        ratios = [compare(*shape) for shape in SHAPES]
    print(f"\nGeometric mean: {statistics.geometric_mean(ratios):.0f}×")


if __name__ == "__main__":
    main()
