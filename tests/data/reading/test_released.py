"""A table that the release cb3b39e read rightly keeps its fingerprint, and so its stored runs.

The fingerprints were printed by that release, for the spellings that its manual shows.
"""

import pytest

COLUMNS = {
    "thousands-comma": (["1,234.5", "12", "7.25"], "FP"),
    "thousands-point": (["1.234,5", "12", "7,25"], "FP"),
    "thousands-space": (["1 234,5", "12", "7,25"], "FP"),
    "thousands-apostrophe": (["1'234.5", "12", "7.25"], "FP"),
    "exponent": (["1e3", "2.5E-2", "7"], "FP"),
    "negatives": (["(12)", "12-", "-3", "4"], "FP"),
    "currency": (["$12", "$1,200.50", "-$3"], "FP"),
    "percent": (["12 %", "7.5%", "0%"], "FP"),
    "presumed-point": (["1.234", "12"], "FP"),
    "presumed-thousands": (["1,234", "12"], "FP"),
    "gaps": (["1", "", "?", "NA", "NULL", "#N/A", "#DIV/0!", "2"], "FP"),
    "typo": ([*map(str, range(20)), "about 4"], "FP"),
    "iso": (["2024-01-31", "2019-02-03"], "FP"),
    "day-first": (["31/01/2024", "03/02/2019"], "FP"),
    "month-first": (["1/31/24", "2/3/19"], "FP"),
    "dots": (["31.01.2024", "03.02.2019"], "FP"),
    "presumed-day-first": (["01.02.2024", "03.02.2019"], "FP"),
    "month-name": (["Jan 31, 2024", "Feb 3, 2019"], "FP"),
    "time-and-zone": (["2024-01-31T05:35:00+05:30", "2019-02-03 09:00 UTC"], "FP"),
    "am-and-pm": (["1/31/24 12:05 AM", "2/3/19 1:30 PM"], "FP"),
    "close-dates": (["2024-01-31", "2024-02-01"], "FP"),
    "year-first-digits": (["20240131", "20190203", "20201201"], "FP"),
    "words": (["EU", "NA", "None", "?", ""], "FP"),
    "truth": (["TRUE", "false", "NA"], "FP"),
    "scale": (["1", "2", "3+"], "FP"),
    "terms": (["36 months", "60 months"], "FP"),
    "letters": (["a", "A", "b"], "FP"),
    "pooled": ([f"kind {i % 150}" for i in range(200)], "FP"),
}


@pytest.mark.parametrize("case", COLUMNS)
def test_fingerprint(load_column, case):
    cells, fingerprint = COLUMNS[case]
    assert load_column(cells).fingerprint()[:12] == fingerprint
