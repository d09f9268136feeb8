"""The parts of gpu_check.py, which starts one process for each. On the CPU they are tiny."""

import json
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import psutil
import torch
from peer import ROOT, Peer, Task, fit_ours

from rtc_bench.data import catalog
from rtc_bench.data.sources.images.named import image_collection
from rtc_bench.experiment.executors.resources import fastest_precision
from rtc_bench.models import find_model, registered
from rtc_bench.models.base import Model, Training

UPDATE_TOLERANCE, LOGITS_TOLERANCE = 0.05, 1e-3
CUDA_TESTS = ["tests/models/test_cuda.py", "tests/models/test_base.py"]


class Row(NamedTuple):
    check: str
    result: str
    details: str


@dataclass(frozen=True)
class Setup:
    folder: Path
    device: str
    peer_python: str

    @property
    def on_gpu(self) -> bool:
        return self.device == "cuda"


def tests(setup: Setup) -> Iterator[Row]:
    selection = "cuda" if setup.on_gpu else "test_cuda or (learns and realmlp)"
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "-k", selection]
    done = subprocess.run([*command, *CUDA_TESTS], cwd=ROOT, stdout=subprocess.PIPE, text=True)
    summary = done.stdout.strip().rpartition("\n")[2] or "pytest did not start"
    passed = done.returncode == 0 and not (setup.on_gpu and "skipped" in summary)
    if not passed:
        print(done.stdout)
    yield Row("The CUDA tests", _verdict(passed), summary)


def agreement(setup: Setup) -> Iterator[Row]:
    """Without dropout, whose draws differ. Rounding grows fast, so images get only one update."""
    table = catalog.find("credit-g").load(None).split(0).problem
    images = image_collection("bundled")[0].load(40).split(0).problem
    for model in registered().values():
        if not model.uses_gpu or (not setup.on_gpu and getattr(model, "worth_compiling", False)):
            continue
        problem, n_steps = (images, 1) if model.suite == "vision" else (table, 4)
        settings = {key: 0.0 if key == "dropout" else v for key, v in model.defaults.items()}
        on_cpu, other = (model(problem, Training(settings, 6, 0, d)) for d in ("cpu", setup.device))
        update = _distance(_update(on_cpu, n_steps), _update(other, n_steps))
        other.set_weights(on_cpu.weights())
        logits = _distance(on_cpu.logits("test"), other.logits("test"))
        yield Row(
            f"{model.name} against the CPU",
            _verdict(update < UPDATE_TOLERANCE and logits < LOGITS_TOLERANCE),
            f"updates differ by {update:.1e}, and the logits of equal weights by {logits:.1e}",
        )


def resuming(setup: Setup) -> Iterator[Row]:
    n_images, n_steps = (2000, 100) if setup.on_gpu else (150, 12)
    runs = {
        "realmlp": "--dataset credit-g",
        "narrow-wrn": f"--suite vision --preset quick --max-rows {n_images}",
    }
    for model, data in runs.items():
        flags = f"{data} --model {model} --splits 1 --steps {n_steps} --checkpoint-every 0"
        unbroken, broken = setup.folder / f"{model}-unbroken", setup.folder / model
        _finish(setup, flags, unbroken)
        step = _kill_in_training(start_run(setup, flags, broken), broken)
        resumed = start_run(setup, flags, broken)
        # A run that started again would end with the same tables.
        went_on = min(saved_epochs(resumed, broken), default=0) >= step
        _wait(setup, resumed, broken)
        same = _same_tables(unbroken, broken)
        details = f"killed after epoch {step} of {n_steps}; "
        details += _comparison(same) if went_on else "it started again"
        yield Row(f"{model} killed and resumed", _verdict(same and went_on), details)


def sharing(setup: Setup) -> Iterator[Row]:
    n_runs, data = (4, "magic --steps 64") if setup.on_gpu else (2, "credit-g --steps 2")
    flags = f"--dataset {data} --model mlp --model realmlp --splits {n_runs // 2}"
    folders = {count: setup.folder / str(count) for count in (1, n_runs)}
    alone, together = (
        _finish(setup, f"{flags} --jobs {count} --runs-per-gpu {count}", folder)
        for count, folder in folders.items()
    )
    same = _same_tables(*folders.values())
    details = f"{together:.0f} s, against {alone:.0f} s one by one; {_comparison(same)}"
    yield Row(f"{n_runs} runs at once", _verdict(same), details)


