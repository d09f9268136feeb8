"""Time resuming, `status` and `summary` on a store of the paper's size, beside release 0.2.

    python benchmarks/large_store.py --release /path/to/release/bin/rtc-bench [--datasets 196]

The store is generated in format 2, with the paper's 465 runs on each of 196 small simulated tables,
and filled with random scores. The release is timed on it. Then it is converted, and this checkout
is timed on the same results.
The tables are small because a resumed sweep does not read them.
"""

import argparse
import hashlib
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from rtc_bench.calibration.metric_names import METRICS
from rtc_bench.experiment.config import Config
from rtc_bench.experiment.definition import define
from rtc_bench.experiment.plan import Plan
from rtc_bench.experiment.runs import Run
from rtc_bench.experiment.subsamples import subsamples
from rtc_bench.store.keys import curve_column
from rtc_bench.store.provenance import provenance

N_ROWS, N_VAL = 1100, 1600
RESUME = "run --preset paper --data data --device cpu --jobs 1 --study validation-size"
RNG = np.random.default_rng(0)


def write_table(folder: Path) -> None:
    folder.mkdir(parents=True)
    for part, share in (("train", 0.64), ("val", 0.16), ("test", 0.2)):
        np.save(folder / f"N_{part}.npy", RNG.random((int(share * N_ROWS), 3), np.float32))
        np.save(folder / f"y_{part}.npy", RNG.integers(2, size=int(share * N_ROWS)))
    info = {"task_type": "binclass", "n_num_features": 3, "n_cat_features": 0}
    (folder / "info.json").write_text(json.dumps(info))


@cache
def sizes() -> list[tuple[int, int]]:
    return list(subsamples(N_VAL, seed=0))


def random_record(run: Run) -> dict[str, Any]:
    choices: dict[str, Any] = {}
    for procedure in run.recording.procedures:
        val, *scores = RNG.uniform(0.3, 0.32, 1 + len(METRICS)).tolist()
        new = {"step": run.n_steps // 2, "val": val, "beta": 1 + val, "test": {}}
        test = choices.setdefault(procedure.choice, new)["test"]
        test[procedure.calibrator] = dict(zip(METRICS, scores, strict=True))
    record = {"identity": run.identity, "n_rows": 10_000, "n_val": N_VAL, "choices": choices}
    record |= {"seconds": 1.0, "provenance": provenance("cpu"), "chance_logloss": 0.69}
    if run.config_number:
        return record
    columns = ["beta", "val_refinement", "test_logloss", "test_logloss_ts"]
    columns += map(curve_column, run.recording.criteria)
    study = [
        {"size": size, "repeat": repeat, "criterion": criterion, "step": 1}
        | {"logloss": RNG.random(), "beta_at_bound": False}
        for size, repeat in sizes()
        for criterion in ("logloss", "ts-refinement", "ts-refinement-prior")
    ]
    curve = {column: RNG.random(run.n_steps).tolist() for column in columns}
    return record | {"curve": curve, "studies": {"validation_size": study}}


def generate(folder: Path, n_datasets: int) -> int:
    """Write the runs' files of format 2. The release's first command adds the plan and tables."""
    for index in range(n_datasets):
        write_table(folder / "data" / f"table-{index}")
    (experiment,) = define(Config(preset="paper", data=(folder / "data",)))
    runs = Plan.of(experiment, print).runs
    for run in runs:
        record = random_record(run)
        body = json.dumps(record)
        header = {
            "records": [*record["choices"], *record.get("studies", ())],
            "sha256": hashlib.sha256((run.key + body).encode()).hexdigest(),
        }
        path = folder / f"results/latest/runs/{run.key[:2]}/{run.key}.jsonl"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"{json.dumps(header)}\n{body}\n")
    return len(runs)


def measure(folder: Path, program: Sequence[str], arguments: str) -> list[float]:
    """Seconds, seconds of CPU time, and peak gigabytes."""
    # Through a small process, since a child's peak memory starts from its parent's.
    launcher = (
        "import resource, subprocess, sys;"
        "done = subprocess.run(sys.argv[1:], capture_output=True, text=True);"
        "assert done.returncode == 0 and 'Training' not in done.stderr, done.stderr;"
        "used = resource.getrusage(resource.RUSAGE_CHILDREN);"
        "print(used.ru_utime + used.ru_stime, used.ru_maxrss * 1024 / 1e9)"
    )
    is_checkout = sys.executable in program
    env = os.environ | {
        "PYTHONPATH": str(Path(__file__).resolve().parents[1]) if is_checkout else ""
    }
    started = time.perf_counter()
    command = [sys.executable, "-c", launcher, *program, *arguments.split()]
    printed = subprocess.check_output(command, cwd=folder, env=env)
    return [time.perf_counter() - started, *map(float, printed.split())]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--release", required=True, help="the rtc-bench command of release 0.2")
    parser.add_argument("--datasets", type=int, default=196)
    options = parser.parse_args()
    programs = {"release": [options.release], "checkout": [sys.executable, "-m", "rtc_bench"]}
    commands = {"resuming": RESUME, "status": "status", "summary": "summary"}
    first_commands = {
        # A shard without runs makes it remember the data, as the sweep that it resumes would have.
        "release": {
            "warming up": f"{RESUME} --configs 0 --splits 1 --shard 9999/9999 --results other"
        },
        "checkout": {"converting": RESUME},
    }
    found = {}
    with tempfile.TemporaryDirectory() as scratch:
        folder, os.environ["RTC_BENCH_CACHE"] = Path(scratch), f"{scratch}/cache"
        print(f"{generate(folder, options.datasets):,} runs", flush=True)
        for side, program in programs.items():
            for name, arguments in {**first_commands[side], **commands}.items():
                found[side, name] = measure(folder, program, arguments)
                figures = "{:6.1f} s{:6.1f} s of CPU{:6.2f} GB".format(*found[side, name])
                print(f"  {side:<10}{name:<12}{figures}", flush=True)
    print("This checkout as a share of the release:")
    for name in commands:
        ratios = np.divide(found["checkout", name], found["release", name])
        print("  {:<12}time {:.2f}, CPU time {:.2f}, memory {:.2f}".format(name, *ratios))


if __name__ == "__main__":
    main()
