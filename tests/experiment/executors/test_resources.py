from pathlib import Path
from types import SimpleNamespace

import pytest
from sweeps import dry_sweep, planned_runs

CUDA_13 = ["sm_75", "sm_80", "sm_86", "sm_90", "sm_100", "sm_120"]


def test_cuda_without_a_gpu_is_a_clear_error(cli, monkeypatch):
    monkeypatch.setattr("torch.cuda.is_available", lambda: False)
    result = cli("run", "--suite", "vision", "--device", "cuda")
    assert result.exit_code == 2
    assert "Use --device cpu" in result.stderr


@pytest.fixture
def default_jobs(monkeypatch):
    """On a machine with these cores, this free memory and these files of the kernel's."""
    read_text = Path.read_text

    def on_machine(cores, gibibytes, files):
        def read(path, *arguments, **options):
            if not str(path).startswith(("/proc/", "/sys/")):
                return read_text(path, *arguments, **options)
            if str(path) not in files:
                raise FileNotFoundError(path)
            return f"{files[str(path)]}\n"

        monkeypatch.setattr(Path, "read_text", read)
        monkeypatch.setattr("joblib.cpu_count", lambda: cores)
        monkeypatch.setattr(
            "psutil.virtual_memory", lambda: SimpleNamespace(available=gibibytes * 2**30)
        )
        return dry_sweep().executor.jobs

    return on_machine


@pytest.mark.parametrize(
    ("membership", "file"),
    [("0::/job/step", "job/memory.max"), ("4:memory:/job", "memory/job/memory.limit_in_bytes")],
)
def test_a_control_groups_memory_limit_is_respected(default_jobs, membership, file):
    files = {"/proc/self/cgroup": membership, f"/sys/fs/cgroup/{file}": 7 * 2**30}
    assert default_jobs(64, 100, files) == 3


@pytest.mark.parametrize(("cores", "gibibytes", "jobs"), [(64, 9, 4), (3, 100, 3), (8, 1, 1)])
def test_default_jobs_fit_cores_and_memory(default_jobs, cores, gibibytes, jobs):
    assert default_jobs(cores, gibibytes, {}) == jobs


def gpus_and_note(device="auto"):
    executor = dry_sweep(device=device).executor
    return executor.gpus, executor.gpu_note(planned_runs(datasets="cmc", models="mlp"))


@pytest.mark.parametrize(
    ("card", "kernels", "usable"),
    [
        ((6, 0), CUDA_13, False),
        ((7, 0), CUDA_13, False),
        ((8, 9), CUDA_13, True),
        ((9, 0), ["sm_90a"], True),
        ((12, 0), ["sm_90"], False),
        ((12, 0), ["sm_90", "compute_90"], True),
        ((7, 0), ["sm_90", "compute_90"], False),
        ((9, 4), ["gfx90a", "gfx942"], True),
    ],
)
def test_a_card_is_used_only_if_torch_has_kernels_for_it(machine, card, kernels, usable):
    machine([card], kernels)
    gpus, note = gpus_and_note()
    assert (gpus, bool(note)) == ((["cuda:0"], False) if usable else ([], True))


def test_an_old_card_leaves_the_new_one_in_use(machine):
    machine([(7, 0), (9, 0)])
    gpus, note = gpus_and_note("cuda")
    assert (gpus, "cuda:0 (Tesla)" in note) == (["cuda:1"], True)


@pytest.mark.parametrize(
    ("facts", "cause"),
    [
        ({"cards": [(7, 0)]}, "no kernels for cuda:0"),
        ({"cards": [(9, 0)], "starts": False}, "too old for CUDA 13.0"),
        ({"cards": [], "cuda": None, "driver": "/usr/bin/nvidia-smi"}, "built without CUDA"),
        ({"cards": [], "cuda": None, "apple": True}, "Apple"),
    ],
)
def test_a_gpu_that_goes_unused_is_explained(cli, machine, facts, cause):
    machine(**facts)
    refused = cli("run", "--device", "cuda")
    assert refused.exit_code == 2
    assert cause in refused.stderr
    assert cause in cli("run", "--dataset", "abalone", "--dry-run").stderr
    assert cause not in cli("run", "--dataset", "abalone", "--dry-run", "--device", "cpu").stderr


def test_a_machine_without_a_gpu_needs_no_explanation(machine):
    machine([], driver="/usr/bin/nvidia-smi")
    assert gpus_and_note() == ([], "")
