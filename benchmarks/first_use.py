"""What the first `Stopper.update` after an install compiles, and what `auto` needs in memory.

    python benchmarks/first_use.py [OTHER_PYTHON]

With the Python of another install, such as an earlier release's, it times that one too.
"""

import os
import subprocess
import sys
import time
import tracemalloc
from tempfile import TemporaryDirectory

import numpy as np

import rtc_bench

FIRST_UPDATE = """
import time, numpy, rtc_bench
rng, stopper = numpy.random.default_rng(0), rtc_bench.Stopper()
logits = rng.standard_normal((1000, 3), numpy.float32)
labels = (logits + rng.gumbel(size=logits.shape)).argmax(axis=1)
started = time.process_time()
stopper.update(logits, labels)
print(time.process_time() - started)
"""


def first_update_seconds(python: str) -> float:
    with TemporaryDirectory() as folder:
        env = os.environ | {"NUMBA_CACHE_DIR": folder, "PYTHONPATH": ""}
        return float(subprocess.check_output([python, "-c", FIRST_UPDATE], cwd=folder, env=env))


def fit_many_classes(n_rows: int = 50_000, n_classes: int = 1000) -> None:
    rng = np.random.default_rng(0)
    logits = 3 * rng.standard_normal((n_rows, n_classes), np.float32)
    labels = np.array([(0.6 * row + rng.gumbel(size=n_classes)).argmax() for row in logits])
    logits += rng.standard_normal(n_classes, np.float32)  # An offset, so that b is fitted.
    rtc_bench.fit_calibrator(logits[:9], labels[:9])
    tracemalloc.start()
    started, calibrator = time.process_time(), rtc_bench.fit_calibrator(logits, labels)
    seconds, peak = time.process_time() - started, tracemalloc.get_traced_memory()[1]
    print(f"auto on {n_rows:,} × {n_classes:,} takes {seconds:.0f} s.")
    print(f"Beside the logits, it needs {peak / logits.nbytes:.2f} times their memory.")
    print(f"The intercepts' spread is {calibrator.intercept.std():.2f}, where 0.6 is right.")


def main(*others: str) -> None:
    turns = [
        [first_update_seconds(python) for python in (sys.executable, *others)] for _ in range(3)
    ]
    ours, *theirs = np.min(turns, axis=0)
    print(f"The first update takes {ours:.1f} s.")
    for python, seconds in zip(others, theirs, strict=True):
        print(f"With {python} it takes {seconds:.1f} s: a ratio of {ours / seconds:.2f}.")
    fit_many_classes()


if __name__ == "__main__":
    main(*sys.argv[1:])
