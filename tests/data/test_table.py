import hashlib
import io

import numpy as np
import pandas as pd
import pytest
from toy import BUNDLED_FOLDER

from rtc_bench.data import catalog
from rtc_bench.data.table import code_table
from rtc_bench.errors import InputError

BUNDLED = catalog.collection("bundled")
# Of copies that were not made by scripts/bundle_tables.py, and have other names for their values.
DIGESTS = {
    "adult": "8548219383dd592a",
    "car": "2de675876625ed69",
    "cmc": "2c2282383babf29c",
    "credit-default": "d06fce500a917691",
    "credit-g": "033f0e5863b48c59",
    "kr-vs-k": "546f867ad8f951e0",
    "letter": "7b2dafcad3eb8aab",
    "magic": "ef2969f44bb25334",
    "nursery": "ffeceac37c8ca8b3",
    "optdigits": "007c6ed0bc426ef7",
    "pendigits": "63295238b014036c",
    "satimage": "f1999cea97392b21",
    "shuttle": "4818a033f2012a22",
    "spambase": "36b505d3b102a5b5",
    "splice": "85a6d9b241dec9ff",
    "wine-quality-white": "556c6d58729d6fb7",
    "yeast": "8fd92e4bf2a2af4b",
}


def test_text_and_booleans_are_categorical_and_coded_in_sorted_order():
    text = "n,s,flag,y\n" + "1.5,b,True,10\n2,a,False,9\n3,?,True,9\n4,,True,10\n,c,True,9\n" * 3
    frame = pd.read_csv(io.StringIO(text))
    frame["declared"] = pd.Categorical(frame["s"], ["c", "b", "a", "?"])
    table = code_table("t", frame, "y")
    assert (table.numerical_names, table.categorical_names) == (("n",), ("s", "flag", "declared"))
    assert table.features.categorical.tolist() == [[2, 2, 2], [1, 1, 1], [0, 2, 0], [0, 2, 0]] * 3
    assert table.features.n_categories == (2, 2, 2)
    assert (table.class_names, table.labels.tolist()) == (("9", "10"), [1, 0, 0, 1] * 3)


def test_a_subsample_is_the_start_of_the_papers_shuffle():
    frame = pd.DataFrame({"x": range(100), "y": [0, 1] * 50})
    kept = code_table("t", frame, "y", max_rows=30).features.numerical[:, 0]
    assert kept.tolist() == np.random.default_rng(0).permutation(100)[:30].tolist()


@pytest.mark.parametrize(("labels", "cause"), [([0, 1] * 3, "6 usable rows"), ([7] * 20, "class")])
def test_a_table_that_cannot_be_used_says_why(labels, cause):
    with pytest.raises(InputError, match=cause):
        code_table("t", pd.DataFrame({"x": 1.0, "y": labels}), "y")


def test_17_tables_are_bundled_with_their_credit():
    credits = (BUNDLED_FOLDER / "CREDITS.md").read_text()
    shapes = [source.load(None).shape for source in BUNDLED]
    assert (len(shapes), sum(shape.n_rows >= 10_000 for shape in shapes)) == (17, 8)
    assert all(f"| `{source.name}` |" in credits for source in BUNDLED)


@pytest.mark.parametrize("name", DIGESTS)
def test_a_bundled_table_equals_an_independent_copy_but_for_its_names(name):
    table = catalog.find(name).load(None)
    codes = [pd.factorize(column)[0] for column in (table.labels, *table.features.categorical.T)]
    cells = np.column_stack([table.features.numerical, *codes]).astype("<f8")
    assert hashlib.sha256(cells.tobytes()).hexdigest()[:16] == DIGESTS[name]
