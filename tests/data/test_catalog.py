import hashlib
import json
import pickle
from pathlib import Path

import pytest
from toy import BUNDLED_FOLDER

from rtc_bench.data import catalog
from rtc_bench.data.dataset import Shape
from rtc_bench.data.fetching import fetch_all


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


@pytest.mark.parametrize(
    ("name", "digest"),
    [
        ("talent", "0f607a7e68930cd2"),
        ("cc18", "d69f1f717906c087"),
        ("tabarena", "6a779c56c5318723"),
    ],
)
def test_a_collection_has_every_row_of_the_list_that_it_was_made_from(name, digest):
    rows = []
    for source in catalog.collection(name):
        entry = source.entry
        names = entry.name.removesuffix(f"-{entry.openml_id}"), entry.target or ""
        rows.append([entry.openml_id, *names, entry.rows, entry.features, entry.classes])
        assert catalog.find(f"openml:{entry.openml_id}") == source
    assert hashlib.sha256(json.dumps(sorted(rows)).encode()).hexdigest()[:16] == digest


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


def test_the_built_in_entries_are_complete():
    entries = [one.entry for one in catalog.read_catalog(BUNDLED_FOLDER.with_name("datasets.yaml"))]
    ids = [entry.openml_id for entry in entries if entry.openml_id]
    assert len(ids) == len(set(ids))
    collections = {name for entry in entries for name in entry.collections}
    assert collections == {"bundled", "quick", "talent", "large", "cc18", "tabarena"}
    assert all(entry.rows and entry.features and entry.classes for entry in entries)
    assert all(entry.credit and entry.licence for entry in entries if entry.file)


def test_a_users_catalog_keeps_its_order_and_excludes_no_small_table(server, monkeypatch):
    server.add(7)
    Path("lists/tables").mkdir(parents=True)
    Path("lists/tables/t.arff").write_text(server.arff())
    Path("lists/mine.yaml").write_text(
        "- {name: remote, openml_id: 7, collections: [a, b], note: any words}\n"
        "- {name: local, file: tables/t.arff, target: y, rows: 60, features: 2, classes: 2}\n"
    )
    sources = catalog.read_catalog(Path("lists/mine.yaml"))
    monkeypatch.chdir("lists")
    assert [(one.name, one.collections) for one in sources] == [
        ("remote", ("a", "b")),
        ("local", ()),
    ]
    assert [one.expected_shape() for one in sources] == [None, Shape(60, 2, 2)]
    assert fetch_all(sources, print) == []
    remote, local = (source.load(None) for source in pickle.loads(pickle.dumps(sources)))
    assert remote.fingerprint() == local.fingerprint()
    assert remote.notes == local.notes
    assert local.notes == ("It has 60 usable rows, and the paper takes no fewer than 1,000.",)