def resnet_speed(setup: Setup) -> Iterator[Row]:
    from vision_epoch import random_problem, usual_epoch

    name, n_images = ("resnet18", 45_000) if setup.on_gpu else ("narrow-resnet", 128)
    model, problem = find_model(name, "vision"), random_problem(n_images)
    precision = fastest_precision(["cuda:0"] * setup.on_gpu)
    torch.set_num_threads(1)
    usual = _median_seconds(usual_epoch(model, problem, setup.device, tf32=False), setup)
    training = Training({**model.defaults, "precision": precision}, 300, 0, setup.device)
    ours = _median_seconds(model(problem, training).step, setup)
    details = f"{ours:.2f} s in {precision}, against {usual:.2f} s in float32"
    yield Row(f"An epoch of {name} against the usual loop", f"{usual / ours:.1f}×", details)


def realmlp_speed(setup: Setup) -> Iterator[Row]:
    table, n_steps = ("magic", 32) if setup.on_gpu else ("credit-g", 3)
    task = Task(table, "realmlp", ("ts-refinement",), steps=n_steps, device=setup.device)
    with Peer(Path(setup.peer_python)) as peer:
        for fit in (fit_ours, peer.fit):
            fit(replace(task, steps=2))
        ours, theirs = (fit(task)["seconds"] for fit in (fit_ours, peer.fit))
    details = f"{ours:.2f} s against {theirs:.2f} s, for {n_steps} epochs of {table}"
    yield Row("RealMLP against pytabkit", f"{theirs / ours:.1f}×", details)


def _verdict(passed: bool) -> str:
    return "passed" if passed else "FAILED"


def _comparison(same: bool) -> str:
    return "the tables are identical" if same else "the tables differ"


def _distance(expected: np.ndarray, found: np.ndarray) -> float:
    return float(np.linalg.norm(found - expected) / np.linalg.norm(expected))


def _update(trainee: Model, n_steps: int) -> np.ndarray:
    """How training moves the parameters. Batch normalisation's statistics would drown that."""

    def parameters() -> np.ndarray:
        if trainee.suite != "vision":
            return trainee.weights()
        return torch.cat([p.detach().flatten() for p in trainee.network.parameters()]).cpu().numpy()

    for module in trainee.network.modules():
        if isinstance(module, torch.nn.Dropout):
            module.p = 0.0
    before = parameters()
    for _ in range(n_steps):
        trainee.step()
    return parameters() - before


def start_run(setup: Setup, flags: str, results: Path) -> psutil.Popen:
    command = [sys.executable, "-m", "rtc_bench", "run", *flags.split(), "--device", setup.device]
    with (setup.folder / "log").open("w") as log:
        return psutil.Popen([*command, "--results", str(results)], stdout=log, stderr=log)


def _finish(setup: Setup, flags: str, results: Path) -> float:
    """Run the command to its end, and return the seconds that it took."""
    started = time.perf_counter()
    _wait(setup, start_run(setup, flags, results), results)
    return time.perf_counter() - started


def _wait(setup: Setup, command: psutil.Popen, results: Path) -> None:
    if command.wait():
        files = [setup.folder / "log", *results.glob("failures/*.txt")]
        sys.exit("\n".join(path.read_text() for path in files))


def saved_epochs(command: psutil.Popen, results: Path) -> Iterator[int]:
    """How many epochs the run's checkpoint holds, again and again until the command ends."""
    while command.poll() is None:
        for path in results.glob("checkpoints/*.npz"):
            with suppress(FileNotFoundError), np.load(path) as arrays:
                yield json.loads(str(arrays["recorder"]))["n_steps"]
        time.sleep(0.01)


def _kill_in_training(command: psutil.Popen, results: Path) -> int:
    """Return an epoch that is saved, late enough for a graph to have replaced the eager updates."""
    step = next((step for step in saved_epochs(command, results) if step >= 5), None)
    if step is None:
        sys.exit(f"The run ended, with status {command.poll()}, before it could be killed.")
    for process in [command, *command.children(recursive=True)]:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    command.wait()
    return step


def _same_tables(one: Path, other: Path) -> bool:
    pairs = [
        [pd.read_parquet(folder / f"{name}.parquet") for folder in (one, other)]
        for name in ("scores", "curves")
    ]
    return all(len(left) and left.equals(right) for left, right in pairs)


def _median_seconds(epoch: Callable[[], object], setup: Setup) -> float:
    """Of three epochs, after one that warms up and compiles."""
    moments = []
    for _ in range(4):
        epoch()
        if setup.on_gpu:
            torch.cuda.synchronize()
        moments.append(time.perf_counter())
    return float(statistics.median(np.diff(moments)))


def main() -> None:
    name, rows_file, device, peer_python = sys.argv[1:]
    parts = (tests, agreement, resuming, sharing, resnet_speed, realmlp_speed)
    part = next(part for part in parts if part.__name__ == name.replace("-", "_"))
    with Path(rows_file).open("a") as file:
        for row in part(Setup(Path(rows_file).parent, device, peer_python)):
            print(json.dumps(row), file=file, flush=True)


if __name__ == "__main__":
    main()
