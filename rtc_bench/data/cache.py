"""Where downloads are kept."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder() -> Path:
    chosen = os.environ.get("RTC_BENCH_CACHE")
    return Path(chosen).expanduser() if chosen else user_cache_path("rtc-bench", appauthor=False)
