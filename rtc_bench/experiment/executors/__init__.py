"""Where runs are trained: on this machine's processes, or on a Dask cluster."""

from rtc_bench.errors import InputError
from rtc_bench.experiment.config import Config
from rtc_bench.experiment.executors.base import Executor
from rtc_bench.experiment.executors.dask import DaskExecutor
from rtc_bench.experiment.executors.local import LocalExecutor


def executor_for(config: Config) -> Executor:
    if config.scheduler and config.runs_per_gpu:
        raise InputError("--runs-per-gpu is for this machine; start that many Dask workers a card.")
    if config.scheduler:
        return DaskExecutor(config.device, config.jobs, config.scheduler)
    return LocalExecutor(config.device, config.jobs, config.runs_per_gpu, dry=config.dry_run)
