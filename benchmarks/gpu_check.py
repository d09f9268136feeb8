"""Check the CUDA path on this machine's GPU, and print one table. Nothing is downloaded.

    python benchmarks/gpu_check.py [--only PART] [--rehearse]

It needs rtc-bench's dependencies and pytest, but neither XGBoost nor rtc-bench itself installed.
The exit status is 1 if a check fails, and 2 without a GPU. A ratio is reported, and never fails.

    tests          the CUDA tests pass, and none is skipped
    agreement      each network's updates are within 5 % of the CPU's, and its logits within 0.1 %
    resuming       a killed run gives the tables of an unbroken one
    sharing        four runs at once on a card give the tables of the same runs in turn
    resnet-speed   reports a ResNet-18 epoch against the usual loop
    realmlp-speed  reports RealMLP against the pytabkit that `make bench` installs
"""

import argparse
import importlib.util
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PARTS = ("agreement", "resuming", "sharing", "resnet-speed", "tests", "realmlp-speed")
TOTAL_SECONDS, PART_SECONDS = 570, 240


def main() -> None:
    options = _parse_options()
    sys.path.insert(0, str(ROOT))
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(ROOT), os.getenv("PYTHONPATH")]))
    hardware = _hardware(options.rehearse)
    if not options.peer_python:
        own = ROOT / ".venv-peers/bin/python"
        here = importlib.util.find_spec("pytabkit") and sys.executable
        options.peer_python = str(own) if own.exists() else here or ""
    rows, deadline = [], time.monotonic() + options.seconds
    for part in options.only or PARTS:
        print(f"Checking {part}", file=sys.stderr, flush=True)
        share = options.seconds * PART_SECONDS / TOTAL_SECONDS
        rows += _run_part(part, options, min(share, deadline - time.monotonic()))
    elapsed = time.monotonic() - deadline + options.seconds
    print(f"\n{hardware}; {elapsed:.0f} s\n")
    for row in [["Check", "Result", "Details"], ["---"] * 3, *rows]:
        print(f"| {' | '.join(row)} |")
    sys.exit(any(result == "FAILED" for _, result, _ in rows))


def _parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--only", action="append", choices=PARTS, help="this part; repeatable")
    parser.add_argument("--rehearse", action="store_true", help="on the CPU, at a tiny size")
    parser.add_argument("--seconds", type=float, default=TOTAL_SECONDS, help="the time limit")
    parser.add_argument("--peer-python", help="an interpreter with pytabkit (default: .venv-peers)")
    return parser.parse_args()


def _hardware(rehearse: bool) -> str:
    import torch

    from rtc_bench.experiment.executors import resources

    if rehearse:
        return f"A rehearsal on the CPU, which says nothing of a GPU; torch {torch.__version__}"
    if "cuda:0" not in resources.visible_gpus("auto"):
        cause = resources.why_unused() or f"torch {torch.__version__} finds none."
        print(f"This check needs a GPU: {cause} --rehearse tries it on the CPU.", file=sys.stderr)
        sys.exit(2)
    return f"{torch.cuda.get_device_name(0)}; torch {torch.__version__}"


def _run_part(part: str, options: argparse.Namespace, seconds: float) -> list[list[str]]:
    """In a process of its own, since a CUDA error spoils a process for all that follows."""
    if seconds <= 0:
        return [[part, "FAILED", f"no time was left; try --only {part}"]]
    if part == "realmlp-speed" and not shutil.which(options.peer_python):
        return [["RealMLP against pytabkit", "skipped", "see benchmarks/peer-requirements.txt"]]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        found = Path(folder, "rows.jsonl")
        found.touch()
        command = [sys.executable, Path(__file__).with_name("gpu_check_parts.py"), part, found]
        command += ["cpu" if options.rehearse else "cuda", options.peer_python]
        first_card = os.getenv("CUDA_VISIBLE_DEVICES", "0").partition(",")[0]
        settings = {"RTC_BENCH_CACHE": folder, "CUDA_VISIBLE_DEVICES": first_card}
        process = subprocess.Popen(
            command, stdout=sys.stderr, env=os.environ | settings, start_new_session=True
        )
        try:
            problem = "its error is above" if process.wait(seconds) else ""
        except subprocess.TimeoutExpired:
            problem = f"unfinished after {seconds:.0f} s; --seconds gives it longer"
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        rows = [json.loads(line) for line in found.read_text().splitlines()]
    return rows + [[part, "FAILED", problem]] * bool(problem)


if __name__ == "__main__":
    main()
