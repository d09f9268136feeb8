"""Run the vision suite on 20 GPUs of a SLURM cluster. Needs `pip install dask-jobqueue`."""

import subprocess
from pathlib import Path

from dask_jobqueue import SLURMCluster

cache = Path("rtc-bench-cache").resolve()  # In a folder that all nodes see.
with SLURMCluster(
    cores=1,
    processes=1,
    memory="16GB",
    walltime="24:00:00",
    job_extra_directives=["--gres=gpu:1"],
    job_script_prologue=[f"export RTC_BENCH_CACHE='{cache}'"],
) as cluster:
    cluster.adapt(minimum_jobs=20, maximum_jobs=20)  # Unlike scale, it replaces expired jobs.
    command = "rtc-bench run --suite vision --preset paper --device cuda --scheduler"
    subprocess.run([*command.split(), cluster.scheduler_address], check=True)
