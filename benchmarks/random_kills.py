"""Kill a sweep at random moments, and check that no finished run is lost or damaged.

    python benchmarks/random_kills.py [--kills 50]

After every kill, the folder must open and have every row that it had before. Whenever the
sweep has finished, its tables are compared with those of an unbroken one, and a new one begins.
"""

import argparse
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import pandas as pd
import psutil
from pandas.util import hash_pandas_object

from rtc_bench.store.folder import Store
from rtc_bench.store.tables import CANDIDATES, CURVES, RUNS, SCORES, SIZES

SWEEP = (
    "run --suite tabular --dataset credit-g --dataset cmc --model xgboost --model mlp "
    "--splits 6 --configs 5 --steps 12 --checkpoint-every 0.03 --jobs 2 --device cpu"
)
RESULTS = (SCORES, CANDIDATES, CURVES, SIZES)
KILLS = ("SIGKILL to all", "SIGKILL to the parent", "SIGKILL to a worker", "SIGTERM", "Ctrl-C")


def start(folder: Path) -> subprocess.Popen[bytes]:
    command = [sys.executable, "-m", "rtc_bench", *SWEEP.split(), "--results", str(folder)]
    quiet = subprocess.DEVNULL
    return subprocess.Popen(command, stdout=quiet, stderr=quiet, start_new_session=True)


def stored(folder: Path) -> set[int]:
    """A hash of each row. A damaged file ends the benchmark."""
    store = Store(folder, sys.exit)
    tables = (store.read(schema).rows.sort_index(axis=1) for schema in (*RESULTS, RUNS))
    return {row for rows in tables if len(rows) for row in hash_pandas_object(rows, index=False)}


def kill_at_random(folder: Path, kind: str, rng: random.Random) -> bool:
    """Return whether the sweep was still running at the chosen moment."""
    before, process = set(folder.glob("pending/*.jsonl")), start(folder)
    # Most kills come while runs are being written; the rest during start-up and planning.
    if rng.random() < 0.85:
        while process.poll() is None and set(folder.glob("pending/*.jsonl")) <= before:
            time.sleep(0.01)
    time.sleep(rng.uniform(0, 2))
    if process.poll() is not None:
        return False
    children = psutil.Process(process.pid).children()
    with suppress(psutil.Error, ProcessLookupError):
        if kind == "SIGKILL to a worker":
            workers = [child for child in children if "LokyProcess" in " ".join(child.cmdline())]
            for worker in workers[:1]:
                worker.kill()
            time.sleep(rng.uniform(0, 0.5))  # And then the parent, while it deals with that.
            children = psutil.Process(process.pid).children()
        if kind in ("SIGKILL to all", "Ctrl-C"):
            os.killpg(process.pid, signal.SIGINT if kind == "Ctrl-C" else signal.SIGKILL)
        else:
            process.send_signal(signal.SIGTERM if kind == "SIGTERM" else signal.SIGKILL)
    process.wait(60)
    if left := still_running(children):
        sys.exit(f"After {kind}, these processes were left: {left}")
    return True


def still_running(processes: list[psutil.Process]) -> list[psutil.Process]:
    def is_running(process: psutil.Process) -> bool:
        with suppress(psutil.NoSuchProcess):
            return process.status() != psutil.STATUS_ZOMBIE
        return False

    deadline = time.monotonic() + 20
    while (processes := list(filter(is_running, processes))) and time.monotonic() < deadline:
        time.sleep(0.05)
    return processes


def check_tables(folder: Path, unbroken: Path) -> None:
    for schema in RESULTS:
        tables = (pd.read_parquet(one / schema.file) for one in (folder, unbroken))
        pd.testing.assert_frame_equal(*tables, check_exact=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--kills", type=int, default=50)
    n_kills, rng, counts, n_sweeps = parser.parse_args().kills, random.Random(0), Counter(), 1
    # A shell's background job ignores SIGINT, and its children would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with tempfile.TemporaryDirectory() as scratch:
        unbroken = Path(scratch, "unbroken")
        if start(unbroken).wait():
            sys.exit("The unbroken sweep failed.")
        while counts.total() < n_kills:
            folder, kind = Path(scratch, str(n_sweeps)), KILLS[counts.total() % len(KILLS)]
            before = stored(folder)
            if not kill_at_random(folder, kind, rng):
                check_tables(folder, unbroken)
                n_sweeps += 1
                continue
            counts[kind] += 1
            if lost := before - (after := stored(folder)):
                sys.exit(f"After {kind}, {len(lost):,} rows were lost or changed.")
            print(f"{counts.total():3} {kind}: {len(after):,} rows stored", flush=True)
        if start(folder).wait():
            sys.exit("The last sweep failed.")
        check_tables(folder, unbroken)
        n_runs = len(pd.read_parquet(unbroken / RUNS.file))
        print(
            f"{counts.total()} kills over {n_sweeps} sweeps of {n_runs} runs: no row "
            "lost or damaged, no process left, and all tables equal the unbroken sweep's."
        )


if __name__ == "__main__":
    main()
