"""How many workers to start, and on which devices."""

import re
import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import joblib
import psutil
import torch

from rtc_bench.errors import InputError

DEVICES = ("auto", "cpu", "cuda")

_BYTES_PER_WORKER = 2 * 2**30


def visible_gpus(device: str) -> list[str]:
    """The cards that torch can train on, or none if `device` is the CPU."""
    gpus = [] if device == "cpu" else list(filter(_has_kernels, _cards()))
    if device == "cuda" and not gpus:
        reason = "finds no GPU" if torch.version.cuda else "was built without CUDA"
        cause = why_unused() or f"torch {torch.__version__} {reason}."
        raise InputError(f"--device cuda: {cause} Use --device cpu to do without.")
    return gpus


def why_unused() -> str:
    """Why a GPU of this machine is not among `visible_gpus`. Empty if there is no such GPU."""
    build, cards = f"torch {torch.__version__}", _cards()
    remedy = "pytorch.org has a build for each version of CUDA."
    if unfit := [f"{c} ({torch.cuda.get_device_name(c)})" for c in cards if not _has_kernels(c)]:
        return f"{build} has no kernels for {', '.join(unfit)}, so leaves it unused. {remedy}"
    if cards:
        return ""
    if torch.cuda.device_count():  # The driver counts its cards even if CUDA cannot start.
        cause = f"the driver may be too old for CUDA {torch.version.cuda}"
        return f"{build} cannot start the GPU: {cause}. Update it, or change torch: {remedy}"
    if not torch.version.cuda and shutil.which("nvidia-smi"):
        return f"{build} was built without CUDA, so an NVIDIA GPU goes unused. {remedy}"
    return "Apple's GPU (MPS) is not supported." if torch.backends.mps.is_available() else ""


def _cards() -> list[str]:
    count = torch.cuda.device_count() if torch.cuda.is_available() else 0
    return [f"cuda:{index}" for index in range(count)]


def _has_kernels(gpu: str) -> bool:
    """Machine code (sm) runs on later cards of its generation, and PTX on every later card."""
    major, minor = torch.cuda.get_device_capability(gpu)
    built = re.findall(r"(sm|compute)_(\d+)(\d)", " ".join(torch.cuda.get_arch_list()))
    return not built or any(  # A build for AMD's cards has neither.
        (int(first), int(second)) <= (major, minor) and (kind == "compute" or int(first) == major)
        for kind, first, second in built
    )


def fastest_precision(gpus: Sequence[str]) -> str:
    """Cards before Ampere only emulate bfloat16."""
    native = all(torch.cuda.get_device_capability(gpu)[0] >= 8 for gpu in gpus)
    return "bfloat16" if gpus and native else "float32"


def default_jobs() -> int:
    """A worker for each core that this process may use, as far as its memory allows."""
    return max(1, min(joblib.cpu_count(), usable_memory() // _BYTES_PER_WORKER))


def usable_memory() -> int:
    """Free memory in bytes, or less if a container or a batch scheduler sets a limit."""
    limits = [psutil.virtual_memory().available]
    with suppress(OSError):
        for line in Path("/proc/self/cgroup").read_text().splitlines():
            _, controllers, name = line.split(":", 2)
            group = Path(name.lstrip("/"))
            file = "memory.limit_in_bytes" if controllers else "memory.max"
            for folder in (group, *group.parents):
                with suppress(OSError, ValueError):  # No such file, or "max".
                    path = Path("/sys/fs/cgroup", controllers, folder, file)
                    limits.append(int(path.read_text()))
    return min(limits)
