import pytest

from rtc_bench.data.catalog import read_catalog
from rtc_bench.data.dataset import Shape
from rtc_bench.errors import InputError

ENTRY = "- {name: first, openml_id: 1, rows: 9, features: 2, classes: 2, collections: [cc18]}\n"
SECOND = ENTRY.replace("first", "second").replace("id: 1", "id: 2")
HASH = "sha256: " + "a" * 64


@pytest.mark.parametrize(
    ("right", "wrong", "said"),
    [
        ("rows:", "rosw:", "unknown key 'rosw' (did you mean 'rows'?)"),
        ("openml_id:", "openml:", "unknown key 'openml' (did you mean 'openml_id'?)"),
        ("rows: 9", "rows: 9k", "the key 'rows' cannot hold '9k'"),
        ("rows: 9", "rows: 9, target: no", "the key 'target' cannot hold False"),
        ("rows: 9", "rows: 9, rows: 8", "the key 'rows' is given twice"),
        ("[cc18]", "cc18", "the key 'collections' cannot hold 'cc18' (write a list"),
        ("openml_id: 2,", "", "exactly one of the keys"),
        ("rows: 9", "file: datasets.yaml", "exactly one of the keys"),
        ("rows: 9", HASH, "the key 'sha256' is for a 'file' or a 'url'"),
        ("openml_id: 2", "file: datasets.yaml", "the key 'target' is missing"),
        ("openml_id: 2", "file: no.parquet, target: y", "its file 'no.parquet' is missing"),
        ("openml_id: 2", "url: 'http://127.0.0.1/t', target: y", "the key 'sha256' is missing"),
        ("openml_id: 2", f"url: t.csv, target: y, {HASH}", "'url' cannot hold 't.csv'"),
        ("rows: 9", "sha256: abc", "the key 'sha256' cannot hold 'abc'"),
    ],
)
def test_a_typo_names_the_entry_and_the_key(tmp_path, right, wrong, said):
    path = tmp_path / "datasets.yaml"
    path.write_text(ENTRY + SECOND.replace(right, wrong))
    with pytest.raises(InputError) as raised:
        read_catalog(path)
    assert str(raised.value).startswith(f"{path}, line 2, entry 'second': ")
    assert said in str(raised.value)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (ENTRY + "- {name: [", "not valid YAML.*line"),
        (ENTRY + "- second", "line 2: an entry is made of keys"),
        (ENTRY + SECOND.replace("second", "first"), "its 'name' is also that of"),
        (ENTRY + "- {openml_id: 2}", "line 2: the key 'name' is missing"),
        ("", "must be a list"),
    ],
)
def test_a_malformed_catalog_is_bad_input(tmp_path, text, said):
    path = tmp_path / "datasets.yaml"
    path.write_text(text)
    with pytest.raises(InputError, match=said):
        read_catalog(path)


def test_entries_can_share_keys_through_an_anchor(tmp_path):
    path = tmp_path / "datasets.yaml"
    path.write_text(ENTRY.replace("- ", "- &first ") + "- {<<: *first, name: second, rows: 8}")
    assert [one.expected_shape() for one in read_catalog(path)] == [Shape(9, 2, 2), Shape(8, 2, 2)]


def test_a_missing_catalog_is_bad_input(tmp_path):
    with pytest.raises(InputError, match=r"none\.yaml cannot be read: No such file"):
        read_catalog(tmp_path / "none.yaml")
