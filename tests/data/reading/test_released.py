"""A table that the release cb3b39e read rightly keeps its fingerprint, and so its stored runs.

The fingerprints were printed by that release, for the spellings that its manual shows.
"""

import pytest

COLUMNS = {
    "thousands-comma": (["1,234.5", "12", "7.25"], "baaab9842673"),
    "thousands-point": (["1.234,5", "12", "7,25"], "baaab9842673"),
    "thousands-space": (["1 234,5", "12", "7,25"], "baaab9842673"),
    "thousands-apostrophe": (["1'234.5", "12", "7.25"], "baaab9842673"),
    "exponent": (["1e3", "2.5E-2", "7"], "9bfb10cdb709"),
    "negatives": (["(12)", "12-", "-3", "4"], "abf2ca201cb8"),
    "currency": (["$12", "$1,200.50", "-$3"], "308da6227bca"),
    "percent": (["12 %", "7.5%", "0%"], "fb8bf9180b67"),
    "presumed-point": (["1.234", "12"], "285e18c0c6cf"),
    "presumed-thousands": (["1,234", "12"], "6b8763897f1d"),
    "gaps": (["1", "", "?", "NA", "NULL", "#N/A", "#DIV/0!", "2"], "5cf1b60cd75e"),
    "typo": ([*map(str, range(20)), "about 4"], "769acd03118c"),
    "iso": (["2024-01-31", "2019-02-03"], "752353482478"),
    "day-first": (["31/01/2024", "03/02/2019"], "752353482478"),
    "month-first": (["1/31/24", "2/3/19"], "752353482478"),
    "dots": (["31.01.2024", "03.02.2019"], "752353482478"),
    "presumed-day-first": (["01.02.2024", "03.02.2019"], "d052a42af38e"),
    "month-name": (["Jan 31, 2024", "Feb 3, 2019"], "752353482478"),
    "time-and-zone": (["2024-01-31T05:35:00+05:30", "2019-02-03 09:00 UTC"], "85306848749a"),
    "am-and-pm": (["1/31/24 12:05 AM", "2/3/19 1:30 PM"], "4c3a4fb0e8a5"),
    "close-dates": (["2024-01-31", "2024-02-01"], "4cf745c26e3a"),
    "year-first-digits": (["20240131", "20190203", "20201201"], "a9cd1922aaf0"),
    "words": (["EU", "NA", "None", "?", ""], "1c8023b220c9"),
    "truth": (["TRUE", "false", "NA"], "01641a7ffcfd"),
    "scale": (["1", "2", "3+"], "8074214a7b88"),
    "terms": (["36 months", "60 months"], "6bf3e4701777"),
    "letters": (["a", "A", "b"], "a69a953c8236"),
    "pooled": ([f"kind {i % 150}" for i in range(200)], "cc77618541f6"),
}


@pytest.mark.parametrize("case", COLUMNS)
def test_fingerprint(load_column, case):
    cells, fingerprint = COLUMNS[case]
    assert load_column(cells).fingerprint()[:12] == fingerprint
