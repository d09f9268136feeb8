import os
import platform
import subprocess
import sys

import pytest

from rtc_bench.experiment.executors import process

COUNT_PAGE_FAULTS = """
import resource, runpy, sys

def faults():
    before = resource.getrusage(resource.RUSAGE_SELF).ru_minflt
    for _ in range(20):
        b"x" * 2**20
    return resource.getrusage(resource.RUSAGE_SELF).ru_minflt - before

keep_freed_memory = runpy.run_path(sys.argv[1])["keep_freed_memory"]
print(faults())
keep_freed_memory()
print(faults())
"""


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="the setting is glibc's")
def test_freed_arrays_are_reused_in_spite_of_dasks_setting():
    command = [sys.executable, "-c", COUNT_PAGE_FAULTS, process.__file__]
    printed = subprocess.check_output(command, env=os.environ | {"MALLOC_TRIM_THRESHOLD_": "65536"})
    before, after = map(int, printed.split())
    assert after < before / 10
