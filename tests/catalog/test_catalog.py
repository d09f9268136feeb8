import csv
import pickle
from pathlib import Path

import pytest

from rtc_bench.data import catalog
from rtc_bench.data.catalog_file import read_entries
from rtc_bench.errors import InputError

SOURCE_LIST = Path(__file__).parents[3] / "shared/catalog/openml.csv"
ENTRY = "- {name: first, openml_id: 1, rows: 9, features: 2, classes: 2, collections: [cc18]}\n"
SECOND = ENTRY.replace("first", "second").replace("id: 1", "id: 2")


@pytest.mark.parametrize(
    ("name", "size"), [("talent", 169), ("LARGE", 57), ("CC18", 55), ("TabArena", 35)]
)
def test_collections_are_listed_without_a_download(listing, name, size):
    listed = listing("--collection", name)
    assert len(listed) == size
    assert {one["state"] for one in listed.values()} == {"not fetched"}


def test_large_is_the_part_of_talent_with_10000_rows(listing):
    talent = listing("--preset", "paper")
    large = {name for name, one in talent.items() if one["rows"] >= 10_000}
    assert set(listing("--collection", "large")) == large


@pytest.mark.skipif(not SOURCE_LIST.exists(), reason="the list is not part of the repository")
def test_the_catalog_has_every_row_of_its_source():
    members = {name: catalog.collection(name) for name in ("talent", "cc18", "tabarena")}
    rows = list(csv.DictReader(SOURCE_LIST.read_text().splitlines()))
    assert len(rows) == len(catalog.entries()) - len(catalog.collection("bundled"))
    for row in rows:
        source = catalog.find(f"openml:{row['openml_id']}")
        shape = source.expected_shape()
        assert source.name in (row["name"], f"{row['name']}-{row['openml_id']}")
        assert (source.listed_target or "") == row["target"]
        expected = [int(row[key]) for key in ("rows", "features", "classes")]
        assert [shape.n_rows, shape.n_features, shape.n_classes] == expected
        for name, sources in members.items():
            assert (source in sources) == (row[f"in_{name}"] == "true")


def test_a_bare_bundled_name_is_the_bundled_table(listing):
    listed = listing("--dataset=credit-g", "--dataset=credit-g-31", "--dataset=openml:31")
    assert {name: one["state"] for name, one in listed.items()} == {
        "credit-g": "ready",
        "credit-g-31": "not fetched",
    }


def test_sources_reach_workers_unchanged():
    sources = [catalog.find(name) for name in ("car", "abalone", "openml:7")]
    assert set(pickle.loads(pickle.dumps(sources))) == set(sources)


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["--collection=cc19"], "bundled, quick, talent, large, cc18, tabarena"),
        (["--dataset=churn"], "churn-40701 or churn-46915"),
        (["--dataset=magictelescop"], "Did you mean 'MagicTelescope'?"),
        (["--dataset=zzz"], "rtc-bench datasets --collection"),
        (["--dataset=openml:iris"], "a whole number"),
        (["--dataset=openml:0"], "a whole number"),
        (["--dataset=car", "--target=x1"], "--target does not apply to car"),
        (["--dataset=car", "--drop=x1"], "apply to --data, not to car"),
        (["--dataset=openml:7", "--categorical=x"], "apply to --data, not to openml:7"),
    ],
)
def test_bad_choices_get_a_short_error(cli, options, said):
    result = cli("datasets", *options)
    assert result.exit_code == 2
    assert said in result.stderr
    assert len(result.stderr) < 450


@pytest.mark.parametrize(
    ("right", "wrong", "said"),
    [
        ("rows:", "rosw:", "unknown key 'rosw' (did you mean 'rows'?)"),
        ("openml_id:", "openml:", "unknown key 'openml' (did you mean 'openml_id'?)"),
        ("rows: 9, ", "", "the key 'rows' is missing"),
        ("rows: 9", "rows: 9k", "the key 'rows' cannot hold '9k'"),
        ("rows: 9", "rows: 9, target: no", "the key 'target' cannot hold False"),
        ("rows: 9", "rows: 9, rows: 8", "the key 'rows' is given twice"),
        ("cc18", "cc81", "the key 'collections' cannot hold 'cc81'"),
        ("id: 2", "id: 1", "its 'openml_id' is also that of"),
        ("openml_id: 2", "file: no.parquet, credit: c, licence: l", "'file' cannot hold"),
    ],
)
def test_a_typo_names_the_entry_and_the_key(tmp_path, right, wrong, said):
    path = tmp_path / "datasets.yaml"
    path.write_text(ENTRY + SECOND.replace(right, wrong))
    with pytest.raises(InputError) as raised:
        read_entries(path)
    assert str(raised.value).startswith(f"{path}, line 2, entry 'second': ")
    assert said in str(raised.value)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (ENTRY + "- {name: [", "not valid YAML.*line"),
        (ENTRY + "- second", "line 2: an entry is made of keys"),
        (ENTRY + SECOND.replace("second", "first"), "its 'name' is also that of"),
        ("", "must be a list"),
    ],
)
def test_a_malformed_catalog_is_bad_input(tmp_path, text, said):
    path = tmp_path / "datasets.yaml"
    path.write_text(text)
    with pytest.raises(InputError, match=said):
        read_entries(path)
