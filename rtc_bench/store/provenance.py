"""The code, libraries and hardware that produced a result."""

import json
import platform
import subprocess
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import NotRequired, TypedDict

import rtc_bench

_LIBRARIES = ("numba", "numpy", "pandas", "scikit-learn", "torch", "xgboost", "xgboost-cpu")


class Provenance(TypedDict):
    version: str
    commit: str | None
    python: str
    libraries: dict[str, str]
    device: str
    blas_kernels: NotRequired[str | None]


@cache
def provenance(device: str, *more_libraries: str) -> Provenance:
    libraries = {}
    for name in (*_LIBRARIES, *more_libraries):
        with suppress(metadata.PackageNotFoundError):
            libraries[name] = metadata.version(name)
    return {
        "version": rtc_bench.__version__,
        "commit": _commit(),
        "python": platform.python_version(),
        "libraries": libraries,
        "device": _device_name(device),
        "blas_kernels": _blas_kernels(),
    }


def _blas_kernels() -> str | None:
    """The kernels that OpenBLAS chose for this processor. Others would round differently."""
    from threadpoolctl import threadpool_info

    names = {library.get("architecture") for library in threadpool_info()}
    return ", ".join(sorted(filter(None, names))) or None


def _commit() -> str | None:
    """The commit of the running checkout, or of pip's git install. A wheel has none."""
    root = Path(rtc_bench.__file__).parents[1]
    with suppress(OSError, subprocess.SubprocessError, metadata.PackageNotFoundError, KeyError):
        if (root / ".git").exists():
            command = ["git", "-C", str(root), "describe", "--always", "--dirty", "--abbrev=40"]
            return subprocess.check_output(command, text=True, stderr=subprocess.DEVNULL).strip()
        origin = metadata.distribution("rtc-bench").read_text("direct_url.json")
        return json.loads(origin or "{}")["vcs_info"]["commit_id"]
    return None


def _device_name(device: str) -> str:
    if device == "cpu":
        return f"cpu ({platform.machine()})"
    import torch

    return torch.cuda.get_device_name(device)
